//! What every version of a checkpoint has: a header, named sections and a checksum.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::Path;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const MAGIC: &[u8; 12] = b"MINDSEYE-CP\n";
/// Sections have versions of their own, so this changes only with the way in which they are encoded.
const VERSION: u32 = 2;
/// The magic, the version and the length of the whole file.
const HEADER_BYTES: usize = MAGIC.len() + 4 + 8;
const CHECKSUM_BYTES: usize = 8;

pub struct Container<'a> {
    pub version: u32,
    pub sections: BTreeMap<&'a str, &'a [u8]>,
}

pub fn unreadable(section: &str, cause: impl Display) -> String {
    format!("its section `{section}` cannot be read: {cause}")
}

pub fn starts_as_one(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC
}

pub fn write(file: &mut impl Write, sections: &[(&str, Vec<u8>)]) -> io::Result<()> {
    let heading =
        |(name, bytes): &(&str, Vec<u8>)| postcard::to_stdvec(&(name, bytes.len())).expect("it is plain data");
    let headings: Vec<Vec<u8>> = sections.iter().map(heading).collect();
    let body: Vec<&[u8]> =
        headings.iter().zip(sections).flat_map(|(heading, (_, bytes))| [&heading[..], bytes]).collect();
    let length = HEADER_BYTES + body.iter().map(|bytes| bytes.len()).sum::<usize>() + CHECKSUM_BYTES;
    let header = [&MAGIC[..], &VERSION.to_le_bytes(), &(length as u64).to_le_bytes()].concat();
    let mut checksum = Xxh3::new();
    for bytes in std::iter::once(&header[..]).chain(body) {
        checksum.update(bytes);
        file.write_all(bytes)?;
    }
    file.write_all(&checksum.digest().to_le_bytes())?;
    file.flush()
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err("it is not a Mindseye checkpoint".into());
        }
        let parts = || {
            let (content, checksum) = bytes.split_last_chunk()?;
            let (version, rest) = content.get(MAGIC.len()..)?.split_first_chunk()?;
            let (length, body) = rest.split_first_chunk()?;
            let is_intact = xxh3_64(content) == u64::from_le_bytes(*checksum);
            Some((u32::from_le_bytes(*version), u64::from_le_bytes(*length), is_intact.then_some(body)))
        };
        let (version, length, body) =
            parts().ok_or_else(|| format!("it is truncated: it has only {} bytes", bytes.len()))?;
        if version > VERSION {
            return Err(format!("it is of a newer format, version {version}; this release reads up to {VERSION}"));
        }
        if (bytes.len() as u64) < length {
            return Err(format!("it is truncated: it has {} of its {length} bytes", bytes.len()));
        }
        let mut rest = body.ok_or("it is corrupt: its checksum does not match")?;
        let mut sections = BTreeMap::new();
        while !rest.is_empty() {
            let ((name, section), next) =
                postcard::take_from_bytes(rest).map_err(|error| format!("it is corrupt: {error}"))?;
            sections.insert(name, section);
            rest = next;
        }
        Ok(Self { version, sections })
    }

    pub fn section(&self, name: &str) -> Result<&'a [u8], String> {
        self.sections.get(name).copied().ok_or_else(|| unreadable(name, "it is missing"))
    }
}
