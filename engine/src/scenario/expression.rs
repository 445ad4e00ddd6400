//! The small language of formulas and conditions, as in `2 * sqrt(agents)` or `animal and size > 1`.

use mindseye_mind::Value;
use mindseye_types::check;

/// Brackets, signs and `not` nest at most this deep.
const DEEPEST: usize = 64;
const FUNCTIONS: [&str; 7] = ["sqrt", "floor", "ceil", "round", "abs", "min", "max"];
/// From the loosest to the tightest. `not` binds between `and` and the comparisons.
const OPERATORS: [&[&str]; 5] = [&["or"], &["and"], &["<=", ">=", "==", "!=", "<", ">"], &["+", "-"], &["*", "/"]];
const COMPARISON: usize = 2;

/// `None` is an attribute that the kind in question lacks. It is not true, and no comparison with it holds.
pub type Outcome = Result<Option<Value>, String>;

/// Evaluates `text`, asking `lookup` for the value of each name.
pub fn evaluate(text: &str, lookup: &dyn Fn(&str) -> Outcome) -> Outcome {
    let mut parser = Parser { rest: text, lookup, depth: 0 };
    let value = parser.binary(0)?;
    match parser.rest.trim() {
        "" => Ok(value),
        rest => Err(format!("`{rest}` is left over; an operator is missing before it")),
    }
}

/// A value as a condition.
pub fn truth(value: &Option<Value>) -> Result<bool, String> {
    match value {
        Some(Value::Flag(flag)) => Ok(*flag),
        Some(other) => Err(format!("`{other}` is neither true nor false; compare it with something")),
        None => Ok(false),
    }
}

struct Parser<'a> {
    rest: &'a str,
    lookup: &'a dyn Fn(&str) -> Outcome,
    depth: usize,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        let cuts_a_word = |rest: &str| token.ends_with(is_in_word) && rest.starts_with(is_in_word);
        let rest = self.rest.trim_start().strip_prefix(token).filter(|rest| !cuts_a_word(rest));
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let token;
        (token, self.rest) = self.rest.split_at(length);
        token
    }

    fn nested(&mut self, level: usize) -> Outcome {
        self.depth += 1;
        let value =
            if self.depth > DEEPEST { Err(format!("it nests more than {DEEPEST} deep")) } else { self.binary(level) };
        self.depth -= 1;
        value
    }

    fn binary(&mut self, level: usize) -> Outcome {
        if level == COMPARISON && self.eat("not") {
            return Ok(Some(Value::Flag(!truth(&self.nested(level)?)?)));
        }
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            left = apply(operator, left, self.binary(level + 1)?)?;
        }
        Ok(left)
    }

    fn close(&mut self, value: Option<Value>) -> Outcome {
        if self.eat(")") { Ok(value) } else { Err("a `)` is missing".into()) }
    }

    fn operand(&mut self) -> Outcome {
        if self.eat("-") {
            return apply("-", Some(Value::Number(0.0)), self.nested(OPERATORS.len())?);
        }
        if self.eat("(") {
            let value = self.nested(0)?;
            return self.close(value);
        }
        if self.eat("'") {
            let text = self.take(self.rest.find('\'').ok_or("a closing `'` is missing")?);
            self.take(1);
            return Ok(Some(Value::Text(text.into())));
        }
        self.rest = self.rest.trim_start();
        let is_number = self.rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.');
        let end = self.rest.find(|letter| !(is_in_word(letter) || is_number && letter == '.'));
        match self.take(end.unwrap_or(self.rest.len())) {
            "" if self.rest.is_empty() => Err("it ends where a value should stand".into()),
            "" => Err(format!("a value should stand before `{}`", self.rest)),
            word if is_number => number(word.parse().map_err(|_| format!("`{word}` is not a number"))?),
            word @ ("true" | "false") => Ok(Some(Value::Flag(word == "true"))),
            word if self.eat("(") => self.call(word),
            word => (self.lookup)(word),
        }
    }

    fn call(&mut self, name: &str) -> Outcome {
        let mut arguments = vec![self.nested(0)?];
        while self.eat(",") {
            arguments.push(self.nested(0)?);
        }
        use Value::Number;
        let value = match (name, &arguments[..]) {
            _ if !FUNCTIONS.contains(&name) => {
                Err(format!("`{name}` is no function; {}", check::suggestion(name, FUNCTIONS)))
            }
            _ if arguments.contains(&None) => Ok(None),
            ("sqrt", [Some(Number(x))]) => number(x.sqrt()),
            ("floor", [Some(Number(x))]) => number(x.floor()),
            ("ceil", [Some(Number(x))]) => number(x.ceil()),
            ("round", [Some(Number(x))]) => number(x.round()),
            ("abs", [Some(Number(x))]) => number(x.abs()),
            ("min", [Some(Number(x)), Some(Number(y))]) => number(x.min(*y)),
            ("max", [Some(Number(x)), Some(Number(y))]) => number(x.max(*y)),
            _ => Err(format!("`{name}` takes {}", if name.starts_with('m') { "two numbers" } else { "one number" })),
        };
        self.close(value?)
    }
}

fn number(value: f64) -> Outcome {
    if value.is_finite() {
        Ok(Some(Value::Number(value)))
    } else {
        Err(format!("it gives {value}, which is not finite"))
    }
}

fn apply(operator: &str, left: Option<Value>, right: Option<Value>) -> Outcome {
    let flag = |flag: bool| Ok(Some(Value::Flag(flag)));
    match (operator, &left, &right) {
        ("or", ..) => flag(truth(&left)? | truth(&right)?),
        ("and", ..) => flag(truth(&left)? & truth(&right)?),
        (_, None, _) | (_, _, None) => Ok(None),
        ("==" | "!=", Some(a), Some(b)) if std::mem::discriminant(a) == std::mem::discriminant(b) => {
            flag((a == b) == (operator == "=="))
        }
        (_, Some(Value::Number(a)), Some(Value::Number(b))) => match operator {
            "<" => flag(a < b),
            "<=" => flag(a <= b),
            ">" => flag(a > b),
            ">=" => flag(a >= b),
            "+" => number(a + b),
            "-" => number(a - b),
            "*" => number(a * b),
            _ => number(a / b),
        },
        (_, Some(a), Some(b)) => Err(format!("`{operator}` does not apply to `{a}` and `{b}`")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value_of(text: &str) -> Outcome {
        evaluate(text, &|name| match name {
            "nine" => Ok(Some(Value::Number(9.0))),
            "order" | "notable" => Ok(Some(Value::Flag(true))),
            _ => Ok(None),
        })
    }

    #[test]
    fn follows_the_usual_precedence() {
        for (text, expected) in
            [("1 + 2 * 3", 7.0), ("8 / 4 / 2 - 1 - 1", -1.0), ("-(1 + .5) * sqrt(nine)", -4.5), ("max(1, 2e1)", 20.0)]
        {
            assert_eq!(value_of(text), Ok(Some(Value::Number(expected))), "{text}");
        }
        for (text, expected) in [
            ("true or true and false", true),
            ("not nine < 3 and 'a' != 'b'", true),
            ("notable and order", true),
            ("absent or absent > 1 or absent <= 1", false),
            ("not absent", true),
        ] {
            assert_eq!(truth(&value_of(text).unwrap()), Ok(expected), "{text}");
        }
    }

    #[test]
    fn says_what_is_wrong() {
        let deep = "(".repeat(10_000);
        for (text, cause) in [
            ("1 / 0", "not finite"),
            ("(1", "`)`"),
            ("1 +", "ends"),
            ("1 2", "left over"),
            ("sqr(4)", "did you mean `sqrt`"),
            ("nine and true", "neither"),
            ("nine == 'nine'", "does not apply"),
            (&deep, "nests"),
        ] {
            assert!(value_of(text).unwrap_err().contains(cause), "{text}: {:?}", value_of(text));
        }
    }
}
