//! The lines of OBJ and MTL files, which share their syntax.

use crate::error::FileError;
use crate::text;
use std::fmt::Display;
use std::path::{Path, PathBuf};

pub struct Source {
    path: PathBuf,
    text: String,
}

/// A keyword, and what follows it on its line.
pub struct Statement<'a> {
    source: &'a Source,
    line: &'a str,
    /// In lower case.
    pub keyword: String,
    /// All that follows, for a name, which may have spaces and `#` in it.
    pub rest: &'a str,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        if path.exists() && !path.is_file() {
            return Err(FileError::new(path, "is not a file"));
        }
        Ok(Self { path: path.into(), text: text::read_lossy(path)? })
    }

    pub fn statements(&self) -> impl Iterator<Item = Statement<'_>> {
        let mut unread = self.text.as_str();
        let lines = std::iter::from_fn(move || {
            // A backslash at the end of a line joins it to the next, but not in a comment.
            let is_comment = unread.trim_start_matches([' ', '\t']).starts_with('#');
            let is_joined =
                |end: usize| !is_comment && unread[..end].trim_end_matches([' ', '\t', '\r']).ends_with('\\');
            let mut ends = unread.match_indices(['\n', '\r']).map(|(end, _)| end);
            let end = ends.find(|end| !is_joined(*end)).map_or(unread.len(), |end| end + 1);
            unread.split_at_checked(end).filter(|_| end > 0).map(|(line, rest)| {
                unread = rest;
                line.trim()
            })
        });
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
            let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            Statement { source: self, line, keyword: keyword.to_ascii_lowercase(), rest: rest.trim() }
        })
    }
}

impl<'a> Statement<'a> {
    /// The words that follow the keyword, up to a comment.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let before_comment = self.rest.split('#').next().unwrap_or_default();
        before_comment.split(|letter: char| letter.is_whitespace() || letter == '\\').filter(|word| !word.is_empty())
    }

    /// All its words as numbers, of which there must be at least `min`.
    pub fn numbers(&self, min: usize) -> Result<Vec<f64>, FileError> {
        let number = |word: &str| match word.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(number),
            Ok(_) => Err(self.fault(format_args!("`{word}` must be finite"))),
            Err(_) if word.contains(',') => {
                Err(self.fault(format_args!("`{word}` needs a decimal point, not a comma")))
            }
            Err(_) => Err(self.fault(format_args!("`{word}` is not a number"))),
        };
        let numbers = self.words().map(number).collect::<Result<Vec<f64>, _>>()?;
        if numbers.len() < min {
            return Err(self.fault(format_args!("`{}` has {} of its {min} numbers", self.keyword, numbers.len())));
        }
        Ok(numbers)
    }

    /// Where it starts in its file.
    pub fn offset(&self) -> usize {
        self.line.as_ptr().addr() - self.source.text.as_ptr().addr()
    }

    pub fn fault(&self, cause: impl Display) -> FileError {
        self.source.fault(self.offset(), cause)
    }
}

impl Source {
    pub fn fault(&self, offset: usize, cause: impl Display) -> FileError {
        FileError::new(&self.path, cause).quoting(&self.text, offset)
    }
}

/// The file that a name stands for, relative to `folder`. Exporters write Windows' separators, quotes, and whole paths
/// on the author's disk; such a file is looked for beside the one that names it.
pub fn locate(folder: &Path, name: &str) -> PathBuf {
    let name = PathBuf::from(name.trim_matches('"').replace('\\', "/"));
    let beside = name.file_name().map(PathBuf::from);
    beside.filter(|beside| !folder.join(&name).exists() && folder.join(beside).exists()).unwrap_or(name)
}
