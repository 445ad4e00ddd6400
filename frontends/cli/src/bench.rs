//! `mindseye bench`

use crate::options::{DeviceArguments, ModelName, cells, size};
use crate::printing::{Printout, note, progress, say};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mindseye::perception::Frame;
use mindseye::{Device, Error, Invalid};
use mindseye_benches::{Case, Settings, Study, Workload};
use mindseye_reports::Folder;
use mindseye_types::check;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// What to time [default: all but `people` and `birds`, at several sizes, within two minutes].
    #[arg(value_parser = workload(), ignore_case = true)]
    workload: Option<Workload>,
    /// Look at this frame file in place of the plaza.
    #[arg(long, value_name = "FILE", conflicts_with = "agents")]
    frame: Option<PathBuf>,
    /// The eyes, or agents, on the plaza [default: 1024], or the guards of `frame` [default: 2000].
    #[arg(long, value_name = "N")]
    agents: Option<usize>,
    /// The playouts of `sketch` [default: 4096] and `physics` [default: 256], or of each start of `robot` [default: 4096].
    #[arg(long, value_name = "N", requires = "workload")]
    playouts: Option<usize>,
    /// The starts of `robot` [default: 1].
    #[arg(long, value_name = "N", requires = "workload")]
    starts: Option<usize>,
    /// The side of the saliency grid of `saliency` and `perception`, and of the plaza's views: 16, 32 or 64 [default: 64].
    #[arg(long, value_name = "N", value_parser = cells, requires = "workload")]
    cells: Option<u32>,
    /// The saliency model of `saliency` and `perception` [default: contrast].
    #[arg(long, value_enum, ignore_case = true, requires = "workload")]
    model: Option<ModelName>,
    /// The size of the pictures of `saliency`. There are then as many as make four million pixels, unless --agents says.
    #[arg(long, value_name = "WxH", value_parser = size, requires = "workload")]
    size: Option<[u32; 2]>,
    /// Leave the images of `vision` on the GPU, and only wait for them.
    #[arg(long, requires = "workload")]
    on_device: bool,
    /// Time `crowd` on the `crossing` demo, whose people also imagine.
    #[arg(long, requires = "workload")]
    whole_loop: bool,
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

impl Arguments {
    /// Refuses options that the workload would ignore.
    fn check_workload(&self) -> Result<(), Invalid> {
        let Some(workload) = self.workload else { return Ok(()) };
        let takes_agents = !workload.takes_playouts();
        let problem = format_args!("does not apply to `{}`", workload.name());
        check::that(self.frame.is_none() || workload.takes_a_frame(), "--frame", problem)?;
        check::that(self.cells.is_none() || workload.takes_cells(), "--cells", problem)?;
        check::that(self.model.is_none() || workload.takes_cells(), "--model", problem)?;
        check::that(self.size.is_none() || workload == Workload::Saliency, "--size", problem)?;
        check::that(!self.on_device || workload == Workload::Vision, "--on-device", problem)?;
        check::that(!self.whole_loop || workload == Workload::Crowd, "--whole-loop", problem)?;
        check::that(self.playouts.is_none() || workload.takes_playouts(), "--playouts", problem)?;
        check::that(self.starts.is_none() || workload == Workload::Robot, "--starts", problem)?;
        check::that(self.agents.is_none() || takes_agents, "--agents", problem)
    }
}

pub fn run(arguments: Arguments) -> Result<Printout, Error> {
    let seconds = arguments.seconds.unwrap_or(if arguments.workload.is_some() { 2.0 } else { 1.0 });
    check::between("--seconds", seconds, 0.0, 3600.0)?;
    arguments.check_workload()?;
    if arguments.print_frame {
        let agents = arguments.agents.unwrap_or(Workload::Vision.usual_batch());
        return Ok(Printout { text: mindseye_benches::plaza(agents, arguments.seed)?, json: json!({}) });
    }
    let frame = arguments.frame.as_ref().map(Frame::load).transpose()?;
    let settings = Settings { frame, seed: arguments.seed, duration: Duration::from_secs_f64(seconds) };
    let claim = |out| Folder::create(out, arguments.frame.as_slice())?.claim(&Study::FILES);
    let folder = arguments.out.as_ref().map(claim).transpose()?;
    let draws = matches!(arguments.workload, Some(Workload::People | Workload::Birds));
    let device = if draws { arguments.device.open_for_drawing()? } else { arguments.device.open()? };
    if cfg!(debug_assertions) {
        note("this is a debug build; build with --release for real figures");
    }

    let study = measure(&arguments, &device, &settings)?;
    if let Some(folder) = folder {
        study.write(folder)?;
    }
    if let Some(failure) = &study.failure {
        say(&study);
        return Err(Error::Failed(failure.clone()));
    }
    if let Some(out) = &arguments.out {
        say(format_args!("wrote {}", out.display()));
    } else if arguments.workload.is_none() {
        note("--out DIR also writes this as JSON, CSV and a plot");
    }
    let mut json = json!(study);
    if arguments.workload.is_some() {
        lift_only_run(&mut json);
    }
    Ok(Printout { text: study.to_string(), json })
}

fn measure(arguments: &Arguments, device: &Device, settings: &Settings) -> Result<Study, Error> {
    let mut study = Study::new(device, settings, env!("MINDSEYE_COMMIT"));
    let bar = progress(1, "cases");
    let announce = |case: Case, index: usize, count: usize| {
        bar.set_length(count as u64);
        bar.set_position(index as u64);
        bar.set_message(case.to_string());
    };
    if arguments.workload.is_none() && arguments.agents.is_none() && arguments.frame.is_none() {
        study.add_all(device, settings, announce);
        return Ok(study);
    }
    let workloads = arguments.workload.as_ref().map_or(Workload::SIMULATING, std::slice::from_ref);
    for (index, workload) in workloads.iter().enumerate() {
        let batch = if workload.takes_playouts() { arguments.playouts } else { arguments.agents };
        let pictures = arguments
            .size
            .map(|[width, height]| (1_u32 << 22).div_ceil(width.saturating_mul(height).max(4096)) as usize);
        let usual = Case::new(*workload, batch.or(pictures), settings);
        let case = Case {
            model: arguments.model.map(Into::into),
            size: arguments.size,
            on_device: arguments.on_device,
            whole_loop: arguments.whole_loop,
            starts: arguments.starts.or(usual.starts),
            ..usual
        };
        let case = arguments.cells.map_or(case, |cells| case.on_cells(cells));
        announce(case, index, workloads.len());
        study.add(case, device, settings)?;
    }
    Ok(study)
}

/// Puts the keys of a study's one run beside the study's own.
fn lift_only_run(json: &mut Value) {
    if let Value::Object(study) = json
        && let Some(runs) = study.remove("runs")
        && let Value::Object(run) = &runs[0]
    {
        study.extend(run.clone());
    }
}
