//! Settings as people write them: keys and choices in any letter case, and `3.0` for 3. Errors name the field.

use mindseye_types::{Invalid, check};
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt::{self, Display};

/// Tables and lists nest no deeper than this.
const DEEPEST: usize = 128;

/// What Python, JavaScript and word processors write where JSON has something else.
const SLIPS: [(&str, &str); 11] = [
    ("NaN", "NaN is not a finite number"),
    ("Infinity", "Infinity is not a finite number"),
    ("//", "JSON has no comments"),
    ("/*", "JSON has no comments"),
    ("# ", "JSON has no comments"),
    ("'", "JSON needs straight double quotes"),
    ("“", "JSON needs straight double quotes"),
    ("”", "JSON needs straight double quotes"),
    ("True", "JSON writes `true`"),
    ("False", "JSON writes `false`"),
    ("None", "JSON writes `null`"),
];

/// Reads JSON as `T`. `name` is what errors call it; with an empty one they start at its keys.
pub fn read<T: DeserializeOwned>(json: &str, name: &str) -> Result<T, Invalid> {
    let whole = serde_json::from_str(json).map_err(|error| fault(syntax_cause(json, &error).1));
    whole.and_then(|whole| T::deserialize(Reader { text: RawValue::get(whole), depth: 0 })).map_err(
        |Fault { path, cause }| {
            let field = format!("{name}{path}");
            let field = field.strip_prefix('.').unwrap_or(if field.is_empty() { "file" } else { &field });
            Invalid::new(field, format!("cannot be read: {}", check::in_plain_words(&cause)))
        },
    )
}

/// Where text stops being JSON, as a byte offset, and why.
pub fn syntax_error(json: &str) -> Option<(usize, String)> {
    serde_json::from_str::<&RawValue>(json).err().map(|error| syntax_cause(json, &error))
}

fn syntax_cause(json: &str, error: &serde_json::Error) -> (usize, String) {
    let line_start: usize = json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let (offset, message) =
        (json.floor_char_boundary(line_start + error.column().saturating_sub(1)), error.to_string());
    let cause = match SLIPS.iter().find(|(start, _)| json[offset..].starts_with(start)) {
        _ if json.trim().is_empty() => "it is empty",
        _ if error.is_eof() => "it ends too early: a bracket or a quote is still open",
        Some((_, cause)) if error.is_syntax() => cause,
        _ if json[offset..].starts_with([']', '}']) && json[..offset].trim_end().ends_with(',') => {
            "JSON allows no comma before a closing bracket"
        }
        _ => message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause),
    };
    (offset, cause.into())
}

/// The byte offset of the value at a path such as `entities[3].radius`, or of the nearest one above it.
pub fn locate(json: &str, path: &str) -> usize {
    let mut here = json.trim_start();
    for step in path.split(['.', '[']).filter(|step| !step.is_empty()) {
        let reader = Reader { text: here, depth: 0 };
        let inner = match step.strip_suffix(']').and_then(|index| index.parse::<usize>().ok()) {
            Some(index) => reader.parse::<Vec<&RawValue>>().ok().and_then(|items| items.get(index).copied()),
            None => reader
                .parse()
                .ok()
                .and_then(|Entries(all)| all.iter().rfind(|(key, _)| check::same(key, step)).map(|it| it.1)),
        };
        let Some(inner) = inner else { break };
        here = inner.get();
    }
    here.as_ptr().addr() - json.as_ptr().addr()
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
struct Fault {
    path: String,
    cause: String,
}

fn fault(cause: impl Display) -> Fault {
    Fault { path: String::new(), cause: cause.to_string() }
}

impl Fault {
    fn within(mut self, step: impl Display) -> Self {
        self.path.insert_str(0, &step.to_string());
        self
    }
}

impl de::Error for Fault {
    fn custom<T: Display>(cause: T) -> Self {
        fault(cause)
    }
}

/// An object's keys and values, repeated keys included.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'a> de::Deserialize<'a> for Entries<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Entries(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a map")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// One value, whose syntax has been checked. It is taken apart a level at a time, so a large file needs no tree.
#[derive(Clone, Copy)]
struct Reader<'a> {
    text: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn parse<T: de::Deserialize<'a>>(self) -> Result<T, Fault> {
        serde_json::from_str(self.text).map_err(|error| fault(syntax_cause(self.text, &error).1))
    }

    fn inner_depth(self) -> Result<usize, Fault> {
        if self.depth < DEEPEST {
            Ok(self.depth + 1)
        } else {
            Err(fault(format_args!("it nests more than {DEEPEST} deep")))
        }
    }

    /// `known` has the keys' usual spelling.
    fn table(self, known: &'static [&'static str]) -> Result<Table<'a>, Fault> {
        let Entries(entries) = self.parse()?;
        match check::repeated(entries.iter().map(|(key, _)| key.as_str())) {
            Some(key) => Err(fault("it is given twice").within(format_args!(".{key}"))),
            None => Ok(Table { entries: entries.into_iter(), next: None, known, depth: self.inner_depth()? }),
        }
    }

    fn whole_number<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.text.parse::<f64>() {
            Ok(number) if number.fract() == 0.0 && number.abs() < 9e15 => visitor.visit_i64(number as i64),
            _ => self.deserialize_any(visitor),
        }
    }
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {
        $(fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
            self.whole_number(visitor)
        })*
    };
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.text.as_bytes()[0] {
            b'{' => visitor.visit_map(self.table(&[])?),
            b'[' => {
                let mut list = List { items: self.parse()?, taken: 0, depth: self.inner_depth()? };
                let (value, List { items, taken, .. }) = (visitor.visit_seq(&mut list)?, list);
                if taken < items.len() {
                    return Err(fault(format_args!("it has {} values, but takes {taken}", items.len())));
                }
                Ok(value)
            }
            b'"' => visitor.visit_string(self.parse()?),
            b't' | b'f' => visitor.visit_bool(self.text == "true"),
            b'n' => visitor.visit_unit(),
            _ => match (self.text.parse(), self.text.parse::<f64>()) {
                (Ok(whole), _) => visitor.visit_i64(whole),
                (_, Ok(number)) if number.is_finite() => visitor.visit_f64(number),
                _ => Err(fault(format_args!("`{}` is not a finite number", self.text))),
            },
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.text == "null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_map(self.table(fields)?)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if self.text.starts_with('{') {
            return visitor.visit_enum(MapAccessDeserializer::new(self.table(variants)?));
        }
        let written: String = self.parse()?;
        visitor.visit_enum(StrDeserializer::new(check::spelling(written.trim(), variants.iter().copied())))
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    whole_numbers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>> bool f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map identifier
    }
}

struct List<'a> {
    items: Vec<&'a RawValue>,
    taken: usize,
    depth: usize,
}

impl<'a> SeqAccess<'a> for List<'a> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>, Fault> {
        let (index, depth) = (self.taken, self.depth);
        let Some(item) = self.items.get(index).copied() else { return Ok(None) };
        self.taken += 1;
        seed.deserialize(Reader { text: item.get(), depth })
            .map(Some)
            .map_err(|fault| fault.within(format_args!("[{index}]")))
    }
}

struct Table<'a> {
    entries: std::vec::IntoIter<(String, &'a RawValue)>,
    next: Option<(String, &'a RawValue)>,
    known: &'static [&'static str],
    depth: usize,
}

impl<'a> MapAccess<'a> for Table<'a> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Fault> {
        self.next = self.entries.next();
        let Some((key, _)) = &self.next else { return Ok(None) };
        let known = StrDeserializer::<Fault>::new(check::spelling(key, self.known.iter().copied()));
        seed.deserialize(known).map(Some).map_err(|fault| fault.within(format_args!(".{key}")))
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        let (key, value) = self.next.take().expect("a key comes before its value");
        seed.deserialize(Reader { text: value.get(), depth: self.depth })
            .map_err(|fault| fault.within(format_args!(".{key}")))
    }
}
