//! Colours as people write them.

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Number;
use std::fmt;

/// A colour in a file: `[r, g, b]` from 0 to 255, or `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 3]);

/// Reads a [`Color`] into a plain array.
pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<[u8; 3], D::Error> {
    Color::deserialize(input).map(|color| color.0)
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ColorVisitor)
    }
}

struct ColorVisitor;

impl<'de> Visitor<'de> for ColorVisitor {
    type Value = Color;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a colour: [r, g, b] in whole numbers from 0 to 255, or \"#rrggbb\"")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Color, E> {
        let digits = text.strip_prefix('#').filter(|hex| hex.len() == 6 && hex.bytes().all(|b| b.is_ascii_hexdigit()));
        match digits.and_then(|hex| u32::from_str_radix(hex, 16).ok()).map(u32::to_be_bytes) {
            Some([_, red, green, blue]) => Ok(Color([red, green, blue])),
            None => Err(E::invalid_value(Unexpected::Str(text), &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Color, A::Error> {
        let numbers = Vec::<Number>::deserialize(SeqAccessDeserializer::new(items))?;
        let values: Vec<f64> = numbers.iter().filter_map(Number::as_f64).collect();
        let Ok(channels) = <[f64; 3]>::try_from(&values[..]) else {
            return Err(A::Error::invalid_length(values.len(), &self));
        };
        let all_within = |max: f64| channels.iter().all(|value| (0.0..=max).contains(value));
        let are_bytes = all_within(255.0) && channels.iter().all(|value| value.fract() == 0.0);
        // Whoever writes [1.0, 0.0, 0.0] means red, and would get black.
        let are_fractions = all_within(1.0) && channels != [0.0; 3] && numbers.iter().any(Number::is_f64);
        if are_bytes && !are_fractions {
            return Ok(Color(channels.map(|value| value as u8)));
        }
        let hint = if are_fractions { "; multiply these by 255" } else { "" };
        Err(A::Error::custom(format_args!("{channels:?} is no colour: use whole numbers from 0 to 255{hint}")))
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Color {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"anyOf": [
            {"type": "string", "pattern": "^#[0-9a-fA-F]{6}$"},
            {"type": "array", "items": {"type": "integer", "minimum": 0, "maximum": 255}, "minItems": 3, "maxItems": 3},
        ]})
    }
}
