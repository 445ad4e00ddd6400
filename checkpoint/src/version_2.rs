//! Sections from version 2 on: each has its own version, and then a list of records as MessagePack with named fields,
//! compressed by zlib.

use crate::container::{Container, unreadable};
use crate::saved::{Origin, State, Thinker, Thinkers};
use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{BufRead, BufReader, Write};

/// Each section's name, and the version of it that this release writes.
const SECTIONS: [(&str, u32); 8] = [
    ("origin", 1),
    ("counts", 1),
    ("things", 1),
    ("minds", 1),
    ("imagination", 1),
    ("sight", 1),
    ("rapier", 1),
    (RECORDING, 1),
];
/// Only a run that writes its files has this one.
const RECORDING: &str = "recording";

fn version_of(section: &str) -> Option<u32> {
    SECTIONS.iter().find(|(name, _)| *name == section).map(|(_, version)| *version)
}

fn section<T: Serialize>(name: &'static str, records: impl IntoIterator<Item = T>) -> (&'static str, Vec<u8>) {
    let version = version_of(name).expect("it is listed");
    let mut encoder = ZlibEncoder::new(version.to_le_bytes().to_vec(), Compression::fast());
    for record in records {
        let bytes = rmp_serde::to_vec_named(&record).expect("the state is plain data");
        encoder.write_all(&bytes).expect("it is written to memory");
    }
    (name, encoder.finish().expect("it is written to memory"))
}

pub fn encode(
    origin: &Origin,
    state: &State,
    thinkers: &mut dyn Iterator<Item = Thinker>,
) -> Vec<(&'static str, Vec<u8>)> {
    vec![
        section("origin", [origin]),
        section("counts", [&state.counts]),
        section("things", [&state.things]),
        section("minds", thinkers),
        section("imagination", &state.imaginers),
        section("sight", [&state.sight]),
        section("rapier", &state.solver),
    ]
}

pub fn encode_recording(progress: &impl Serialize) -> (&'static str, Vec<u8>) {
    section(RECORDING, [progress])
}

pub fn recording<T: DeserializeOwned>(file: &Container<'_>) -> Result<Option<T>, String> {
    file.sections.contains_key(RECORDING).then(|| only_record(file, RECORDING)).transpose()
}

fn records<'a, T: DeserializeOwned>(
    file: &Container<'a>,
    name: &'static str,
) -> Result<impl Iterator<Item = Result<T, String>> + use<'a, T>, String> {
    let compressed = file.section(name)?.get(4..).unwrap_or_default();
    let mut reader = BufReader::new(ZlibDecoder::new(compressed));
    Ok(std::iter::from_fn(move || match reader.fill_buf() {
        Ok([]) => None,
        Ok(_) => Some(rmp_serde::from_read(&mut reader).map_err(|error| unreadable(name, error))),
        Err(error) => Some(Err(unreadable(name, error))),
    }))
}

fn only_record<T: DeserializeOwned>(file: &Container<'_>, name: &'static str) -> Result<T, String> {
    records(file, name)?.next().ok_or_else(|| unreadable(name, "it is empty"))?
}

/// It first refuses a file that has more than this release would take in.
pub fn origin(file: &Container<'_>) -> Result<Origin, String> {
    for (name, bytes) in &file.sections {
        let version = bytes.first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes));
        if version_of(name).is_none_or(|known| version > known) {
            return Err(format!(
                "it is from a newer release: this one cannot read version {version} of its section `{name}`"
            ));
        }
    }
    only_record(file, "origin")
}

pub fn state<'a>(file: &Container<'a>) -> Result<(State, Thinkers<'a>), String> {
    let state = State {
        counts: only_record(file, "counts")?,
        things: only_record(file, "things")?,
        imaginers: records(file, "imagination")?.collect::<Result<_, _>>()?,
        sight: only_record(file, "sight")?,
        solver: records(file, "rapier")?.next().transpose()?,
    };
    Ok((state, Box::new(records(file, "minds")?)))
}
