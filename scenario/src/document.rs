//! A scenario's TOML as a tree that remembers where each value was written.

use crate::expression::{Lookup, Syntax};
use mindseye_mind::Value;
use mindseye_types::{Invalid, check};
use mindseye_world::lenient::{self, Tree};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Something that is wrong with the file.
#[derive(Debug)]
pub struct Fault {
    /// The byte at which it lies.
    pub offset: usize,
    pub cause: String,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// The byte at which it starts, or its key if it has one.
    pub offset: usize,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Value(Value),
    /// An item of a list that was written with a decimal point, which tells the colour `[1.0, 0.0, 0.0]` from `[1, 0, 0]`.
    Decimal(f64),
    List(Vec<Node>),
    /// In the order of the file.
    Table(Vec<(String, Node)>),
}

impl Node {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let table = DeTable::parse(text).map_err(|error| Fault {
            offset: error.span().map_or(0, |span| span.start),
            cause: error.message().into(),
        })?;
        Ok(Self { offset: 0, content: convert_table(table.get_ref())? })
    }

    /// Reads it as `T`. `key` is this node's place in the root table, or empty for the root itself.
    pub fn read<T: DeserializeOwned>(&self, key: &str) -> Result<T, Invalid> {
        lenient::read(self, key)
    }

    /// None if it is no table.
    pub fn entries(&self) -> &[(String, Self)] {
        if let Content::Table(entries) = &self.content { entries } else { &[] }
    }

    pub fn entries_mut(&mut self) -> &mut [(String, Self)] {
        if let Content::Table(entries) = &mut self.content { entries } else { &mut [] }
    }

    /// Finds a key in any letter case.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(other, _)| check::same(other, key)).map(|(_, node)| node)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.entries_mut().iter_mut().find(|(other, _)| check::same(other, key)).map(|(_, node)| node)
    }

    /// Has errors in it, and in all tables within it, point at one place.
    pub fn relocate(&mut self, offset: usize) {
        self.offset = offset;
        for (_, node) in self.entries_mut() {
            node.relocate(offset);
        }
    }

    /// Replaces each text that starts with `$` by the value of the formula that follows. `$$` stands for a `$`.
    pub fn evaluate_formulas(&mut self, lookup: &Lookup<'_>) -> Result<(), Fault> {
        match &mut self.content {
            Content::List(items) => items.iter_mut().try_for_each(|item| item.evaluate_formulas(lookup))?,
            Content::Table(entries) => entries.iter_mut().try_for_each(|(_, node)| node.evaluate_formulas(lookup))?,
            Content::Value(Value::Text(text)) if text.starts_with("$$") => {
                text.remove(0);
            }
            Content::Value(Value::Text(text)) if text.starts_with('$') => {
                let value = Syntax::parse(&text[1..]).and_then(|syntax| syntax.evaluate(lookup));
                let fault = |cause| Fault { offset: self.offset, cause: format!("in the formula `{text}`: {cause}") };
                self.content = Content::Value(value.map_err(fault)?);
            }
            Content::Value(_) | Content::Decimal(_) => {}
        }
        Ok(())
    }

    /// Takes from `parent` the keys that this table lacks and `inherits` allows. Tables within it are merged likewise.
    ///
    /// Those keys come first, in the parent's order and spelling, whether or not this table overrides them.
    pub fn inherit(&mut self, parent: &Self, inherits: &dyn Fn(&str) -> bool) {
        let Content::Table(entries) = &mut self.content else { return };
        let mut merged = Vec::new();
        for (key, inherited) in parent.entries().iter().filter(|(key, _)| inherits(&key.to_lowercase())) {
            let node = match entries.iter().position(|(other, _)| check::same(other, key)) {
                Some(index) => {
                    let (_, mut overriding) = entries.remove(index);
                    overriding.inherit(inherited, &|_| true);
                    overriding
                }
                None => inherited.clone(),
            };
            merged.push((key.clone(), node));
        }
        entries.splice(..0, merged);
    }

    /// The offset of the value at a path such as `kinds.cat.needs.hunger.goals[0]`, or of the nearest one above it.
    pub fn locate(&self, path: &str) -> usize {
        match self.step(path.trim_start_matches('.')) {
            Some((child, rest)) => child.locate(rest),
            None => self.offset,
        }
    }

    /// The child that a path starts with, and the rest of the path. A key may have dots, so the path is not split at them.
    fn step<'a>(&self, path: &'a str) -> Option<(&Self, &'a str)> {
        if let Content::List(items) = &self.content {
            let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
            return Some((items.get(index.parse::<usize>().ok()?)?, rest));
        }
        self.entries().iter().find_map(|(key, child)| {
            let (start, rest) = path.split_at_checked(key.len())?;
            let is_whole_step = rest.is_empty() || rest.starts_with(['.', '[']);
            (is_whole_step && check::same(start, key)).then_some((child, rest))
        })
    }
}

impl Tree for &Node {
    fn open(self) -> Result<lenient::Content<Self>, String> {
        Ok(match &self.content {
            Content::Value(Value::Flag(flag)) => lenient::Content::Bool(*flag),
            Content::Value(Value::Number(number)) => lenient::Content::from_number(*number),
            Content::Value(Value::Text(text)) => lenient::Content::Text(text.clone()),
            Content::Decimal(number) => lenient::Content::Float(*number),
            Content::List(items) => lenient::Content::List(items.iter().collect()),
            Content::Table(entries) => {
                lenient::Content::Table(entries.iter().map(|(key, node)| (key.clone(), node)).collect())
            }
        })
    }
}

fn convert(value: &Spanned<DeValue<'_>>) -> Result<Content, Fault> {
    let fault = |cause: String| Fault { offset: value.span().start, cause };
    // Most numbers end as `f32`, so they must be finite as that.
    let number = |text: &str, parsed: Option<f64>| match parsed {
        Some(number) if (number as f32).is_finite() => Ok(Content::Value(Value::Number(number))),
        _ => Err(fault(format!("`{text}` is not a finite number"))),
    };
    match value.get_ref() {
        DeValue::String(text) => Ok(Content::Value(Value::Text(text.to_string()))),
        DeValue::Boolean(flag) => Ok(Content::Value(Value::Flag(*flag))),
        DeValue::Integer(integer) => {
            let parsed = i128::from_str_radix(integer.as_str(), integer.radix()).ok();
            number(integer.as_str(), parsed.map(|whole| whole as f64))
        }
        DeValue::Float(float) => number(float.as_str(), float.as_str().parse().ok()),
        DeValue::Datetime(_) => Err(fault("a scenario has no use for a date; times are in seconds".into())),
        DeValue::Array(items) => items.iter().map(convert_item).collect::<Result<_, _>>().map(Content::List),
        DeValue::Table(table) => convert_table(table),
    }
}

fn convert_item(item: &Spanned<DeValue<'_>>) -> Result<Node, Fault> {
    let content = match convert(item)? {
        Content::Value(Value::Number(number)) if matches!(item.get_ref(), DeValue::Float(_)) => {
            Content::Decimal(number)
        }
        other => other,
    };
    Ok(Node { offset: item.span().start, content })
}

fn convert_table(table: &DeTable<'_>) -> Result<Content, Fault> {
    let mut entries = Vec::new();
    for (key, value) in table {
        entries.push((key.get_ref().to_string(), Node { offset: key.span().start, content: convert(value)? }));
    }
    entries.sort_by_key(|(_, node)| node.offset);
    if let Some(repeated) = check::repeated(entries.iter().map(|(key, _)| key.as_str())) {
        let offset = entries.iter().find(|(key, _)| key == repeated).map_or(0, |(_, node)| node.offset);
        return Err(Fault {
            offset,
            cause: format!("`{repeated}` is given twice: letter case does not tell names apart"),
        });
    }
    Ok(Content::Table(entries))
}
