//! The forms of a value that may differ from one agent to the next.

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;

/// The keys that name a distribution. A table that has one inherits nothing.
pub const DISTRIBUTION_KEYS: [&str; 2] = ["normal", "log_normal"];

/// A number, [min, max], a distribution, or a formula over the agent's traits.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Drawn {
    Number(f32),
    Range([f32; 2]),
    Distribution(Distribution),
    Formula(String),
}

#[derive(Clone, Copy, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Distribution {
    /// The mean and the standard deviation.
    pub normal: Option<[f32; 2]>,
    /// The mean and the standard deviation of the value itself, not of its logarithm.
    pub log_normal: Option<[f32; 2]>,
    pub min: Option<f32>,
    pub max: Option<f32>,
}

/// Serde's untagged enums could say only that no form fits, and not which key or item is wrong.
impl<'de> Deserialize<'de> for Drawn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DrawnVisitor)
    }
}

struct DrawnVisitor;

impl<'de> Visitor<'de> for DrawnVisitor {
    type Value = Drawn;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number, [min, max], a table with `normal` or `log_normal`, or a formula")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Drawn, E> {
        Ok(Drawn::Number(number as f32))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Drawn, E> {
        Ok(Drawn::Number(number as f32))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Drawn, E> {
        if text.parse().is_ok_and(f64::is_finite) {
            return Err(E::invalid_type(Unexpected::Str(text), &"a number without quotes"));
        }
        Ok(Drawn::Formula(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Drawn, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(items)).map(Drawn::Range)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Drawn, A::Error> {
        let mut table = Distribution::default();
        while let Some(key) = entries.next_key::<String>()? {
            match key.to_lowercase().as_str() {
                "normal" => table.normal = entries.next_value()?,
                "log_normal" => table.log_normal = entries.next_value()?,
                "min" => table.min = entries.next_value()?,
                "max" => table.max = entries.next_value()?,
                _ => return Err(Error::unknown_field(&key, &["normal", "log_normal", "min", "max"])),
            }
        }
        Ok(Drawn::Distribution(table))
    }
}
