//! Checks on values that come from users, with errors that name the field.

use std::fmt::Display;

/// The largest coordinate or size, in metres. Squares and cubes of it stay finite in `f32`.
pub const LARGEST: f32 = 1e9;

/// A value that cannot be used, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{field}` {problem}")]
pub struct Invalid {
    field: String,
    problem: String,
}

impl Invalid {
    /// An error for `field`. `problem` continues a sentence that starts with its name, as in "must be above 0".
    #[cold]
    pub fn new(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { field: field.into(), problem: problem.into() }
    }

    /// Says what the field is a part of, as in `entities[3]`.
    #[must_use]
    pub fn within(mut self, parent: impl Display) -> Self {
        self.field = format!("{parent}.{}", self.field);
        self
    }

    /// The path of the field, as in `entities[3].radius`.
    pub fn field(&self) -> &str {
        &self.field
    }
}

/// The same problem, for a field of another name.
#[cold]
pub fn renamed(error: Invalid, field: String) -> Invalid {
    Invalid { field, ..error }
}

/// Passes if `holds`; otherwise says that `field` `problem`.
#[inline]
pub fn that(holds: bool, field: &str, problem: impl Display) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::new(field, problem.to_string())) }
}

/// Every value is finite and within [`LARGEST`] of 0.
#[inline]
pub fn finite(field: &str, values: &[f32]) -> Result<(), Invalid> {
    match values.iter().find(|value| !(-LARGEST..=LARGEST).contains(*value)) {
        Some(value) => Err(Invalid::new(field, format!("must be finite and within ±{LARGEST:e}, but has {value:?}"))),
        None => Ok(()),
    }
}

/// Whether [`finite`] would pass. It has no early exit, so that it runs in vectors over a whole column.
#[inline]
pub fn are_finite(values: &[f32]) -> bool {
    values.iter().fold(true, |all, value| all & (value.abs() <= LARGEST))
}

/// Every value is finite and at least a micro-unit, so that it can divide.
#[inline]
pub fn positive(field: &str, values: &[f32]) -> Result<(), Invalid> {
    finite(field, values)?;
    match values.iter().find(|value| **value < 1e-6) {
        Some(value) => Err(Invalid::new(field, format!("must be above 0 (at least 1e-6), but has {value:?}"))),
        None => Ok(()),
    }
}

/// The value is finite and not below 0.
#[inline]
pub fn not_negative(field: &str, value: f32) -> Result<(), Invalid> {
    finite(field, &[value])?;
    that(value >= 0.0, field, format_args!("must not be negative, but is {value}"))
}

/// The value lies in `min..=max`.
#[inline]
pub fn between<T: PartialOrd + Display>(field: &str, value: T, min: T, max: T) -> Result<(), Invalid> {
    that(min <= value && value <= max, field, format_args!("must be from {min} to {max}, but is {value}"))
}

/// The quaternion at unit length. Any length but 0 stands for a rotation.
#[inline]
pub fn rotation(field: &str, quaternion: [f32; 4]) -> Result<[f32; 4], Invalid> {
    // Leaving unit quaternions alone makes the check idempotent, bit for bit.
    if is_unit(quaternion) {
        return Ok(quaternion);
    }
    finite(field, &quaternion)?;
    let quaternion = glam::Vec4::from(quaternion);
    let squared = quaternion.length_squared();
    that(squared > 1e-12, field, "is a zero quaternion; no rotation is [0, 0, 0, 1]")?;
    Ok((quaternion / squared.sqrt()).into())
}

/// Whether a quaternion has unit length, but for rounding.
#[inline]
pub fn is_unit(quaternion: [f32; 4]) -> bool {
    (glam::Vec4::from(quaternion).length_squared() - 1.0).abs() < 1e-6
}

/// Whether two names differ at most in letter case.
pub fn same(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { a.to_lowercase() == b.to_lowercase() }
}

/// How `known` spells a name. It stays as it is if it is there as it is, is not there, or could mean several.
pub fn spelling<'a>(name: &'a str, known: impl IntoIterator<Item = &'a str>) -> &'a str {
    let mut matches = known.into_iter().filter(|other| same(name, other));
    match matches.next() {
        Some(first) if matches.all(|other| other == first) => first,
        _ => name,
    }
}

/// The first name that repeats an earlier one, in any letter case.
pub fn repeated<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = std::collections::BTreeSet::new();
    names.into_iter().find(|name| !seen.insert(name.to_lowercase()))
}

/// The end of a message about an unknown `name`: the nearest known one, or else all of them.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    // The comparison's time grows with the product of the lengths.
    const MAX_COMPARED: usize = 64;
    let start = |text: &str| text[..text.floor_char_boundary(MAX_COMPARED)].to_lowercase();
    let distance = |other: &str| strsim::osa_distance(&start(name), &start(other));

    let known: Vec<&str> = known.into_iter().collect();
    let Some(nearest) = known.iter().min_by_key(|other| distance(other)) else { return "there are none".into() };
    let length = name.len().max(nearest.len()).min(MAX_COMPARED);
    if distance(nearest) <= length.div_ceil(3) {
        format!("did you mean `{nearest}`?")
    } else {
        format!("expected one of `{}`", known.join("`, `"))
    }
}

/// Returns an error for the first of a table's optional keys that is still there, since it does not apply to `what`.
#[macro_export]
macro_rules! refuse_keys {
    ($table:expr, $what:expr; $($key:ident),*) => {
        $($crate::check::that($table.$key.is_none(), stringify!($key), format_args!("does not apply to {}", $what))?;)*
    };
}
