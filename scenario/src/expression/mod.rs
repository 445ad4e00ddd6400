//! The small language of formulas and conditions, as in `2 * sqrt(agents)` or `animal and size > 1`.

mod parser;
mod syntax;

pub use syntax::{FUNCTIONS, Lookup, Syntax, Type};

#[cfg(test)]
mod tests {
    use super::*;
    use mindseye_mind::Value;

    fn value_of(text: &str) -> Result<Value, String> {
        Syntax::parse(text)?.evaluate(&|name| Ok(if name == "nine" { Value::Number(9.0) } else { Value::Flag(true) }))
    }

    #[test]
    fn follows_the_usual_precedence() {
        for (text, expected) in [
            ("1 + 2 * 3", 7.0),
            ("8 / 4 / 2 - 1 - 1", -1.0),
            ("-(1 + .5) * sqrt(nine)", -4.5),
            ("MAX(True, 2e1)", 20.0),
            ("25e-1 - 1E+1", -7.5),
            ("if(nine > 8, 1, 1 / 0) + if(false, 10, 20)", 21.0),
        ] {
            assert_eq!(value_of(text), Ok(Value::Number(expected)), "{text}");
        }
        for text in ["true or true and false", "not nine < 3 and 'a' != 'b' and 'a' == 'a'", "notable and order"] {
            assert_eq!(value_of(text), Ok(Value::Flag(true)), "{text}");
        }
    }

    #[test]
    fn a_bound_implies_looser_ones_on_the_same_side() {
        let implies = |a, b| Syntax::parse(a).unwrap().implies(&Syntax::parse(b).unwrap());
        for [tight, loose] in [["x < 1", "X < 2"], ["x < 1", "x <= 1"], ["x >= 2", "x > 1"], ["x > 1", "x >= 1"]] {
            assert!(implies(tight, loose) && !implies(loose, tight), "{tight} and {loose}");
        }
        assert!(implies("have(key)", "Have( KEY )"));
        assert!(!implies("x < 1", "y < 2") && !implies("x < 1", "x > 2"));
    }

    #[test]
    fn says_what_is_wrong() {
        let deep = "(".repeat(10_000);
        let long = "1 + ".repeat(10_000);
        for (text, cause) in [
            ("1 / 0", "not finite"),
            ("(1", "`)`"),
            ("1 +", "ends"),
            ("1 2", "left over"),
            ("sqr(4)", "did you mean `sqrt`"),
            ("nine and true", "does not apply to a number and a flag"),
            ("nine == 'nine'", "does not apply to a number and a text"),
            (&deep, "more than 256 parts"),
            (&long, "more than 256 parts"),
        ] {
            assert!(value_of(text).unwrap_err().contains(cause), "{text}: {:?}", value_of(text));
        }
    }
}
