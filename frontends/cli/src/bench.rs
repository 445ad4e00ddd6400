//! `mindseye bench`

use crate::common::{DeviceArguments, Report, progress, say};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mindseye::Error;
use mindseye::output::Folder;
use mindseye::perception::Frame;
use mindseye_benches::{Case, Settings, Study, Workload};
use mindseye_types::check;
use serde_json::json;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// What to time [default: everything, at several sizes, within two minutes].
    #[arg(value_parser = workload(), ignore_case = true)]
    workload: Option<Workload>,
    /// Look at this frame file in place of the plaza.
    #[arg(long, value_name = "FILE", conflicts_with = "agents")]
    frame: Option<PathBuf>,
    /// The eyes, or agents, on the plaza [default: 1024], or the guards of `frame` [default: 2000].
    #[arg(long, value_name = "N")]
    agents: Option<usize>,
    /// The least time to spend on each case [default: 2, or 1 without a workload].
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    /// Also write the results to this folder: as text, JSON, CSV and a plot.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Lays out the plaza, and starts the playouts.
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Time nothing, and print the plaza as a frame file.
    #[arg(long, conflicts_with_all = ["workload", "frame", "json", "out"])]
    print_frame: bool,
    #[command(flatten)]
    device: DeviceArguments,
}

fn workload() -> impl TypedValueParser<Value = Workload> {
    let named =
        |name: String| Workload::ALL.iter().copied().find(|workload| workload.name().eq_ignore_ascii_case(&name));
    PossibleValuesParser::new(Workload::ALL.iter().map(|workload| workload.name()))
        .try_map(move |name| named(name).ok_or("unknown"))
}

pub fn run(arguments: Arguments) -> Result<Report, Error> {
    let seconds = arguments.seconds.unwrap_or(if arguments.workload.is_some() { 2.0 } else { 1.0 });
    check::between("--seconds", seconds, 0.0, 3600.0)?;
    if let Some(workload) = arguments.workload.filter(|workload| !workload.takes_a_frame()) {
        let problem = format_args!("does not apply to `{}`", workload.name());
        check::that(arguments.frame.is_none(), "--frame", problem)?;
        check::that(
            arguments.agents.is_none() || matches!(workload, Workload::Crowd | Workload::Frame),
            "--agents",
            problem,
        )?;
    }
    if arguments.print_frame {
        let agents = arguments.agents.unwrap_or(Workload::Vision.usual_batch());
        return Ok(Report { text: mindseye_benches::plaza(agents, arguments.seed)?, json: json!({}) });
    }
    let frame = arguments.frame.as_ref().map(Frame::load).transpose()?;
    let settings = Settings { frame, seed: arguments.seed, duration: Duration::from_secs_f64(seconds) };
    let folder = arguments.out.as_ref().map(|out| Folder::create(out, arguments.frame.as_slice())).transpose()?;
    let device = arguments.device.open()?;
    if cfg!(debug_assertions) {
        say("note: this is a debug build; build with --release for real figures");
    }

    let (mut study, bar) = (Study::new(&device, &settings, env!("MINDSEYE_COMMIT")), progress(1, "cases"));
    let starting = |case: Case, index: usize, count: usize| {
        bar.set_length(count as u64);
        bar.set_position(index as u64);
        bar.set_message(case.to_string());
    };
    if arguments.workload.is_none() && arguments.agents.is_none() && arguments.frame.is_none() {
        study.add_all(&device, &settings, starting);
    } else {
        let workloads = arguments.workload.as_ref().map_or(Workload::ALL, std::slice::from_ref);
        for (index, workload) in workloads.iter().enumerate() {
            let agents = arguments.agents.filter(|_| !matches!(workload, Workload::Sketch | Workload::Physics));
            let case = Case::new(*workload, agents, &settings);
            starting(case, index, workloads.len());
            study.add(case, &device, &settings)?;
        }
    }
    bar.finish_and_clear();
    folder.map_or(Ok(()), |folder| study.write(folder))?;
    if let Some(failure) = &study.failure {
        say(&study);
        return Err(Error::Failed(failure.clone()));
    }
    match (&arguments.out, arguments.workload) {
        (Some(out), _) => say(format_args!("wrote {}", out.display())),
        (None, None) => say("note: --out DIR also writes this as JSON, CSV and a plot"),
        (None, Some(_)) => {}
    }
    let mut json = json!(study);
    if let (Some(_), Some(all)) = (arguments.workload, json.as_object_mut()) {
        let run = all.remove("runs").and_then(|runs| runs[0].as_object().cloned());
        all.extend(run.into_iter().flatten());
    }
    Ok(Report { text: study.to_string(), json })
}
