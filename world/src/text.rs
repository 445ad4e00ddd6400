//! Text files as editors save them.

use crate::FileError;
use std::path::Path;

/// Reads UTF-8 or UTF-16. A byte-order mark is left out.
pub fn read(path: &Path) -> Result<String, FileError> {
    let bytes = std::fs::read(path).map_err(|error| FileError::new(path, error))?;
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        let text = String::from_utf16(&units).ok().filter(|_| rest.is_empty());
        text.ok_or_else(|| FileError::new(path, "starts as UTF-16 but is not; save it as UTF-8"))
    };
    match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        all @ [1..0x80, 0, ..] => utf16(all, u16::from_le_bytes),
        all @ [0, 1..0x80, ..] => utf16(all, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).map(String::from).map_err(|error| {
            FileError::new(path, "is not UTF-8 text; save it as UTF-8")
                .quoting(&String::from_utf8_lossy(rest), error.valid_up_to())
        }),
    }
}

/// Text without its byte-order mark, which a caller's own reading of a file may have kept.
pub fn unmarked(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The line and column, from 1, of a byte offset.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    (before.matches('\n').count() + 1, before.chars().rev().take_while(|c| *c != '\n').count() + 1)
}
