//! Turning a running simulation into a checkpoint's records, and back. A file of version 1 is converted to those same records.

mod experience;
mod files;
mod rebuilt_plan;
mod restoring;
mod saving;
mod version_1;

use crate::error::Error;
use crate::scenario::Scenario;
use crate::simulation::{Resumed, Simulation};
use mindseye_checkpoint::container::{self, Container};
use mindseye_checkpoint::version_2;
use mindseye_reports::{Folder, recording::Progress};
use mindseye_scenario::{Extensions, Source};
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::Invalid;
use mindseye_world::FileError;
use rayon::prelude::*;
use serde::Serialize;
use std::path::Path;

fn digest(value: &impl Serialize) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&postcard::to_stdvec(value).expect("the state is plain data"))
}

impl Simulation {
    /// Writes all that it takes to go on from this tick. The file is replaced whole, or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_with(path.as_ref(), None)
    }

    pub(crate) fn save_with(&self, path: &Path, recording: Option<&Progress>) -> Result<(), Error> {
        let (mut folder, name) = Folder::around(path, &self.scenario.files().collect::<Vec<_>>())?;
        folder.write(name, |file| {
            self.write_checkpoint(file, recording)?;
            // Otherwise a power cut could leave the new name on data that never reached the disk.
            file.get_ref().sync_all()
        })?;
        Ok(folder.commit()?)
    }

    pub(crate) fn write_checkpoint(
        &self,
        out: &mut impl std::io::Write,
        recording: Option<&Progress>,
    ) -> std::io::Result<()> {
        let mut sections = version_2::encode(&saving::origin(self), &saving::state(self), &mut saving::thinkers(self));
        sections.extend(recording.map(version_2::encode_recording));
        container::write(out, &sections)
    }

    /// A copy that goes on by itself, exactly as this one would.
    pub fn fork(&self) -> Result<Self, Error> {
        let mut fork = Self::spawn(self.scenario.clone(), &self.device, self.clock.seed)?;
        fork.restore(
            Path::new("the fork"),
            self.clock.tick,
            saving::state(self),
            Box::new(saving::thinkers(self).map(Ok)),
        )?;
        fork.first_agents = self.first_agents;
        Ok(fork)
    }

    /// Whether a file starts as a checkpoint does.
    pub fn is_checkpoint(path: impl AsRef<Path>) -> bool {
        container::starts_as_one(path.as_ref())
    }

    /// Goes on from a checkpoint, on any device. On the backend that wrote it, the run is bit for bit an unbroken one.
    pub fn resume(path: impl AsRef<Path>, device: &Device) -> Result<Self, Error> {
        Self::resume_with(path, device, &Extensions::new())
    }

    /// As [`resume`](Self::resume), for a scenario that names extensions of your own.
    pub fn resume_with(path: impl AsRef<Path>, device: &Device, extensions: &Extensions) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| FileError::new(path, error))?;
        Self::read_checkpoint(&bytes, path, device, extensions)
    }

    /// `path` names it in messages, and moved files are looked for from there.
    pub(crate) fn read_checkpoint(
        bytes: &[u8],
        path: &Path,
        device: &Device,
        extensions: &Extensions,
    ) -> Result<Self, Error> {
        let fault = |cause: String| FileError::new(path, cause);
        let file = Container::open(bytes).map_err(fault)?;
        let origin =
            if file.version == 1 { version_1::origin(&file) } else { version_2::origin(&file) }.map_err(fault)?;

        let found = files::find(path, &origin)?;
        let mut source = found.add_to(Source::new(&origin.source, Path::new(&origin.path), extensions));
        source.is_resumed = true;
        for name in &origin.without {
            source.without.insert(name.parse().map_err(|error: Invalid| fault(error.to_string()))?);
        }
        let scenario = Scenario::compile(&source, &origin.settings)?;
        files::check_unchanged(&scenario.description, &origin).map_err(fault)?;

        let mut simulation = Self::spawn(scenario, device, origin.seed)?;
        simulation.notices = found.notices;
        let fresh = simulation.bodies.things().clone();
        let (state, thinkers) = match file.version {
            1 => version_1::state(&file, &fresh).map_err(fault)?,
            _ => version_2::state(&file).map_err(fault)?,
        };
        simulation.restore(path, origin.ticks, state, thinkers)?;
        simulation.resumed =
            Some(Resumed { tick: origin.ticks, recording: version_2::recording(&file).map_err(fault)? });
        Ok(simulation)
    }

    /// A digest of the bodies, the minds and the pending requests. The seed is no part of it.
    pub fn state_hash(&self) -> u64 {
        let things = self.bodies.things();
        let thinkers = self.minds.thinkers.par_iter().with_min_len(256);
        let minds: Vec<u64> = self.device.install(|| thinkers.map(|it| digest(&saving::thinker(things, it))).collect());
        digest(&(self.clock.tick, saving::things(things), minds, saving::imaginers(self), saving::sight(self)))
    }
}
