//! `mindseye bench`

use crate::common::{DeviceArguments, Report, grouped, progress, say};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mindseye::Error;
use mindseye::perception::Frame;
use mindseye_benches::{FrameCosts, Settings, Workload};
use mindseye_types::check;
use serde_json::json;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// What to time [default: everything].
    #[arg(value_parser = workload(), ignore_case = true)]
    workload: Option<Workload>,
    /// Look at this frame file in place of the plaza.
    #[arg(long, value_name = "FILE", conflicts_with = "agents")]
    frame: Option<PathBuf>,
    /// The eyes, or agents, on the plaza [default: 1024], or the guards of `frame` [default: 2000].
    #[arg(long, value_name = "N")]
    agents: Option<usize>,
    /// The least time to spend on each workload.
    #[arg(long, value_name = "S", default_value_t = 2.0)]
    seconds: f64,
    /// Lays out the plaza, and starts the playouts.
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Time nothing, and print the plaza as a frame file.
    #[arg(long, conflicts_with_all = ["workload", "frame", "json"])]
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
    check::between("--seconds", arguments.seconds, 0.0, 3600.0)?;
    if let Some(workload) = arguments.workload.filter(|workload| !workload.takes_a_frame()) {
        let problem = format_args!("does not apply to `{}`", workload.name());
        check::that(arguments.frame.is_none(), "--frame", problem)?;
        check::that(
            arguments.agents.is_none() || matches!(workload, Workload::Crowd | Workload::Frame),
            "--agents",
            problem,
        )?;
    }
    let mut settings = Settings::default();
    settings.frame = arguments.frame.map(Frame::load).transpose()?;
    settings.agents = arguments.agents;
    (settings.seed, settings.duration) = (arguments.seed, Duration::from_secs_f64(arguments.seconds));
    if arguments.print_frame {
        return Ok(Report {
            text: mindseye_benches::plaza(settings.agents.unwrap_or(mindseye_benches::PLAZA_AGENTS), settings.seed)?,
            json: json!({}),
        });
    }
    let device = arguments.device.open()?;
    if cfg!(debug_assertions) {
        say("note: this is a debug build; build with --release for real figures");
    }

    let workloads = arguments.workload.as_ref().map_or(Workload::ALL, std::slice::from_ref);
    let bar = progress(workloads.len() as u64, "workloads");
    let (mut text, mut all) =
        (format!("{:<11} {:>11} {:<14} middle half of rounds\n", "workload", "median", ""), json!({}));
    for workload in workloads {
        bar.set_message(workload.name());
        let found = workload.measure(&device, &settings)?;
        bar.inc(1);
        let ([low, high], unit) = (found.quartiles.map(grouped), format!("{}/s", workload.unit()));
        text += &format!(
            "{:<11} {:>11} {unit:<14} {low} to {high} in {}\n",
            workload.name(),
            grouped(found.per_second),
            found.rounds
        );
        all[workload.name()] = json!({
            "workload": workload.name(),
            "per_second": found.per_second,
            "unit": workload.unit(),
            "quartiles": found.quartiles,
            "rounds": found.rounds,
            "per_round": found.per_round,
            "bytes_uploaded_per_round": found.bytes_per_round[0],
            "bytes_read_back_per_round": found.bytes_per_round[1],
        });
        if let Some(FrameCosts { budget, median, p99, blocking_p99, oldest_look, .. }) = found.frames {
            let names = ["budget_ms", "median_ms", "p99_ms", "blocking_p99_ms", "oldest_look_ms"];
            let times @ [budget, median, p99, blocking, oldest] =
                [budget, median, p99, blocking_p99, oldest_look].map(|time| 1e3 * time.as_secs_f64());
            names.into_iter().zip(times).for_each(|(name, time)| all[workload.name()][name] = time.into());
            text +=
                &format!("  of a budget of {budget} ms a frame: median {median:.2} ms, 99th percentile {p99:.2} ms\n");
            text += &format!(
                "  on the game's own thread: 99th percentile {blocking:.2} ms\n  oldest look: {oldest:.0} ms\n"
            );
        }
    }
    let mut json =
        arguments.workload.map_or_else(|| json!({"workloads": all}), |workload| all[workload.name()].clone());
    (json["backend"], json["device"]) = (device.backend().to_string().into(), device.to_string().into());
    json["threads"] = device.threads().into();
    Ok(Report { text, json })
}
