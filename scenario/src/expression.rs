//! The small language of formulas and conditions, as in `2 * sqrt(agents)` or `animal and size > 1`.

use mindseye_mind::{Operator, Value};
use mindseye_types::check;
use std::fmt;

/// An expression has at most this many operands and operators, which also bounds how deep it nests.
const LONGEST: usize = 256;
pub const FUNCTIONS: [(&str, Operator); 7] = [
    ("sqrt", Operator::Sqrt),
    ("floor", Operator::Floor),
    ("ceil", Operator::Ceil),
    ("round", Operator::Round),
    ("abs", Operator::Abs),
    ("min", Operator::Min),
    ("max", Operator::Max),
];
/// From the loosest to the tightest. `not` binds between `and` and the comparisons.
const OPERATORS: [&[(&str, Operator)]; 5] = [
    &[("or", Operator::Or)],
    &[("and", Operator::And)],
    &[
        ("<=", Operator::AtMost),
        (">=", Operator::AtLeast),
        ("==", Operator::Equal),
        ("!=", Operator::Unequal),
        ("<", Operator::Less),
        (">", Operator::More),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide)],
];
const COMPARISON: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Syntax {
    Plain(Value),
    Name(String),
    /// An operator or one of `FUNCTIONS`, as it was written, with one or two operands.
    Apply(&'static str, Operator, Vec<Syntax>),
    /// Any other call.
    Call(String, Vec<Syntax>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Flag,
    Number,
    Text,
}

impl Type {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Flag(_) => Self::Flag,
            Value::Number(_) => Self::Number,
            Value::Text(_) => Self::Text,
        }
    }
}

impl Syntax {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parser = Parser { rest: text, steps: 0 };
        let syntax = parser.binary(0)?;
        match parser.rest.trim() {
            "" => Ok(syntax),
            rest => Err(format!("`{rest}` is left over; an operator is missing before it")),
        }
    }

    /// The parts that `and` joins.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::Apply(_, Operator::And, parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    /// The type of an operator's result. In arithmetic, true counts as 1 and false as 0.
    pub fn result_type(&self, operator: Operator, operands: &[Type]) -> Result<Type, String> {
        use Operator::{And, AtLeast, AtMost, Equal, Less, More, Not, Or, Unequal};
        let (fits, result) = match operator {
            Or | And | Not => (operands.iter().all(|operand| *operand == Type::Flag), Type::Flag),
            Equal | Unequal => (operands[0] == operands[1], Type::Flag),
            Less | AtMost | More | AtLeast => (!operands.contains(&Type::Text), Type::Flag),
            _ => (!operands.contains(&Type::Text), Type::Number),
        };
        let names: Vec<String> = operands.iter().map(|operand| format!("a {operand:?}").to_lowercase()).collect();
        if fits {
            Ok(result)
        } else {
            Err(format!("the operator in `{self}` does not apply to {}", names.join(" and ")))
        }
    }

    /// Its value, where `lookup` gives that of each name.
    pub fn evaluate(&self, lookup: &dyn Fn(&str) -> Result<Value, String>) -> Result<Value, String> {
        match self {
            Self::Plain(value) => Ok(value.clone()),
            Self::Name(name) => lookup(name),
            Self::Call(name, arguments) if name == "if" => match &arguments[..] {
                [condition, yes, no] => match condition.evaluate(lookup)? {
                    Value::Flag(holds) => if holds { yes } else { no }.evaluate(lookup),
                    _ => Err(format!("`{condition}` is neither true nor false; compare it with something")),
                },
                _ => Err("`if` takes a condition and two values".into()),
            },
            Self::Call(name, _) => {
                Err(format!("`{name}` is no function; {}", check::suggestion(name, FUNCTIONS.map(|(name, _)| name))))
            }
            Self::Apply(_, operator, operands) => {
                let values = operands.iter().map(|operand| operand.evaluate(lookup)).collect::<Result<Vec<_>, _>>()?;
                let result = self.result_type(*operator, &values.iter().map(Type::of).collect::<Vec<_>>())?;
                let number = |value: &Value| match value {
                    Value::Flag(flag) => f64::from(*flag),
                    Value::Number(number) => *number,
                    // Texts are only ever compared with each other.
                    Value::Text(_) => f64::from(value.is_like(&values[0])),
                };
                match operator.apply(number(&values[0]), values.get(1).map_or(0.0, number)) {
                    value if !value.is_finite() => Err(format!("`{self}` gives {value}, which is not finite")),
                    value => Ok(if result == Type::Flag { Value::Flag(value > 0.0) } else { Value::Number(value) }),
                }
            }
        }
    }
}

impl fmt::Display for Syntax {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |all: &[Self]| all.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        let is_function = |symbol: &str| FUNCTIONS.iter().any(|(name, _)| *name == symbol);
        let inner = |it: &Self| {
            if matches!(it, Self::Apply(symbol, ..) if !is_function(symbol)) {
                format!("({it})")
            } else {
                it.to_string()
            }
        };
        match self {
            Self::Plain(Value::Text(text)) => write!(out, "'{text}'"),
            Self::Plain(value) => value.fmt(out),
            Self::Name(name) => name.fmt(out),
            Self::Call(name, arguments) => write!(out, "{name}({})", list(arguments)),
            Self::Apply(name, _, arguments) if is_function(name) => write!(out, "{name}({})", list(arguments)),
            Self::Apply(_, Operator::Not, operands) => write!(out, "not {}", inner(&operands[0])),
            Self::Apply(symbol, _, operands) => write!(out, "{} {symbol} {}", inner(&operands[0]), inner(&operands[1])),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    steps: usize,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '.'
}

/// A number's exponent may have a sign, as in `1e-3`.
fn word_length(text: &str) -> usize {
    let length = |text: &str| text.find(|letter| !is_in_word(letter)).unwrap_or(text.len());
    let (word, rest) = text.split_at(length(text));
    let has_exponent = word.strip_suffix(['e', 'E']).is_some_and(|digits| {
        digits.starts_with(|letter: char| !letter.is_alphabetic()) && digits.parse::<f64>().is_ok()
    });
    word.len() + rest.strip_prefix(['+', '-']).filter(|_| has_exponent).map_or(0, |digits| 1 + length(digits))
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        let cuts_a_word = |rest: &str| token.ends_with(is_in_word) && rest.starts_with(is_in_word);
        let halves = self.rest.trim_start().split_at_checked(token.len());
        let rest = halves
            .filter(|(start, _)| start.eq_ignore_ascii_case(token))
            .map(|(_, rest)| rest)
            .filter(|rest| !cuts_a_word(rest));
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let token;
        (token, self.rest) = self.rest.split_at(length);
        token
    }

    fn step(&mut self) -> Result<(), String> {
        self.steps += 1;
        if self.steps > LONGEST { Err(format!("it has more than {LONGEST} parts")) } else { Ok(()) }
    }

    fn binary(&mut self, level: usize) -> Result<Syntax, String> {
        if level == COMPARISON && self.eat("not") {
            return self.step().and_then(|()| Ok(Syntax::Apply("not", Operator::Not, vec![self.binary(level)?])));
        }
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        while let Some((symbol, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            left = Syntax::Apply(symbol, *operator, vec![left, self.binary(level + 1)?]);
        }
        Ok(left)
    }

    fn close(&mut self, syntax: Syntax) -> Result<Syntax, String> {
        if self.eat(")") { Ok(syntax) } else { Err("a `)` is missing".into()) }
    }

    fn operand(&mut self) -> Result<Syntax, String> {
        self.step()?;
        if self.eat("-") {
            return Ok(Syntax::Apply(
                "-",
                Operator::Subtract,
                vec![Syntax::Plain(Value::Number(0.0)), self.operand()?],
            ));
        }
        if self.eat("(") {
            let inner = self.binary(0)?;
            return self.close(inner);
        }
        if self.eat("'") {
            let text = self.take(self.rest.find('\'').ok_or("a closing `'` is missing")?);
            self.take(1);
            return Ok(Syntax::Plain(Value::Text(text.into())));
        }
        self.rest = self.rest.trim_start();
        match self.take(word_length(self.rest)) {
            "" if self.rest.is_empty() => Err("it ends where a value should stand".into()),
            "" => Err(format!("a value should stand before `{}`", self.rest)),
            word if word.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.') => {
                let number = word.parse().ok().filter(|number: &f64| (*number as f32).is_finite());
                Ok(Syntax::Plain(Value::Number(number.ok_or_else(|| format!("`{word}` is not a finite number"))?)))
            }
            word if check::same(word, "true") || check::same(word, "false") => {
                Ok(Syntax::Plain(Value::Flag(check::same(word, "true"))))
            }
            word if self.eat("(") => self.call(&word.to_lowercase()),
            word => Ok(Syntax::Name(word.into())),
        }
    }

    fn call(&mut self, name: &str) -> Result<Syntax, String> {
        let mut arguments = vec![self.binary(0)?];
        while self.eat(",") {
            arguments.push(self.binary(0)?);
        }
        let Some((name, operator)) = FUNCTIONS.into_iter().find(|(own, _)| *own == name) else {
            return self.close(Syntax::Call(name.into(), arguments));
        };
        match (matches!(operator, Operator::Min | Operator::Max), arguments.len()) {
            (true, 2) | (false, 1) => self.close(Syntax::Apply(name, operator, arguments)),
            (takes_two, _) => Err(format!("`{name}` takes {}", if takes_two { "two numbers" } else { "one number" })),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn says_what_is_wrong() {
        let (deep, long) = ("(".repeat(10_000), "1 + ".repeat(10_000));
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
