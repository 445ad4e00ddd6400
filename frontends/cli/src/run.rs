//! `mindseye run`

use crate::film::FilmArguments;
use crate::interruption::{self, is_interrupted};
use crate::options::Start;
use crate::printing::{Printout, counted, note, progress, say};
use indicatif::HumanCount;
use mindseye::output::{Film, Folder, Recording};
use mindseye::{Error, Simulation};
use mindseye_types::check;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Where Ctrl-C saves to, within `--out`, if no other place was given.
const INTERRUPTED: &str = "interrupted.checkpoint";

/// The usual length of a row of trajectories.csv.
const ROW_BYTES: f64 = 60.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML file, or the name of a demo.
    #[arg(required_unless_present = "resume")]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    course: Course,
    /// Go on from a checkpoint, which has the scenario, its parameters and the seed.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scenario", "set", "without", "seed"])]
    resume: Option<PathBuf>,
    #[command(flatten)]
    start: Start,
}

/// How long to run, and what to write.
#[derive(clap::Args, Default)]
struct Course {
    /// Run this many ticks, in place of the scenario's duration.
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    ticks: Option<u64>,
    /// Run this many simulated seconds.
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    /// Write report.html, trajectories.csv, events.csv and overview.png to this folder.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Simulated seconds between an agent's rows in trajectories.csv [default: each tick].
    #[arg(long, value_name = "S", requires = "out")]
    every: Option<f64>,
    /// Also write pedpy.txt: the trajectories in plan coordinates, as PedPy loads them.
    #[arg(long, requires = "out")]
    pedpy: bool,
    #[command(flatten)]
    film: FilmArguments,
    /// Save the state here: at the end, at intervals, and on Ctrl-C.
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Seconds of wall-clock time between checkpoints.
    #[arg(long, value_name = "S", default_value_t = 300.0, requires = "checkpoint")]
    checkpoint_every: f64,
}

pub fn run(Arguments { scenario, course, resume, start }: Arguments) -> Result<Printout, Error> {
    check::between("--seconds", course.seconds.unwrap_or(0.0), 0.0, 1e9)?;
    check::between("--every", course.every.unwrap_or(0.0), 0.0, 1e9)?;
    check::between("--checkpoint-every", course.checkpoint_every, 0.0, 1e9)?;
    let simulation = match &resume {
        Some(file) => Simulation::resume(file, &start.device.open()?)?,
        None => start.simulation(&scenario.unwrap_or_default())?,
    };
    follow(simulation, &course, resume.as_deref())
}

/// `resumed` is the checkpoint that it came from.
fn follow(mut simulation: Simulation, course: &Course, resumed: Option<&Path>) -> Result<Printout, Error> {
    simulation.notices().iter().for_each(note);
    let first_tick = simulation.ticks();
    let agents = simulation.agent_count();
    let ticks = course.ticks_for(&simulation);
    let mut files = Files::start(course, &simulation, ticks, resumed)?;
    interruption::catch()?;
    let gigabytes = agents as f64 * ticks as f64 * ROW_BYTES / 1e9;
    if gigabytes > 1.0 && course.out.is_some() && course.every.is_none() {
        note(format_args!("trajectories.csv will take about {gigabytes:.0} GB; --every S writes fewer rows"));
    }

    let outcome = advance(&mut simulation, &mut files, ticks);
    let writing = files.time_spent;
    let written = files.finish(&simulation, first_tick + ticks, outcome)?;

    let writing = (!written.is_empty()).then_some(writing);
    let mut printout = summarise(&simulation, agents, simulation.ticks() - first_tick, writing);
    if is_interrupted() {
        printout.text += "\ninterrupted";
    }
    if !written.is_empty() {
        let names: Vec<String> = written.iter().map(|path| path.display().to_string()).collect();
        printout.text += &format!("\nwrote {}", names.join(", "));
    }
    Ok(printout)
}

fn advance(simulation: &mut Simulation, files: &mut Files<'_>, ticks: u64) -> Result<(), Error> {
    for _ in progress(ticks, "ticks").wrap_iter(0..ticks) {
        if is_interrupted() {
            break;
        }
        simulation.tick()?;
        files.add(simulation)?;
    }
    Ok(())
}

impl Course {
    fn ticks_for(&self, simulation: &Simulation) -> u64 {
        let scenario = simulation.scenario();
        let seconds = self.seconds.unwrap_or(scenario.seconds() - simulation.time());
        self.ticks.unwrap_or((seconds * scenario.ticks_per_second()).round() as u64)
    }
}

/// All that is written as the run goes on.
struct Files<'a> {
    course: &'a Course,
    recording: Option<Recording>,
    film: Option<Film>,
    /// Keeps other runs from the checkpoint's name.
    _claim: Option<mindseye_reports::Folder>,
    last_saved: Instant,
    time_spent: Duration,
}

impl<'a> Files<'a> {
    fn start(course: &'a Course, simulation: &Simulation, ticks: u64, resumed: Option<&Path>) -> Result<Self, Error> {
        let scenario_files: Vec<&Path> = simulation.scenario().files().collect();
        let claim = |checkpoint| {
            let (folder, name) = mindseye_reports::Folder::around(checkpoint, &scenario_files)?;
            folder.claim(&[name])
        };
        let _claim = course.checkpoint.as_deref().map(claim).transpose()?;
        let mut recording = None;
        if let Some(out) = &course.out {
            let inputs: Vec<&Path> = scenario_files.iter().copied().chain(resumed).collect();
            let mut plain = Recording::start(Folder::create(out, &inputs)?, simulation, course.every.unwrap_or(0.0))?;
            plain.take_notices().iter().for_each(note);
            recording = Some(if course.pedpy { plain.with_pedpy(simulation)? } else { plain });
        }
        if let Some(film) = course.film.path.as_ref().filter(|film| resumed.is_some() && film.exists()) {
            note(format_args!("{} will be replaced by a film that starts at the checkpoint", film.display()));
        }
        let film = course.film.start(simulation, ticks)?;
        Ok(Self { course, recording, film, _claim, last_saved: Instant::now(), time_spent: Duration::ZERO })
    }

    fn save(&mut self, simulation: &Simulation, path: &Path) -> Result<(), Error> {
        match &mut self.recording {
            Some(recording) => recording.save(simulation, path),
            None => simulation.save(path),
        }
    }

    /// Adds the tick that has just run.
    fn add(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let start = Instant::now();
        if let Some(recording) = &mut self.recording {
            recording.add(simulation)?;
        }
        if let Some(film) = &mut self.film {
            film.add(simulation)?;
        }
        if let Some(path) = &self.course.checkpoint
            && self.last_saved.elapsed().as_secs_f64() >= self.course.checkpoint_every
        {
            self.save(simulation, path)?;
            self.last_saved = Instant::now();
        }
        self.time_spent += start.elapsed();
        Ok(())
    }

    /// Keeps whatever is sound after the `outcome` of a run that was to reach `last_tick`. Gives the paths written, or else the
    /// first failure.
    fn finish(
        mut self,
        simulation: &Simulation,
        last_tick: u64,
        outcome: Result<(), Error>,
    ) -> Result<Vec<PathBuf>, Error> {
        let course = self.course;
        let is_device_lost = matches!(outcome, Err(Error::Device(_)));
        // A failed write leaves a file with a gap, and any other failure but the device's leaves a tick half done.
        let are_files_whole = outcome.is_ok() || is_device_lost;
        let is_state_whole = are_files_whole || matches!(outcome, Err(Error::Write { .. }));
        if !are_files_whole {
            self.recording = None;
            self.film = None;
        }
        let checkpoint = || {
            let spare = course.out.as_ref().filter(|_| is_interrupted() || is_device_lost);
            course.checkpoint.clone().or(spare.map(|out| out.join(INTERRUPTED))).filter(|_| is_state_whole)
        };

        // The state comes first, and each file is finished even if another cannot be.
        let mut saved = checkpoint().map(|path| self.save(simulation, &path));
        let drawn = self.draw_maps(simulation);
        // A signal may have come during the maps.
        saved = saved.or_else(|| checkpoint().map(|path| self.save(simulation, &path)));
        match checkpoint().zip(saved.as_ref()) {
            Some((path, Ok(()))) if outcome.is_err() || is_interrupted() => {
                let out = course.out.as_ref().filter(|_| are_files_whole);
                say_how_to_resume(simulation, &path, out, last_tick, is_device_lost);
            }
            Some((_, Err(error))) if is_device_lost => say(format_args!("error: {error}")),
            _ => {}
        }
        let written = [course.out.clone(), course.film.path.clone(), checkpoint().filter(|_| saved.is_some())];
        let recorded = drawn.and_then(|()| self.recording.map_or(Ok(()), |recording| recording.finish(simulation)));
        let filmed = self.film.map_or(Ok(()), Film::finish);
        outcome.and(saved.transpose()).and(recorded).and(filmed)?;
        Ok(written.into_iter().flatten().collect())
    }

    fn draw_maps(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let Some(recording) = &mut self.recording else { return Ok(()) };
        let bar = progress(simulation.targets().len() as u64, "maps");
        recording.draw_maps(simulation, move |done| {
            bar.set_position(done as u64);
            if is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        recording.take_notices().iter().for_each(note);
        Ok(())
    }
}

fn say_how_to_resume(
    simulation: &Simulation,
    checkpoint: &Path,
    out: Option<&PathBuf>,
    last_tick: u64,
    is_device_lost: bool,
) {
    let backend = if is_device_lost { " --backend cpu" } else { "" };
    let out = out.map(|out| format!(" --out {}", as_one_word(out))).unwrap_or_default();
    let ticks = last_tick - simulation.ticks();
    let command = format!("mindseye run --resume {}{backend}{out} --ticks {ticks}", as_one_word(checkpoint));
    note(format_args!("tick {} is saved; go on with `{command}`", simulation.ticks()));
}

/// For a command that the user will paste into a shell.
fn as_one_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), Into::into)
}

/// `ticks` are those of this process; a resumed simulation has had more. `writing` is the time spent on files, if any.
fn summarise(simulation: &Simulation, agents: usize, ticks: u64, writing: Option<Duration>) -> Printout {
    let mut json = serde_json::json!(simulation.summary());
    let mut stages: Vec<(&str, f64)> =
        simulation.stage_times().map(|(name, time)| (name, time.as_secs_f64())).collect();
    if let Some(writing) = writing {
        stages.push(("record", writing.as_secs_f64()));
        json["stage_seconds"]["record"] = writing.as_secs_f64().into();
    }
    let total: f64 = stages.iter().map(|(_, seconds)| seconds).sum();
    let simulated = ticks as f64 / simulation.scenario().ticks_per_second();

    let extent = format!("{}, {}", counted(agents, "agent"), counted(ticks as usize, "tick"));
    let mut lines = vec![format!("{extent}: {simulated:.1} simulated s in {total:.2} s")];
    for (name, count) in simulation.event_counts().chain(simulation.tallies().filter(|(_, count)| *count > 0)) {
        lines.push(format!("  {name:<20} {:>12}", HumanCount(count).to_string()));
    }
    lines.push("time per stage".into());
    for (name, seconds) in stages {
        let per_tick = 1e3 * seconds / ticks.max(1) as f64;
        let percent = 100.0 * seconds / total.max(1e-12);
        lines.push(format!("  {name:<20} {per_tick:>9.3} ms/tick {percent:>4.0}%"));
    }
    lines.push(format!("state hash {}", json["state_hash"].as_str().unwrap_or_default()));
    Printout { text: lines.join("\n"), json }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mindseye::{Backend, Device};
    use mindseye_shaders::DeviceExt;

    #[test]
    fn a_lost_device_leaves_the_files_and_a_checkpoint_that_resumes_on_the_cpu() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        let gpu = Device::new(Backend::Gpu).unwrap();
        let scenario = crate::options::find_scenario("plaza".as_ref(), &[("agents".into(), "12".into())]).unwrap();
        let simulation = Simulation::new(scenario, &gpu, 1).unwrap();
        gpu.lose();
        let course = Course {
            checkpoint: Some(path("saved")),
            checkpoint_every: 300.0,
            out: Some(path("out")),
            ..Course::default()
        };
        assert!(matches!(follow(simulation, &course, None), Err(Error::Device(_))));
        assert!(path("out/report.html").is_file());

        let mut resumed = Simulation::resume(path("saved"), &Device::new(Backend::Cpu).unwrap()).unwrap();
        resumed.tick().unwrap();
        assert_eq!(resumed.ticks(), 2);
    }
}
