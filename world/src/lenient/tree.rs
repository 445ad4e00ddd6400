//! What a format must offer to be read.

use serde::de::Unexpected;
use serde_json::Value;

/// A value in a document. It is opened a level at a time, so a large file need not be held as a tree.
pub trait Tree: Sized {
    /// What it holds, or why that cannot be used.
    fn open(self) -> Result<Content<Self>, String>;
}

/// One level of a [`Tree`].
#[derive(Debug)]
pub enum Content<T> {
    /// No value.
    Null,
    /// True or false.
    Bool(bool),
    /// A number that was written as a whole one.
    Integer(i64),
    /// Any other finite number.
    Float(f64),
    /// A string.
    Text(String),
    /// Values in order.
    List(Vec<T>),
    /// Keys and values, repeated keys included.
    Table(Vec<(String, T)>),
}

impl<T> Content<T> {
    /// `number` as an [`Integer`](Self::Integer) if it is whole, and small enough that an `f64` holds it exactly.
    pub fn from_number(number: f64) -> Self {
        if number.fract() == 0.0 && number.abs() < 9e15 { Self::Integer(number as i64) } else { Self::Float(number) }
    }

    /// How an error describes it.
    pub(super) fn unexpected(&self) -> Unexpected<'_> {
        match self {
            Self::Null => Unexpected::Unit,
            Self::Bool(flag) => Unexpected::Bool(*flag),
            Self::Integer(number) => Unexpected::Signed(*number),
            Self::Float(number) => Unexpected::Float(*number),
            Self::Text(text) => Unexpected::Str(text),
            Self::List(_) => Unexpected::Seq,
            Self::Table(_) => Unexpected::Map,
        }
    }
}

impl Tree for &Value {
    fn open(self) -> Result<Content<Self>, String> {
        Ok(match self {
            Value::Null => Content::Null,
            Value::Bool(flag) => Content::Bool(*flag),
            Value::Number(number) => match number.as_i64() {
                Some(whole) => Content::Integer(whole),
                None => Content::Float(number.as_f64().ok_or_else(|| format!("`{number}` is not a finite number"))?),
            },
            Value::String(text) => Content::Text(text.clone()),
            Value::Array(items) => Content::List(items.iter().collect()),
            Value::Object(entries) => Content::Table(entries.iter().map(|(key, value)| (key.clone(), value)).collect()),
        })
    }
}
