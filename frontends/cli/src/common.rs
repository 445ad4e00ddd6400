//! What the commands share: the device's options, progress, and printing.

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mindseye::perception::Model;
use mindseye::{Backend, Device, DeviceOptions, Error};
use std::io::{ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    /// A hardware GPU if there is one, or else the CPU.
    Auto,
    /// The compute shaders, on any adapter.
    Gpu,
    /// SIMD on threads.
    Cpu,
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
}

impl DeviceArguments {
    /// Opens the device, and says which it is.
    pub fn open(self) -> Result<Device, Error> {
        let mut options = DeviceOptions::default();
        (options.adapter, options.threads) = (self.adapter, self.threads);
        options.backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Gpu => Backend::Gpu,
            BackendName::Cpu => Backend::Cpu,
        };
        let device = Device::open(&options)?;
        say(format_args!("backend: {device}"));
        Ok(device)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ModelName {
    /// Colour, brightness and motion against their surroundings.
    Contrast,
    /// The AVA paper's formula.
    Ava,
}

impl From<ModelName> for Model {
    fn from(name: ModelName) -> Self {
        match name {
            ModelName::Contrast => Self::Contrast,
            ModelName::Ava => Self::Ava,
        }
    }
}

/// A command's result, for people and for programs.
pub struct Report {
    pub text: String,
    pub json: serde_json::Value,
}

impl Report {
    pub fn print(self, as_json: bool) -> Result<(), Error> {
        let text = if as_json { self.json.to_string() } else { self.text };
        match writeln!(std::io::stdout(), "{}", text.trim_end()) {
            // A reader that has seen enough, such as `head`, is no failure.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::Failed(format!("standard output: {error}")))
            }
            _ => Ok(()),
        }
    }
}

/// A line on standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub fn say(line: impl std::fmt::Display) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// A bar on standard error, shown only on a terminal.
pub fn progress(length: u64, unit: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(&format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left {{msg}}"));
    ProgressBar::new(length).with_style(style.expect("the template is valid")).with_finish(ProgressFinish::AndClear)
}

/// A whole number with commas between its thousands.
pub fn grouped(number: f64) -> String {
    indicatif::HumanCount(number.round() as u64).to_string()
}

/// A count with its noun, as in "1 eye" and "1,024 eyes".
pub fn counted(count: usize, noun: &str) -> String {
    let plural = noun.strip_suffix("ity").map_or(format!("{noun}s"), |stem| format!("{stem}ities"));
    format!("{} {}", grouped(count as f64), if count == 1 { noun } else { &plural })
}

/// What shells report for a program that Ctrl-C ended.
pub const INTERRUPTED_CODE: u8 = 130;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C, or a request to terminate, only sets a flag. A second one ends the process at once.
pub fn interruption() -> Result<(), Error> {
    let handler = || match INTERRUPTED.swap(true, Ordering::Relaxed) {
        true => std::process::exit(INTERRUPTED_CODE.into()),
        false => say("\nfinishing and closing all files; press Ctrl-C again to stop at once"),
    };
    ctrlc::set_handler(handler).map_err(|error| Error::Failed(format!("Ctrl-C cannot be caught: {error}")))
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}
