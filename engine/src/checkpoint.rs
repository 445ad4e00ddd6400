//! Checkpoints. docs/command-line.md describes the format.

use crate::bodies::Columns;
use crate::minds::Minds;
use crate::planning::Planning;
use crate::scenario::Body;
use crate::{Device, Error, Extensions, FileError, Scenario, Simulation};
use mindseye_reports::Folder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const MAGIC: &[u8; 12] = b"MINDSEYE-CP\n";
/// Whoever changes a type that a section holds must raise this, and read the old version too; a stored fixture checks that.
const VERSION: u32 = 1;
/// The magic, the version and the length of the whole file.
const HEADER: usize = MAGIC.len() + 4 + 8;

/// What it takes to load the scenario again.
#[derive(Serialize, Deserialize)]
struct Origin {
    path: String,
    source: String,
    settings: Vec<(String, String)>,
    /// The checksum of each file that the scenario names.
    files: Vec<u64>,
    seed: u64,
    ticks: u64,
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the state is plain data")
}

pub fn checksums(scenario: &Scenario) -> Result<Vec<u64>, FileError> {
    let checksum =
        |path: &PathBuf| std::fs::read(path).map(|bytes| xxh3_64(&bytes)).map_err(|error| FileError::new(path, error));
    scenario.files.iter().map(checksum).collect()
}

impl Simulation {
    /// Writes all that it takes to go on from this tick. The file is replaced whole, or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let Self { scenario, minds, planning, senses, .. } = self;
        let settings = scenario.parameters().iter().map(|it| (it.name().into(), it.value())).collect();
        // Only a scenario that names further files needs to know where it lay.
        let place = std::path::absolute(&scenario.path).ok().filter(|_| !scenario.files.is_empty());
        let origin = Origin {
            path: place.as_ref().unwrap_or(&scenario.path).to_string_lossy().into(),
            source: scenario.source.as_ref().into(),
            files: checksums(scenario)?,
            seed: self.seed,
            ticks: self.ticks,
            settings,
        };
        let tallies = [
            senses.count,
            planning.playouts,
            planning.left_out,
            planning.dropped,
            minds.births_without_room,
            minds.evicted_before,
        ];
        let mut sections = vec![
            ("origin", encode(&origin)),
            ("counts", encode(&(&self.event_counts, tallies))),
            ("bodies", encode(&self.bodies.state)),
            ("minds", encode(minds)),
            ("imagination", encode(&planning.imaginers)),
            ("exposures", encode(&(&senses.exposures, &senses.has_looked))),
            ("eyes", encode(&senses.perception.histories())),
        ];
        sections.extend(self.bodies.solver_state().map(|state| ("rapier", state)));

        let headings: Vec<Vec<u8>> = sections.iter().map(|(name, bytes)| encode(&(name, bytes.len()))).collect();
        let body = || headings.iter().zip(&sections).flat_map(|(heading, (_, bytes))| [&heading[..], bytes]);
        let length = (HEADER + body().map(<[u8]>::len).sum::<usize>() + 8) as u64;
        let (mut folder, name) = Folder::around(path.as_ref(), &scenario.files().collect::<Vec<_>>())?;
        folder.write(name, |file| {
            let (mut checksum, header) =
                (Xxh3::new(), [&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes()].concat());
            for bytes in std::iter::once(&header[..]).chain(body().collect::<Vec<_>>()) {
                checksum.update(bytes);
                file.write_all(bytes)?;
            }
            file.write_all(&checksum.digest().to_le_bytes())?;
            file.flush()?;
            // Otherwise a power cut could leave the new name on data that never reached the disk.
            file.get_ref().sync_all()
        })?;
        Ok(folder.commit()?)
    }

    /// Whether a file starts as a checkpoint does.
    #[doc(hidden)]
    pub fn is_checkpoint(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC
    }

    /// Goes on from a checkpoint, on any device. On the backend that wrote it, the run is bit for bit an unbroken one.
    pub fn resume(path: impl AsRef<Path>, device: &Device) -> Result<Self, Error> {
        Self::resume_with(path, device, &Extensions::new())
    }

    /// As [`resume`](Self::resume), for a scenario that names extensions of your own.
    pub fn resume_with(path: impl AsRef<Path>, device: &Device, extensions: &Extensions) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| FileError::new(path, error))?;
        let file = Sections { path, sections: split(&bytes).map_err(|cause| FileError::new(path, cause))? };
        let origin: Origin = file.read("origin")?;
        let settings: Vec<(&str, &str)> = origin.settings.iter().map(|(name, value)| (&name[..], &value[..])).collect();
        let mut scenario = Scenario::parse_with(&origin.source, &origin.path, &settings, extensions)?;
        let now = checksums(&scenario)?;
        if let Some(index) = (0..now.len()).find(|index| origin.files.get(*index) != Some(&now[*index])) {
            return Err(FileError::new(
                path,
                format_args!("{} has changed since it was written", scenario.files[index].display()),
            )
            .into());
        }
        let state: Columns = file.read("bodies")?;
        for (kind, flocking) in &state.flockings {
            if let Some(Body::Flyer(own, _)) = scenario.kinds.get_mut(*kind).map(|kind| &mut kind.body) {
                *own = *flocking;
            }
        }
        let mut simulation = Self::new(scenario, device, origin.seed)?;
        simulation.ticks = origin.ticks;
        simulation.restore(&file, state)?;
        simulation.first_agents = simulation.agents().count();
        Ok(simulation)
    }

    fn restore(&mut self, file: &Sections<'_>, state: Columns) -> Result<(), Error> {
        let Self { scenario, bodies, minds, planning, senses, .. } = self;
        if !state.can_replace(&bodies.state, scenario) {
            return Err(FileError::new(file.path, "its things are not those of its scenario").into());
        }
        if !bodies.restore(scenario, state, file.sections.get("rapier").copied())? {
            let notice =
                "has no solver state for this version of Rapier, so its rigid bodies go on nearly, not exactly";
            self.notices.push(format!("{} {notice}", file.path.display()));
        }
        let sizes = |minds: &Minds, planning: &Planning, has_looked: &[bool], events: &[u64]| {
            let rows: Vec<usize> = minds.rows().chain(planning.imaginers.iter().map(|it| it.row)).collect();
            (rows, planning.imaginers.len(), has_looked.len(), events.len())
        };
        let expected = sizes(minds, planning, &senses.has_looked, &self.event_counts);
        (*minds, planning.imaginers) = (file.read("minds")?, file.read("imagination")?);
        (senses.exposures, senses.has_looked) = file.read("exposures")?;
        let tallies: [u64; 6];
        (self.event_counts, tallies) = file.read("counts")?;
        if sizes(minds, planning, &senses.has_looked, &self.event_counts) != expected
            || !planning.imaginers.iter().all(|imaginer| imaginer.fits(scenario, &bodies.state, self.ticks))
        {
            return Err(FileError::new(file.path, "its agents are not those of its scenario").into());
        }
        [
            senses.count,
            planning.playouts,
            planning.left_out,
            planning.dropped,
            minds.births_without_room,
            minds.evicted_before,
        ] = tallies;
        let mut eyes = postcard::Deserializer::from_bytes(file.bytes("eyes")?);
        senses.perception.restore_histories(&mut eyes).map_err(|error| file.unreadable("eyes", error))?;
        planning.submit(scenario, &bodies.state, self.seed, 0..planning.imaginers.len())
    }
}

struct Sections<'a> {
    path: &'a Path,
    sections: BTreeMap<&'a str, &'a [u8]>,
}

impl Sections<'_> {
    fn unreadable(&self, name: &str, cause: impl std::fmt::Display) -> FileError {
        FileError::new(self.path, format_args!("its section `{name}` cannot be read: {cause}"))
    }

    fn bytes(&self, name: &str) -> Result<&[u8], FileError> {
        self.sections.get(name).copied().ok_or_else(|| self.unreadable(name, "it is missing"))
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Result<T, FileError> {
        postcard::from_bytes(self.bytes(name)?).map_err(|error| self.unreadable(name, error))
    }
}

fn split(bytes: &[u8]) -> Result<BTreeMap<&str, &[u8]>, String> {
    if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err("it is not a Mindseye checkpoint".into());
    }
    let Some((content, checksum)) = bytes.split_last_chunk().filter(|_| bytes.len() >= HEADER + 8) else {
        return Err(format!("it is truncated: it has only {} bytes", bytes.len()));
    };
    let number =
        |at: usize, size: usize| bytes[at..at + size].iter().rev().fold(0, |sum, byte| sum << 8 | u64::from(*byte));
    let (version, length) = (number(MAGIC.len(), 4), number(MAGIC.len() + 4, 8));
    if version > VERSION.into() {
        return Err(format!("it is of a newer format, version {version}; this release reads up to {VERSION}"));
    }
    if (bytes.len() as u64) < length {
        return Err(format!("it is truncated: it has {} of its {length} bytes", bytes.len()));
    }
    if xxh3_64(content) != u64::from_le_bytes(*checksum) {
        return Err("it is corrupt: its checksum does not match".into());
    }
    let (mut sections, mut rest) = (BTreeMap::new(), &content[HEADER..]);
    while !rest.is_empty() {
        let (name, section);
        ((name, section), rest) = postcard::take_from_bytes(rest).map_err(|error| format!("it is corrupt: {error}"))?;
        sections.insert(name, section);
    }
    Ok(sections)
}
