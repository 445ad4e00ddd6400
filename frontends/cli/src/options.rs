//! The options that several commands share.

use crate::printing::{note, say};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mindseye::perception::{Model, Outputs, Request, SimdLimit};
use mindseye::{Backend, Device, DeviceOptions, Error, Faculty, Scenario, Simulation};
use mindseye_types::check;
use std::path::Path;

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    /// The first hardware GPU that works, or else the CPU.
    Auto,
    /// The compute shaders, on any adapter.
    Gpu,
    /// SIMD on threads.
    Cpu,
}

#[derive(Clone, Copy, ValueEnum)]
enum SimdName {
    /// The best that the processor has.
    Best,
    /// Nothing newer than AVX2.
    Avx2,
    /// Only what every processor of this kind has.
    Baseline,
}

#[derive(clap::Args)]
pub struct DeviceArguments {
    /// Where the heavy work runs.
    #[arg(long, value_enum, ignore_case = true, default_value = "auto")]
    backend: BackendName,
    /// A part of the adapter's name; `mindseye devices` lists them.
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Worker threads [default: one per core].
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The newest vector instructions that the CPU path may use.
    #[arg(long, value_enum, ignore_case = true, default_value = "best")]
    simd: SimdName,
}

impl DeviceArguments {
    pub fn options(&self) -> DeviceOptions {
        let mut options = DeviceOptions::default();
        options.adapter = self.adapter.clone();
        options.threads = self.threads;
        options.simd = match self.simd {
            SimdName::Best => SimdLimit::Best,
            SimdName::Avx2 => SimdLimit::Avx2,
            SimdName::Baseline => SimdLimit::Baseline,
        };
        options.on_notice = Some(|notice| note(notice));
        options.backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Gpu => Backend::Gpu,
            BackendName::Cpu => Backend::Cpu,
        };
        options
    }

    /// Opens the device, and says which it is.
    pub fn open(&self) -> Result<Device, Error> {
        let device = Device::open(&self.options())?;
        say(format_args!("backend: {device}"));
        Ok(device)
    }

    /// Drawing has no CPU path, so under `auto` it takes any adapter.
    pub fn open_for_drawing(&self) -> Result<Device, Error> {
        let problem = "is `cpu`, but drawing needs an adapter; a software one will do";
        check::that(!matches!(self.backend, BackendName::Cpu), "--backend", problem)?;
        Self { backend: BackendName::Gpu, adapter: self.adapter.clone(), ..*self }.open()
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ModelName {
    /// Colour, brightness and motion against their surroundings.
    Contrast,
    /// The AVA paper's formula.
    Ava,
    /// A small network, trained on where people looked.
    Learned,
}

impl From<ModelName> for Model {
    fn from(name: ModelName) -> Self {
        match name {
            ModelName::Contrast => Self::Contrast,
            ModelName::Ava => Self::Ava,
            ModelName::Learned => Self::Learned,
        }
    }
}

/// Parses `--cells`, so that a wrong one is refused before any work.
pub fn cells(text: &str) -> Result<u32, String> {
    let cells = text.parse().map_err(|_| "it must be 16, 32 or 64")?;
    Request::new(Outputs::NONE).cells(cells).validate().map_err(|error| error.to_string())?;
    Ok(cells)
}

// What it takes to start a simulation, but for the scenario.
#[derive(clap::Args)]
pub struct Start {
    /// Override a parameter that the scenario declares.
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// Take a faculty from every agent; may be repeated.
    #[arg(long, value_name = "FACULTY", value_parser = faculty(), ignore_case = true, value_delimiter = ',')]
    pub without: Vec<Faculty>,
    /// The same seed gives the same run.
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    #[command(flatten)]
    pub device: DeviceArguments,
}

impl Start {
    pub fn scenario(&self, path: &Path) -> Result<Scenario, Error> {
        self.scenario_among(path, mindseye_demos::sources())
    }

    /// `demos` has names and TOML.
    pub fn scenario_among<'a>(
        &self,
        path: &Path,
        demos: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Scenario, Error> {
        noted(Scenario::find(path, demos, &borrowed(&self.set))?).without(&self.without)
    }

    pub fn simulation(&self, path: &Path) -> Result<Simulation, Error> {
        let simulation = Simulation::new(self.scenario(path)?, &self.device.open()?, self.seed)?;
        crate::printing::note_what_meshes_leave_out(simulation.world());
        Ok(simulation)
    }
}

fn faculty() -> impl TypedValueParser<Value = Faculty> {
    PossibleValuesParser::new(Faculty::ALL.iter().map(|faculty| faculty.name())).try_map(|name| name.parse::<Faculty>())
}

/// Parses `NAME=VALUE`.
pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it must have the form NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}

fn borrowed(settings: &[(String, String)]) -> Vec<(&str, &str)> {
    settings.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect()
}

/// A file wins over a demo of the same name.
pub fn find_scenario(path: &Path, settings: &[(String, String)]) -> Result<Scenario, Error> {
    Scenario::find(path, mindseye_demos::sources(), &borrowed(settings)).map(noted)
}

fn noted(scenario: Scenario) -> Scenario {
    scenario.notices().iter().for_each(crate::printing::note);
    scenario
}

/// Parses a size in pixels.
pub fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text.split_once(['x', 'X', '×']).map(|(width, height)| [width, height].map(|side| side.trim().parse()));
    match sides {
        Some([Ok(width), Ok(height)]) => Ok([width, height]),
        _ => Err("expected a width and a height, such as 1280x720"),
    }
}
