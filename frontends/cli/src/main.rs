//! The `mindseye` command.

mod bench;
mod catalogue;
mod check;
mod explain;
mod film;
mod guidelines;
mod interruption;
mod options;
mod perceive;
mod printing;
mod run;
mod saliency;
mod score;
mod selftest;
mod sweep;
mod view;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// Workers free what other workers made, which costs glibc's allocator a third of a tick of `crossing` on 16 cores.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Crowds whose agents have their own eyes, attention, memory and imagination.
#[derive(Parser)]
#[command(name = "mindseye", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output.
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scenario file, or a demo by its name.
    Run(run::Arguments),
    /// Watch a scenario in a window, and look into any agent's mind.
    View(view::Arguments),
    /// Run a scenario over seeds and parameter values, and plot the means.
    Sweep(sweep::Arguments),
    /// Hold walkers to RiMEA's and IMO's guidelines, and to experiments with people.
    Guidelines(guidelines::Arguments),
    /// Run a scenario up to a tick, and print what one agent has on its mind.
    Explain(explain::Arguments),
    /// Render every eye of a frame file, with saliency and sightings.
    Perceive(perceive::Arguments),
    /// Find what stands out in pictures, or in the frames of a film.
    Saliency(saliency::Arguments),
    /// Score any model's saliency maps against human fixations.
    Score(score::Arguments),
    /// Time one workload, or all of them.
    Bench(bench::Arguments),
    /// Check every GPU kernel on an adapter against the CPU path.
    Selftest(selftest::Arguments),
    /// Read a scenario, frame file, mesh or checkpoint, and say what is wrong with it, if anything is.
    Check(check::Arguments),
    /// Print the JSON Schema that gives editors completion.
    Schema {
        /// `scenario` or `frame`.
        name: String,
    },
    /// List the demos, or print one as a scenario file.
    Demos {
        /// The demo to print.
        name: Option<String>,
    },
    /// List the graphics adapters, and say which backend `auto` takes.
    Devices,
    /// Print the licences of the libraries and fonts that are built in.
    #[command(alias = "licences")]
    Licenses,
}

/// Mesa's layer for picking a display's GPU prints errors where there is no desktop. Adapters are picked here anyway.
#[expect(unsafe_code, reason = "the layer can only be turned off through the environment")]
fn silence_mesa_without_a_desktop() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: `main` calls this first, so no other thread exists that could read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn main() -> ExitCode {
    silence_mesa_without_a_desktop();
    let Arguments { command, json } = Arguments::parse();
    let printout = match command {
        Command::Run(arguments) => run::run(arguments),
        Command::View(arguments) => view::run(arguments),
        Command::Sweep(arguments) => sweep::run(arguments),
        Command::Guidelines(arguments) => guidelines::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Perceive(arguments) => perceive::run(arguments),
        Command::Saliency(arguments) => saliency::run(arguments),
        Command::Score(arguments) => score::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Selftest(arguments) => selftest::run(arguments, json),
        Command::Check(arguments) => check::run(arguments),
        Command::Schema { name } => check::schema(&name),
        Command::Demos { name: Some(name) } => catalogue::demo(&name),
        Command::Demos { name: None } => catalogue::demos(),
        Command::Devices => catalogue::devices(),
        Command::Licenses => Ok(catalogue::licenses()),
    };
    match printout.and_then(|printout| printout.print(json)) {
        Ok(()) if interruption::is_interrupted() => ExitCode::from(interruption::EXIT_CODE),
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            printing::say(format_args!("error: {error}"));
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
    }
}
