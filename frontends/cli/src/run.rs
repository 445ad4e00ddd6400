//! `mindseye run`

use crate::common::{Report, counted, grouped, interruption, is_interrupted, progress, say};
use crate::start::Start;
use mindseye::output::{Film, Folder, Recording};
use mindseye::{Error, Simulation};
use mindseye_types::check;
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
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scenario", "set", "seed"])]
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
    /// Write an animated .png or .gif.
    #[arg(long, value_name = "FILE")]
    film: Option<PathBuf>,
    /// Save the state here: at the end, at intervals, and on Ctrl-C.
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Seconds of wall-clock time between checkpoints.
    #[arg(long, value_name = "S", default_value_t = 300.0, requires = "checkpoint")]
    checkpoint_every: f64,
}

pub fn run(arguments: Arguments) -> Result<Report, Error> {
    let Arguments { scenario, resume, course, start } = arguments;
    for (name, seconds) in [
        ("--seconds", course.seconds),
        ("--every", course.every),
        ("--checkpoint-every", Some(course.checkpoint_every)),
    ] {
        check::between(name, seconds.unwrap_or(0.0), 0.0, 1e9)?;
    }
    let simulation = match &resume {
        Some(file) => Simulation::resume(file, &start.device.open()?)?,
        None => start.simulation(&scenario.unwrap_or_default())?,
    };
    follow(simulation, course, resume.as_deref())
}

/// `resumed` is the checkpoint that it came from.
fn follow(mut simulation: Simulation, course: Course, resumed: Option<&Path>) -> Result<Report, Error> {
    let Course { ticks, seconds, out, every, pedpy, film, mut checkpoint, checkpoint_every } = course;
    simulation.notices().iter().for_each(|notice| say(format_args!("note: {notice}")));
    let (scenario, first) = (simulation.scenario(), simulation.ticks());
    let seconds = seconds.unwrap_or(scenario.seconds() - simulation.time());
    let ticks = ticks.unwrap_or((seconds * scenario.ticks_per_second()).round() as u64);
    let inputs: Vec<_> = scenario.files().chain(resumed).collect();
    let record = |out| {
        let recording = Recording::start(Folder::create(out, &inputs)?, &simulation, every.unwrap_or(0.0))?;
        if pedpy { recording.with_pedpy(&simulation) } else { Ok(recording) }
    };
    let mut recording = out.as_ref().map(record).transpose()?;
    let mut filming = film.as_ref().map(|path| Film::start(path, &simulation, ticks)).transpose()?;
    interruption()?;

    let (agents, bar) = (simulation.agents().count(), progress(ticks, "ticks"));
    let gigabytes = agents as f64 * ticks as f64 * ROW_BYTES / 1e9;
    if gigabytes > 1.0 && out.is_some() && every.is_none() {
        say(format_args!("note: trajectories.csv will take about {gigabytes:.0} GB; --every S writes fewer rows"));
    }
    let (mut writing, mut saved) = (Duration::ZERO, Instant::now());
    let result = bar.wrap_iter(0..ticks).take_while(|_| !is_interrupted()).try_for_each(|_| {
        simulation.tick()?;
        let start = Instant::now();
        recording.as_mut().map_or(Ok(()), |recording| recording.add(&simulation))?;
        filming.as_mut().map_or(Ok(()), |film| film.add(&simulation))?;
        if let Some(path) = checkpoint.as_ref().filter(|_| saved.elapsed().as_secs_f64() >= checkpoint_every) {
            simulation.save(path)?;
            saved = Instant::now();
        }
        writing += start.elapsed();
        Ok(())
    });
    bar.finish_and_clear();
    let is_device_lost = matches!(result, Err(Error::Device(_)));
    checkpoint =
        checkpoint.or(out.as_ref().filter(|_| is_interrupted() || is_device_lost).map(|out| out.join(INTERRUPTED)));
    // Any other failure leaves a tick half done, or a file with a gap.
    let (is_state_whole, are_files_whole) =
        (matches!(result, Ok(()) | Err(Error::Device(_) | Error::Write { .. })), result.is_ok() || is_device_lost);
    // Each file is finished even if another cannot be.
    let saving = checkpoint.as_ref().filter(|_| is_state_whole).map(|path| (path, simulation.save(path)));
    let files = [
        recording.filter(|_| are_files_whole).map(|recording| recording.finish(&simulation)),
        filming.filter(|_| are_files_whole).map(Film::finish),
    ];
    match saving.as_ref().filter(|_| result.is_err()) {
        Some((path, Ok(()))) => {
            let (tick, backend) = (simulation.ticks(), if is_device_lost { " --backend cpu" } else { "" });
            say(format_args!(
                "note: tick {tick} is saved; go on with `mindseye run --resume {}{backend}`",
                path.display()
            ));
        }
        Some((_, Err(error))) if is_device_lost => say(format_args!("error: {error}")),
        _ => {}
    }
    [Some(result), saving.map(|(_, result)| result)].into_iter().chain(files).flatten().collect::<Result<(), _>>()?;

    let written: Vec<String> =
        [out, film, checkpoint].iter().flatten().map(|path| path.display().to_string()).collect();
    let mut report = report(&simulation, agents, simulation.ticks() - first, (!written.is_empty()).then_some(writing));
    report.text.extend(is_interrupted().then_some("\ninterrupted"));
    report.text.extend((!written.is_empty()).then(|| format!("\nwrote {}", written.join(", "))));
    Ok(report)
}

/// `ticks` are those of this process; a resumed simulation has had more.
fn report(simulation: &Simulation, agents: usize, ticks: u64, writing: Option<Duration>) -> Report {
    let stages = simulation.stage_times().chain(writing.map(|writing| ("record", writing)));
    let stages: Vec<(&str, f64)> = stages.map(|(name, time)| (name, time.as_secs_f64())).collect();
    let (total, mut json) = (stages.iter().map(|(_, time)| time).sum::<f64>(), simulation.summary());
    let mut lines = vec![format!(
        "{}, {}: {:.1} simulated s in {total:.2} s",
        counted(agents, "agent"),
        counted(ticks as usize, "tick"),
        ticks as f64 / simulation.scenario().ticks_per_second()
    )];
    let counts = simulation.event_counts().chain(simulation.tallies().filter(|(_, count)| *count > 0));
    lines.extend(counts.map(|(name, count)| format!("  {name:<20} {:>12}", grouped(count as f64))));
    lines.push("time per stage".into());
    lines.extend(stages.iter().map(|(name, time)| {
        format!(
            "  {name:<20} {:>9.3} ms/tick {:>4.0}%",
            1e3 * time / ticks.max(1) as f64,
            100.0 * time / total.max(1e-12)
        )
    }));
    lines.push(format!("state hash {}", json["state_hash"].as_str().unwrap_or_default()));

    writing.into_iter().for_each(|time| json["stage_seconds"]["record"] = time.as_secs_f64().into());
    Report { text: lines.join("\n"), json }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mindseye::{Backend, Device, Scenario};
    use mindseye_shaders::DeviceExt;

    #[test]
    fn a_lost_device_leaves_the_files_and_a_checkpoint_that_resumes_on_the_cpu() {
        let (folder, gpu) = (tempfile::tempdir().unwrap(), Device::new(Backend::Gpu).unwrap());
        let scenario = Scenario::find("plaza", mindseye_demos::sources(), &[("agents", "12")]).unwrap();
        let (simulation, path) = (Simulation::new(scenario, &gpu, 1).unwrap(), |name| folder.path().join(name));
        gpu.lose();
        let course = Course {
            checkpoint: Some(path("saved")),
            checkpoint_every: 300.0,
            out: Some(path("out")),
            ..Course::default()
        };
        assert!(matches!(follow(simulation, course, None), Err(Error::Device(_))) && path("out/report.html").is_file());
        let mut resumed = Simulation::resume(path("saved"), &Device::new(Backend::Cpu).unwrap()).unwrap();
        resumed.tick().unwrap();
        assert_eq!(resumed.ticks(), 2);
    }
}
