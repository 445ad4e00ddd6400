//! From text to a [`Syntax`], by precedence climbing.

use super::syntax::{FUNCTIONS, Syntax};
use mindseye_mind::{Operator, Value};
use mindseye_types::check;

/// An expression has at most this many operands, brackets and signs, which also bounds how deep it nests.
const MAX_PARTS: usize = 256;
/// The binary operators by level, from the loosest to the tightest.
const LEVELS: [&[(&str, Operator)]; 5] = [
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
/// `not` binds between `and` and the comparisons.
const LEVEL_OF_NOT: usize = 2;

impl Syntax {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parser = Parser { rest: text, parts: 0 };
        let syntax = parser.expression()?;
        match parser.rest.trim() {
            "" => Ok(syntax),
            rest => Err(format!("`{rest}` is left over; an operator is missing before it")),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    parts: usize,
}

impl<'a> Parser<'a> {
    /// Moves past `token`, in any letter case, if it comes next and is not just the start of a word.
    fn eat(&mut self, token: &str) -> bool {
        let Some((start, rest)) = self.rest.trim_start().split_at_checked(token.len()) else { return false };
        let cuts_a_word = token.ends_with(is_in_word) && rest.starts_with(is_in_word);
        let is_next = start.eq_ignore_ascii_case(token) && !cuts_a_word;
        if is_next {
            self.rest = rest;
        }
        is_next
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(word_length(text));
        self.rest = rest;
        word
    }

    fn closing_bracket(&mut self) -> Result<(), String> {
        if self.eat(")") { Ok(()) } else { Err("a `)` is missing".into()) }
    }

    fn count_part(&mut self) -> Result<(), String> {
        self.parts += 1;
        if self.parts > MAX_PARTS { Err(format!("it has more than {MAX_PARTS} parts")) } else { Ok(()) }
    }

    fn expression(&mut self) -> Result<Syntax, String> {
        self.binary(0)
    }

    /// Operands joined by the operators of `min_level` and of tighter ones.
    fn binary(&mut self, min_level: usize) -> Result<Syntax, String> {
        let mut left = if min_level <= LEVEL_OF_NOT && self.eat("not") { self.negation()? } else { self.operand()? };
        for (level, operators) in LEVELS.iter().enumerate().skip(min_level).rev() {
            while let Some(&(symbol, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
                left = Syntax::Apply { symbol, operator, operands: vec![left, self.binary(level + 1)?] };
            }
        }
        Ok(left)
    }

    /// What follows a `not`.
    fn negation(&mut self) -> Result<Syntax, String> {
        self.count_part()?;
        Ok(Syntax::Apply { symbol: "not", operator: Operator::Not, operands: vec![self.binary(LEVEL_OF_NOT)?] })
    }

    fn operand(&mut self) -> Result<Syntax, String> {
        self.count_part()?;
        if self.eat("-") {
            let operands = vec![Syntax::Literal(Value::Number(0.0)), self.operand()?];
            return Ok(Syntax::Apply { symbol: "-", operator: Operator::Subtract, operands });
        }
        if self.eat("(") {
            let inner = self.expression()?;
            self.closing_bracket()?;
            return Ok(inner);
        }
        if self.eat("'") {
            let (text, rest) = self.rest.split_once('\'').ok_or("a closing `'` is missing")?;
            self.rest = rest;
            return Ok(Syntax::Literal(Value::Text(text.into())));
        }
        match self.word() {
            "" if self.rest.is_empty() => Err("it ends where a value should stand".into()),
            "" => Err(format!("a value should stand before `{}`", self.rest)),
            word if word.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.') => number(word),
            word if check::same(word, "true") => Ok(Syntax::Literal(Value::Flag(true))),
            word if check::same(word, "false") => Ok(Syntax::Literal(Value::Flag(false))),
            word if self.eat("(") => {
                let call = self.call(word.to_lowercase())?;
                self.closing_bracket()?;
                Ok(call)
            }
            word => Ok(Syntax::Name(word.into())),
        }
    }

    /// What stands between a call's brackets.
    fn call(&mut self, name: String) -> Result<Syntax, String> {
        let mut arguments = vec![self.expression()?];
        while self.eat(",") {
            arguments.push(self.expression()?);
        }
        let Some((symbol, operator)) = FUNCTIONS.into_iter().find(|(symbol, _)| *symbol == name) else {
            return Ok(Syntax::Call { name, arguments });
        };
        let takes_two = matches!(operator, Operator::Min | Operator::Max | Operator::Modulo);
        match (takes_two, arguments.len()) {
            (true, 2) | (false, 1) => Ok(Syntax::Apply { symbol, operator, operands: arguments }),
            (true, _) => Err(format!("`{name}` takes two numbers")),
            (false, _) => Err(format!("`{name}` takes one number")),
        }
    }
}

fn number(word: &str) -> Result<Syntax, String> {
    match word.parse::<f64>() {
        Ok(number) if (number as f32).is_finite() => Ok(Syntax::Literal(Value::Number(number))),
        _ => Err(format!("`{word}` is not a finite number")),
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '.'
}

/// The bytes in the name or number that `text` starts with. A number's exponent may have a sign, as in `1e-3`.
fn word_length(text: &str) -> usize {
    let unsigned_length = |text: &str| text.find(|letter| !is_in_word(letter)).unwrap_or(text.len());
    let is_mantissa = |digits: &str| !digits.starts_with(char::is_alphabetic) && digits.parse::<f64>().is_ok();
    let (word, rest) = text.split_at(unsigned_length(text));
    match rest.strip_prefix(['+', '-']) {
        Some(exponent) if word.strip_suffix(['e', 'E']).is_some_and(is_mantissa) => {
            word.len() + 1 + unsigned_length(exponent)
        }
        _ => word.len(),
    }
}
