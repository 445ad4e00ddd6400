//! A scenario as users hold it.

use crate::error::Error;
use mindseye_scenario::{Description, Extensions, Faculty, Parameter, Source};
use mindseye_types::check;
use mindseye_world::{FileError, text};
use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

/// A checked scenario, with its parameters set. It never changes, and clones share it.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) description: Arc<Description>,
}

impl Scenario {
    /// The most things that a scenario may spawn.
    pub const MOST_THINGS: usize = mindseye_scenario::MAX_THINGS;

    /// Reads a scenario file. `settings` are names and values for the parameters that it declares.
    pub fn load(path: impl AsRef<Path>, settings: &[(&str, &str)]) -> Result<Self, Error> {
        Self::parse(&text::read(path.as_ref())?, path, settings)
    }

    /// Reads a scenario file or, where there is no such file, the one of `built_in` that has this name in any letter case.
    /// Those are pairs of a name and its TOML, such as the demos.
    pub fn find<'a>(
        path: impl AsRef<Path>,
        built_in: impl IntoIterator<Item = (&'a str, &'a str)>,
        settings: &[(&str, &str)],
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let wanted = path.to_string_lossy();
        let built_in: Vec<_> = built_in.into_iter().collect();
        match built_in.iter().find(|(name, _)| name.eq_ignore_ascii_case(&wanted)) {
            Some((name, toml)) if !path.is_file() => Self::parse(toml, name, settings),
            None if !path.exists() && path.extension().is_none() => {
                let known = check::suggestion(&wanted, built_in.iter().map(|(name, _)| *name));
                Err(FileError::new(path, format_args!("there is no such file, and no such demo; {known}")).into())
            }
            _ => Self::load(path, settings),
        }
    }

    /// Reads a scenario from text. `path` names it in errors, and mesh files are relative to it.
    pub fn parse(toml: &str, path: impl AsRef<Path>, settings: &[(&str, &str)]) -> Result<Self, Error> {
        Self::parse_with(toml, path, settings, &Extensions::new())
    }

    /// As [`parse`](Self::parse), for a scenario that names senses, actions or relevance rules of your own.
    pub fn parse_with(
        toml: &str,
        path: impl AsRef<Path>,
        settings: &[(&str, &str)],
        extensions: &Extensions,
    ) -> Result<Self, Error> {
        Self::compile(&Source::new(toml, path.as_ref(), extensions), settings)
    }

    pub(crate) fn compile(source: &Source, settings: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Self, Error> {
        mindseye_shaders::process::claim()?;
        let settings: Vec<(&str, &str)> =
            settings.iter().map(|(name, value)| (name.as_ref(), value.as_ref())).collect();
        Ok(Self { description: Description::new(source, &settings)?.into() })
    }

    /// The same scenario with further settings, which win over its own.
    pub fn with_settings(&self, settings: &[(String, String)]) -> Result<Self, Error> {
        let mut all = self.description.settings();
        all.retain(|(name, _)| !settings.iter().any(|(other, _)| check::same(other, name)));
        all.extend_from_slice(settings);
        Self::compile(&self.description.source, &all)
    }

    /// The same scenario, with these faculties taken from every agent too.
    pub fn without(&self, faculties: &[Faculty]) -> Result<Self, Error> {
        if faculties.iter().all(|faculty| self.description.lacks(*faculty)) {
            return Ok(self.clone());
        }
        let mut source = self.description.source.clone();
        source.without.extend(faculties);
        Self::compile(&source, &self.description.settings())
    }

    /// The faculties that have been taken from its agents.
    pub fn lacking(&self) -> impl Iterator<Item = Faculty> {
        self.description.source.without.iter().copied()
    }

    /// Its file's name without the extension.
    pub fn name(&self) -> Cow<'_, str> {
        self.description.source.path.file_stem().unwrap_or_default().to_string_lossy()
    }

    /// Its own file, and those that it names.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let named = self.description.files.iter().map(|file| file.path.as_path());
        std::iter::once(self.description.source.path.as_path()).chain(named)
    }

    /// What the user should know of those files, such as the columns of a table that are not used.
    pub fn notices(&self) -> &[String] {
        &self.description.notices
    }

    /// What its author says of it.
    pub fn description(&self) -> &str {
        &self.description.summary
    }

    /// The parameters that it declares.
    pub fn parameters(&self) -> &[Parameter] {
        &self.description.parameters
    }

    /// The number of things that it spawns, spare ones included.
    pub fn things(&self) -> usize {
        self.description.things()
    }

    /// How long it says it runs.
    pub fn seconds(&self) -> f64 {
        self.description.seconds
    }

    /// The point of its floor plan, in metres, that is the world's origin. The plan's (x, y) is the world's (x, −z) from there.
    pub fn plan_origin(&self) -> [f64; 2] {
        self.description.transform.origin.into()
    }

    /// Ticks in a simulated second.
    pub fn ticks_per_second(&self) -> f64 {
        self.description.rate.ticks_per_second
    }
}
