//! The tree of an expression: its types, its value, and how it is printed.

use mindseye_mind::{Operator, Value};
use mindseye_types::check;
use std::fmt;

pub const FUNCTIONS: [(&str, Operator); 8] = [
    ("sqrt", Operator::Sqrt),
    ("floor", Operator::Floor),
    ("ceil", Operator::Ceil),
    ("round", Operator::Round),
    ("abs", Operator::Abs),
    ("min", Operator::Min),
    ("max", Operator::Max),
    ("mod", Operator::Modulo),
];

/// Gives the value of a name, or why it has none.
pub type Lookup<'a> = dyn Fn(&str) -> Result<Value, String> + 'a;

#[derive(Clone, Debug, PartialEq)]
pub enum Syntax {
    Literal(Value),
    Name(String),
    /// An operator or one of [`FUNCTIONS`], with one or two operands.
    Apply {
        symbol: &'static str,
        operator: Operator,
        operands: Vec<Syntax>,
    },
    /// Any other call. Its name is in lower case.
    Call {
        name: String,
        arguments: Vec<Syntax>,
    },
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

    fn in_words(self) -> &'static str {
        match self {
            Self::Flag => "a flag",
            Self::Number => "a number",
            Self::Text => "a text",
        }
    }
}

/// A comparison with a number, as in `hunger < 0.2`.
struct Bound<'a> {
    quantity: &'a Syntax,
    is_upper: bool,
    limit: f64,
    is_strict: bool,
}

impl Bound<'_> {
    fn implies(&self, other: &Self) -> bool {
        let is_tighter = if self.limit == other.limit {
            self.is_strict || !other.is_strict
        } else {
            (self.limit < other.limit) == self.is_upper
        };
        self.is_upper == other.is_upper && is_tighter && self.quantity.reads_as(other.quantity)
    }
}

impl Syntax {
    /// The parts that `and` joins.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::Apply { operator: Operator::And, operands, .. } => {
                operands.iter().flat_map(Self::conjuncts).collect()
            }
            other => vec![other],
        }
    }

    /// Whether it plainly makes `other` true: it is the same, or a tighter bound on the same quantity.
    pub fn implies(&self, other: &Self) -> bool {
        self.reads_as(other) || self.bound().zip(other.bound()).is_some_and(|(bound, other)| bound.implies(&other))
    }

    fn reads_as(&self, other: &Self) -> bool {
        check::same(&self.to_string(), &other.to_string())
    }

    fn bound(&self) -> Option<Bound<'_>> {
        use Operator::{AtLeast, AtMost, Less, More};
        let Self::Apply { operator: operator @ (Less | AtMost | More | AtLeast), operands, .. } = self else {
            return None;
        };
        let [quantity, Self::Literal(Value::Number(limit))] = &operands[..] else { return None };
        Some(Bound {
            quantity,
            is_upper: matches!(operator, Less | AtMost),
            limit: *limit,
            is_strict: matches!(operator, Less | More),
        })
    }

    /// The type of an operator's result. In arithmetic, true counts as 1 and false as 0.
    pub fn result_type(&self, operator: Operator, operands: &[Type]) -> Result<Type, String> {
        use Operator::{And, AtLeast, AtMost, Equal, Less, More, Not, Or, Unequal};
        let are_numeric = !operands.contains(&Type::Text);
        let result = match operator {
            Or | And | Not => operands.iter().all(|operand| *operand == Type::Flag).then_some(Type::Flag),
            Equal | Unequal => (operands[0] == operands[1]).then_some(Type::Flag),
            Less | AtMost | More | AtLeast => are_numeric.then_some(Type::Flag),
            _ => are_numeric.then_some(Type::Number),
        };
        result.ok_or_else(|| {
            let types: Vec<&str> = operands.iter().map(|operand| operand.in_words()).collect();
            format!("the operator in `{self}` does not apply to {}", types.join(" and "))
        })
    }

    /// Its value, where `lookup` gives that of each name.
    pub fn evaluate(&self, lookup: &Lookup<'_>) -> Result<Value, String> {
        match self {
            Self::Literal(value) => Ok(value.clone()),
            Self::Name(name) => lookup(name),
            Self::Apply { operator, operands, .. } => {
                let values: Result<Vec<Value>, _> = operands.iter().map(|operand| operand.evaluate(lookup)).collect();
                self.apply(*operator, &values?)
            }
            Self::Call { name, arguments } if name == "if" => {
                let [condition, yes, no] = &arguments[..] else {
                    return Err("`if` takes a condition and two values".into());
                };
                match condition.evaluate(lookup)? {
                    Value::Flag(true) => yes.evaluate(lookup),
                    Value::Flag(false) => no.evaluate(lookup),
                    _ => Err(format!("`{condition}` is neither true nor false; compare it with something")),
                }
            }
            Self::Call { name, .. } => {
                Err(format!("`{name}` is no function; {}", check::suggestion(name, FUNCTIONS.map(|(name, _)| name))))
            }
        }
    }

    fn apply(&self, operator: Operator, values: &[Value]) -> Result<Value, String> {
        let types: Vec<Type> = values.iter().map(Type::of).collect();
        let result_type = self.result_type(operator, &types)?;
        let number = |value: &Value| match value {
            Value::Flag(flag) => f64::from(*flag),
            Value::Number(number) => *number,
            // Texts are only ever compared with each other.
            Value::Text(_) => f64::from(value.is_like(&values[0])),
        };
        let result = operator.apply(number(&values[0]), values.get(1).map_or(0.0, number));
        if !result.is_finite() {
            return Err(format!("`{self}` gives {result}, which is not finite"));
        }
        Ok(if result_type == Type::Flag { Value::Flag(result > 0.0) } else { Value::Number(result) })
    }
}

/// What is printed parses to the same tree.
impl fmt::Display for Syntax {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_function = |symbol: &str| FUNCTIONS.iter().any(|(name, _)| *name == symbol);
        let list = |arguments: &[Self]| arguments.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        let bracketed = |operand: &Self| match operand {
            Self::Apply { symbol, .. } if !is_function(symbol) => format!("({operand})"),
            _ => operand.to_string(),
        };
        match self {
            Self::Literal(Value::Text(text)) => write!(out, "'{text}'"),
            Self::Literal(value) => value.fmt(out),
            Self::Name(name) => name.fmt(out),
            Self::Call { name, arguments } => write!(out, "{name}({})", list(arguments)),
            Self::Apply { symbol, operands, .. } if is_function(symbol) => write!(out, "{symbol}({})", list(operands)),
            Self::Apply { operator: Operator::Not, operands, .. } => write!(out, "not {}", bracketed(&operands[0])),
            Self::Apply { symbol, operands, .. } => {
                write!(out, "{} {symbol} {}", bracketed(&operands[0]), bracketed(&operands[1]))
            }
        }
    }
}
