//! Serde's view of a [`Tree`].
//!
//! Numbers and tables are checked here and not by their visitors, which would describe them by Rust's names for them.

use super::error::Error;
use super::tree::{Content, Tree};
use mindseye_types::check;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use std::ops::RangeInclusive;
use std::vec;

/// Tables and lists nest no deeper than this, so that no file can overflow the stack.
const MAX_DEPTH: usize = 128;

/// The names of a struct's fields or of an enum's variants, in their usual spelling.
type Names = &'static [&'static str];

/// One value.
pub struct Reader<T> {
    content: Content<T>,
    /// The number of tables and lists around it.
    depth: usize,
}

impl<T: Tree> Reader<T> {
    pub fn open(tree: T, depth: usize) -> Result<Self, Error> {
        let content = tree.open()?;
        if depth >= MAX_DEPTH && matches!(content, Content::List(_) | Content::Table(_)) {
            return Err(format!("it nests more than {MAX_DEPTH} deep").into());
        }
        Ok(Self { content, depth })
    }

    fn wrong_type(&self, expected: &str) -> Error {
        Error::invalid_type(self.content.unexpected(), &expected)
    }

    fn into_table(self, known: Names) -> Result<TableReader<T>, Error> {
        let Content::Table(entries) = self.content else { return Err(self.wrong_type("a table of keys")) };
        if let Some(key) = check::repeated(entries.iter().map(|(key, _)| key.as_str())) {
            return Err(Error::custom("it is given twice").under_key(key));
        }
        Ok(TableReader { entries: entries.into_iter(), current: None, known, depth: self.depth + 1 })
    }

    fn into_integer(mut self, range: RangeInclusive<i128>) -> Result<i64, Error> {
        let expected = || match range.clone().into_inner() {
            (0, max) if max == i128::from(u64::MAX) => "a whole number that is not negative".to_owned(),
            (min, max) => format!("a whole number from {min} to {max}"),
        };
        if let Content::Float(number) = self.content {
            self.content = Content::from_number(number);
        }
        match self.content {
            Content::Integer(number) if range.contains(&number.into()) => Ok(number),
            Content::Integer(_) => Err(Error::invalid_value(self.content.unexpected(), &expected().as_str())),
            _ => Err(self.wrong_type(&expected())),
        }
    }
}

macro_rules! deserialize_integers {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.visit_i64(self.into_integer(<$type>::MIN.into()..=<$type>::MAX.into())?)
        })*
    };
}

impl<'de, T: Tree> Deserializer<'de> for Reader<T> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.content {
            Content::Null => visitor.visit_unit(),
            Content::Bool(flag) => visitor.visit_bool(flag),
            Content::Integer(number) => visitor.visit_i64(number),
            Content::Float(number) => visitor.visit_f64(number),
            Content::Text(text) => visitor.visit_string(text),
            Content::Table(_) => self.deserialize_map(visitor),
            Content::List(items) => {
                let count = items.len();
                let mut list = ListReader { items: items.into_iter(), taken: 0, depth: self.depth + 1 };
                let value = visitor.visit_seq(&mut list)?;
                if list.taken < count {
                    return Err(format!("it has {count} values, but takes {}", list.taken).into());
                }
                Ok(value)
            }
        }
    }

    deserialize_integers!(deserialize_u8: u8, deserialize_u16: u16, deserialize_u32: u32, deserialize_u64: u64);
    deserialize_integers!(deserialize_i8: i8, deserialize_i16: i16, deserialize_i32: i32, deserialize_i64: i64);

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.content {
            Content::Integer(number) => visitor.visit_i64(number),
            Content::Float(number) => visitor.visit_f64(number),
            _ => Err(self.wrong_type("a number")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.content {
            Content::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.into_table(&[])?)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: Names, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.into_table(fields)?)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, variants: Names, visitor: V) -> Result<V::Value, Error> {
        match &self.content {
            Content::Text(name) => visitor.visit_enum(respelled(name.trim(), variants)),
            Content::Table(_) => visitor.visit_enum(MapAccessDeserializer::new(self.into_table(variants)?)),
            _ => Err(self.wrong_type("a string")),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool char str string bytes byte_buf unit unit_struct seq tuple tuple_struct identifier
    }
}

/// A name in any letter case, as the type that is being read spells it.
fn respelled(name: &str, known: Names) -> StrDeserializer<'_, Error> {
    StrDeserializer::new(check::spelling(name, known.iter().copied()))
}

struct ListReader<T> {
    items: vec::IntoIter<T>,
    taken: usize,
    depth: usize,
}

impl<'de, T: Tree> SeqAccess<'de> for ListReader<T> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some(item) = self.items.next() else { return Ok(None) };
        let index = self.taken;
        self.taken += 1;
        let value = Reader::open(item, self.depth).and_then(|reader| seed.deserialize(reader));
        value.map(Some).map_err(|error| error.under_index(index))
    }
}

struct TableReader<T> {
    entries: vec::IntoIter<(String, T)>,
    /// The entry whose key has been read, and whose value has not.
    current: Option<(String, T)>,
    known: Names,
    depth: usize,
}

impl<'de, T: Tree> MapAccess<'de> for TableReader<T> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.current = self.entries.next();
        let Some((key, _)) = &self.current else { return Ok(None) };
        seed.deserialize(respelled(key, self.known)).map(Some).map_err(|error| error.under_key(key))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let (key, value) = self.current.take().expect("a key comes before its value");
        let value = Reader::open(value, self.depth).and_then(|reader| seed.deserialize(reader));
        value.map_err(|error| error.under_key(&key))
    }
}
