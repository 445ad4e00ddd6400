//! A scenario's TOML as a tree that remembers where each value was written.

use super::expression::Syntax;
use mindseye_mind::Value;
use mindseye_types::{Invalid, check};
use mindseye_world::json;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A fault, and the byte offset in the file where it lies.
pub type Fault = (usize, String);

#[derive(Clone, Debug)]
pub struct Node {
    pub offset: usize,
    pub content: Content,
    /// Whether it was written with a decimal point, which tells the colour `[1.0, 0.0, 0.0]` from `[1, 0, 0]`.
    is_decimal: bool,
}

#[derive(Clone, Debug)]
pub enum Content {
    Plain(Value),
    List(Vec<Node>),
    /// In the order of the file.
    Table(Vec<(String, Node)>),
}

impl Node {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let table = DeTable::parse(text)
            .map_err(|error| (error.span().map_or(0, |span| span.start), error.message().to_owned()))?;
        Ok(Self { offset: 0, content: Self::table(table.get_ref())?, is_decimal: false })
    }

    fn table(table: &DeTable<'_>) -> Result<Content, Fault> {
        let entry = |(key, value): (&Spanned<std::borrow::Cow<'_, str>>, _)| {
            Ok((key.get_ref().to_string(), Self { offset: key.span().start, ..Self::convert(value)? }))
        };
        let mut entries = table.iter().map(entry).collect::<Result<Vec<_>, Fault>>()?;
        entries.sort_by_key(|(_, node)| node.offset);
        let Some(key) = check::repeated(entries.iter().map(|(key, _)| key.as_str())) else {
            return Ok(Content::Table(entries));
        };
        let offset = entries.iter().find(|(own, _)| own == key).map_or(0, |(_, node)| node.offset);
        Err((offset, format!("`{key}` is given twice: letter case does not tell names apart")))
    }

    fn convert(value: &Spanned<DeValue<'_>>) -> Result<Self, Fault> {
        let offset = value.span().start;
        let number = |text: &str, number: Option<f64>| match number.filter(|number| (*number as f32).is_finite()) {
            Some(number) => Ok(Content::Plain(Value::Number(number))),
            None => Err((offset, format!("`{text}` is not a finite number"))),
        };
        let content = match value.get_ref() {
            DeValue::String(text) => Content::Plain(Value::Text(text.to_string())),
            DeValue::Boolean(flag) => Content::Plain(Value::Flag(*flag)),
            DeValue::Integer(whole) => {
                number(whole.as_str(), i128::from_str_radix(whole.as_str(), whole.radix()).ok().map(|n| n as f64))?
            }
            DeValue::Float(float) => number(float.as_str(), float.as_str().parse().ok())?,
            DeValue::Datetime(_) => {
                return Err((offset, "a scenario has no use for a date; times are in seconds".into()));
            }
            DeValue::Array(items) => Content::List(items.iter().map(Self::convert).collect::<Result<_, _>>()?),
            DeValue::Table(table) => Self::table(table)?,
        };
        Ok(Self { offset, content, is_decimal: matches!(value.get_ref(), DeValue::Float(_)) })
    }

    pub fn entries(&self) -> &[(String, Self)] {
        if let Content::Table(entries) = &self.content { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(own, _)| check::same(own, key)).map(|(_, node)| node)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.entries_mut().iter_mut().find(|(own, _)| check::same(own, key)).map(|(_, node)| node)
    }

    pub fn entries_mut(&mut self) -> &mut [(String, Self)] {
        if let Content::Table(entries) = &mut self.content { entries } else { &mut [] }
    }

    /// Has errors in all of it point at one place.
    pub fn relocate(&mut self, offset: usize) {
        self.offset = offset;
        self.entries_mut().iter_mut().for_each(|(_, node)| node.relocate(offset));
    }

    /// Replaces each text that starts with `$` by the value of the formula that follows. `$$` stands for a `$`.
    pub fn evaluate_formulas(&mut self, lookup: &dyn Fn(&str) -> Result<Value, String>) -> Result<(), Fault> {
        match &mut self.content {
            Content::List(items) => items.iter_mut().try_for_each(|item| item.evaluate_formulas(lookup)),
            Content::Table(entries) => entries.iter_mut().try_for_each(|(_, node)| node.evaluate_formulas(lookup)),
            Content::Plain(Value::Text(text)) if text.starts_with("$$") => {
                text.remove(0);
                Ok(())
            }
            Content::Plain(Value::Text(text)) if text.starts_with('$') => {
                let value = Syntax::parse(&text[1..]).and_then(|syntax| syntax.evaluate(lookup));
                self.content =
                    Content::Plain(value.map_err(|cause| (self.offset, format!("in the formula `{text}`: {cause}")))?);
                Ok(())
            }
            Content::Plain(_) => Ok(()),
        }
    }

    /// Takes from `parent` the keys that this table lacks and `inherits` allows. Tables within it are merged likewise.
    pub fn inherit(&mut self, parent: &Self, inherits: &dyn Fn(&str) -> bool) {
        let Content::Table(own) = &mut self.content else { return };
        let mut merged = Vec::new();
        for (key, theirs) in parent.entries().iter().filter(|(key, _)| inherits(&key.to_lowercase())) {
            let mut entry = own.iter().position(|(own, _)| check::same(own, key)).map(|index| own.remove(index));
            entry.iter_mut().for_each(|(_, node)| node.inherit(theirs, &|_| true));
            merged.push((key.clone(), entry.map_or_else(|| theirs.clone(), |(_, node)| node)));
        }
        own.splice(..0, merged);
    }

    fn to_json(&self) -> Json {
        match &self.content {
            Content::Plain(Value::Flag(flag)) => Json::from(*flag),
            Content::Plain(Value::Number(number)) if number.fract() == 0.0 && number.abs() < 9e15 => {
                Json::from(*number as i64)
            }
            Content::Plain(Value::Number(number)) => Json::from(*number),
            Content::Plain(Value::Text(text)) => Json::from(text.as_str()),
            Content::List(items) => {
                let as_written = |item: &Self| match item.content {
                    Content::Plain(Value::Number(number)) if item.is_decimal => Json::from(number),
                    _ => item.to_json(),
                };
                items.iter().map(as_written).collect()
            }
            Content::Table(entries) => entries.iter().map(|(key, node)| (key.clone(), node.to_json())).collect(),
        }
    }

    /// Reads it as `T`. `key` is this node's place in the root table, or empty for the root itself.
    pub fn read<T: DeserializeOwned>(&self, key: &str) -> Result<T, Invalid> {
        json::read(&self.to_json().to_string(), key)
    }

    /// The offset of the value at a path such as `kinds.cat.needs.hunger.goals[0]`, or of the nearest one above it.
    pub fn locate(&self, path: &str) -> usize {
        let path = path.trim_start_matches('.');
        let inner = match &self.content {
            Content::Table(entries) => entries.iter().find_map(|(key, node)| {
                let (start, rest) = path.split_at_checked(key.len())?;
                (check::same(start, key) && (rest.is_empty() || rest.starts_with(['.', '[']))).then_some((node, rest))
            }),
            Content::List(items) => (path.strip_prefix('[').and_then(|path| path.split_once(']')))
                .and_then(|(index, rest)| Some((items.get(index.parse::<usize>().ok()?)?, rest))),
            Content::Plain(_) => None,
        };
        inner.map_or(self.offset, |(node, rest)| node.locate(rest))
    }
}
