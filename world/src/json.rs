//! JSON text, read by the [`lenient`] rules, with the place and the cause of each fault.

use crate::error::FileError;
use crate::lenient::{self, Content, Entries, Tree};
use mindseye_types::{Invalid, check};
use serde::de::{Deserialize, DeserializeOwned};
use serde_json::value::RawValue;
use std::path::Path;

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
    let root: &RawValue = parse(json).map_err(|cause| lenient::unreadable(name, cause))?;
    lenient::read(root, name)
}

/// Places an error from reading `json` in the file at `path`, which has that text.
pub(crate) fn fault(path: &Path, json: &str, error: &Invalid) -> FileError {
    match syntax_error(json) {
        Some((offset, cause)) => FileError::new(path, cause).quoting(json, offset),
        None => FileError::new(path, error).quoting(json, locate(json, error.field())),
    }
}

/// Where text stops being JSON, as a byte offset, and why.
pub fn syntax_error(json: &str) -> Option<(usize, String)> {
    let error = serde_json::from_str::<&RawValue>(json).err()?;
    Some((offset_of(json, &error), cause_of(json, &error)))
}

/// The byte offset of the value at a path such as `entities[3].radius`, or of the nearest one above it.
pub fn locate(json: &str, path: &str) -> usize {
    let Ok(mut value) = parse::<&RawValue>(json) else { return 0 };
    for step in path.split(['.', '[']).filter(|step| !step.is_empty()) {
        let Some(inner) = child(value, step) else { break };
        value = inner;
    }
    value.get().as_ptr().addr() - json.as_ptr().addr()
}

/// `step` is a key, or an index with its closing bracket. Of a repeated key, the last is the one at fault.
fn child<'a>(value: &'a RawValue, step: &str) -> Option<&'a RawValue> {
    match value.open().ok()? {
        Content::List(items) => items.get(step.strip_suffix(']')?.parse::<usize>().ok()?).copied(),
        Content::Table(entries) => entries.iter().rfind(|(key, _)| check::same(key, step)).map(|(_, value)| *value),
        _ => None,
    }
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| cause_of(json, &error))
}

fn offset_of(json: &str, error: &serde_json::Error) -> usize {
    let line_start: usize = json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    json.floor_char_boundary(line_start + error.column().saturating_sub(1))
}

fn cause_of(json: &str, error: &serde_json::Error) -> String {
    let (before, after) = json.split_at(offset_of(json, error));
    if json.trim().is_empty() {
        "it is empty".into()
    } else if error.is_eof() {
        "it ends too early: a bracket or a quote is still open".into()
    } else if let Some((_, cause)) = SLIPS.iter().find(|(slip, _)| after.starts_with(slip)) {
        (*cause).into()
    } else if before.trim_end().ends_with(',') && after.starts_with([']', '}']) {
        "JSON allows no comma before a closing bracket".into()
    } else {
        // serde_json gives its cause only with the place appended, and callers show that themselves.
        let place = format!(" at line {} column {}", error.line(), error.column());
        error.to_string().trim_end_matches(&place).into()
    }
}

/// A raw value's syntax has been checked, so its first byte tells its type.
impl Tree for &RawValue {
    fn open(self) -> Result<Content<Self>, String> {
        let json = self.get();
        Ok(match json.as_bytes()[0] {
            b'{' => Content::Table(parse::<Entries<Self>>(json)?.0),
            b'[' => Content::List(parse(json)?),
            b'"' => Content::Text(parse(json)?),
            b't' => Content::Bool(true),
            b'f' => Content::Bool(false),
            b'n' => Content::Null,
            _ => match json.parse() {
                Ok(whole) => Content::Integer(whole),
                Err(_) => {
                    let number = json.parse().ok().filter(|number: &f64| number.is_finite());
                    Content::Float(number.ok_or_else(|| format!("`{json}` is not a finite number"))?)
                }
            },
        })
    }
}
