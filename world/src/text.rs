//! Text files as editors save them.

use crate::error::FileError;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::path::Path;

/// Reads UTF-8 or UTF-16. A byte-order mark is left out.
pub fn read(path: &Path) -> Result<String, FileError> {
    let bytes = std::fs::read(path).map_err(|error| FileError::new(path, error))?;
    let (text, encoding, is_malformed) = assumed_encoding(&bytes).decode(&bytes);
    if is_malformed {
        let error = FileError::new(path, format_args!("is not {} text; save it as UTF-8", encoding.name()));
        return Err(error.quoting(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0)));
    }
    Ok(text.into_owned())
}

/// As [`read`], for a format that names no encoding and has other letters only in comments and names.
pub(crate) fn read_lossy(path: &Path) -> Result<String, FileError> {
    let bytes = std::fs::read(path).map_err(|error| FileError::new(path, error))?;
    Ok(assumed_encoding(&bytes).decode(&bytes).0.into_owned())
}

/// A byte-order mark overrides this. Without one, UTF-16 shows by the zero byte in its first letter.
fn assumed_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..0x80, 0, ..] => UTF_16LE,
        [0, 1..0x80, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

/// Text without its byte-order mark, which a caller's own reading of a file may have kept.
pub fn unmarked(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
