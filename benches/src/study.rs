//! Many cases on one machine, with all that a reader needs to know of that machine.

use crate::{Case, Measurement, Settings, Workload};
use mindseye::{Device, Error};
use mindseye_reports::Folder;
use serde::Serialize;
use std::io::Write;
use std::time::{Duration, Instant};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

/// A full study starts no case that it expects to end later than this. That leaves room for a poor guess within two minutes.
const DEADLINE: Duration = Duration::from_secs(100);
/// The rounds of a case that is too slow for more: one to warm up, three timed, and one to count.
const FEWEST_ROUNDS: f64 = 5.0;

/// One case, and what came of it.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    /// What was asked for.
    #[serde(flatten)]
    pub case: Case,
    /// What [`Measurement::per_second`] counts.
    pub unit: &'static str,
    /// Absent if it was left out or failed.
    #[serde(flatten)]
    pub measurement: Option<Measurement>,
    /// Why it has no measurement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
}

/// Figures, and where they come from.
#[derive(Clone, Debug, Serialize)]
#[expect(missing_docs, reason = "the fields are the keys that docs/command-line.md describes")]
pub struct Study {
    pub version: &'static str,
    pub commit: String,
    pub build: &'static str,
    pub system: String,
    pub processor: String,
    pub memory_bytes: u64,
    pub backend: String,
    pub device: String,
    pub driver: Option<String>,
    pub threads: usize,
    pub seed: u64,
    pub least_seconds: f64,
    pub runs: Vec<Run>,
    /// The first fault of a case in a full study.
    #[serde(skip)]
    pub failure: Option<String>,
}

/// Each workload's smallest size first, to learn what the next will cost; then the usual sizes; then the rest.
fn all_cases(settings: &Settings) -> Vec<Case> {
    use Workload::{Crowd, Frame, Perception, Physics, Saliency, Sketch, Vision};
    let sized = |workloads: &'static [Workload], batch| workloads.iter().map(move |it| Case::new(*it, batch, settings));
    let viewed = |side| sized(&[Vision, Perception], None).map(move |case| Case { view: Some(side), ..case });
    (sized(&[Vision, Saliency, Perception, Sketch, Physics, Crowd], Some(64)).chain(sized(&[Frame], None)))
        .chain(sized(&[Vision, Saliency, Perception, Sketch, Physics, Crowd], None))
        .chain(viewed(32))
        .chain(viewed(128))
        .chain(sized(&[Crowd], Some(10_000)))
        .chain(sized(&[Vision, Saliency, Perception], Some(8192)))
        .chain(sized(&[Sketch], Some(32_768)))
        .chain(sized(&[Crowd], Some(100_000)))
        .collect()
}

impl Study {
    /// One without runs.
    pub fn new(device: &Device, settings: &Settings, commit: &str) -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let (machine, unknown) = (System::new_with_specifics(wanted).ok(), "unknown");
        let cores = machine.as_ref().map_or(&[][..], System::cpus);
        Self {
            version: env!("CARGO_PKG_VERSION"),
            commit: commit.into(),
            build: if cfg!(debug_assertions) { "debug" } else { "release" },
            system: format!("{}, {}", System::long_os_version().as_deref().unwrap_or(unknown), std::env::consts::ARCH),
            processor: cores.first().map_or(unknown.into(), |cpu| format!("{} × {}", cores.len(), cpu.brand().trim())),
            memory_bytes: machine.as_ref().map_or(0, System::total_memory),
            backend: device.backend().to_string(),
            device: device.to_string(),
            driver: device.adapter().map(|adapter| adapter.driver.clone()),
            threads: device.threads(),
            seed: settings.seed,
            least_seconds: settings.duration.as_secs_f64(),
            runs: Vec::new(),
            failure: None,
        }
    }

    /// Times one case.
    pub fn add(&mut self, case: Case, device: &Device, settings: &Settings) -> Result<(), Error> {
        self.push(case, Ok(case.measure(device, settings)?));
        Ok(())
    }

    fn push(&mut self, case: Case, result: Result<Measurement, String>) {
        let (missing, measurement) = (result.as_ref().err().cloned(), result.ok());
        let place = self.runs.partition_point(|run| run.case < case);
        self.runs.insert(place, Run { case, unit: case.workload.unit(), measurement, missing });
    }

    /// Times every workload at several sizes, as far as two minutes allow. A case that fails does not lose the others.
    /// `starting` is told each case, its place, and their number.
    pub fn add_all(&mut self, device: &Device, settings: &Settings, mut starting: impl FnMut(Case, usize, usize)) {
        let (start, cases) = (Instant::now(), all_cases(settings));
        for (index, case) in cases.iter().copied().enumerate() {
            starting(case, index, cases.len());
            let (seconds, left) = (self.expected_seconds(case), DEADLINE.saturating_sub(start.elapsed()));
            if seconds.max(self.least_seconds) > left.as_secs_f64() {
                self.push(
                    case,
                    Err(format!("left out: it would take about {:.0} s", seconds.max(self.least_seconds).ceil())),
                );
            } else if let Err(error) = self.add(case, device, settings) {
                self.failure.get_or_insert_with(|| format!("{}: {error}", case.workload.name()));
                self.push(case, Err(format!("failed: {error}")));
            }
        }
    }

    /// From the largest case of its workload so far. Saliency costs the same for any view, so small views count as usual ones.
    fn expected_seconds(&self, case: Case) -> f64 {
        let work = |case: Case| case.batch * case.view.map_or(1, |side| side.max(64).pow(2) as usize);
        let known = self
            .runs
            .iter()
            .filter(|run| run.case.workload == case.workload && run.case.view.is_none_or(|side| side == 64));
        let largest =
            known.filter_map(|run| Some((work(run.case), run.measurement.as_ref()?))).max_by_key(|(work, _)| *work);
        // An eye sees more in a larger crowd, and setting that up takes time too.
        let margin = 1.3;
        largest.map_or(0.0, |(known, it)| {
            margin * FEWEST_ROUNDS * it.per_round / it.per_second * work(case) as f64 / known as f64
        })
    }

    /// Writes `bench.txt`, `bench.json`, `bench.csv` and `bench.svg`.
    pub fn write(&self, mut folder: Folder) -> Result<(), Error> {
        folder.write("bench.txt", |file| file.write_all(self.to_string().as_bytes()))?;
        folder.write("bench.json", |file| Ok(serde_json::to_writer_pretty(file, self)?))?;
        folder.write("bench.csv", |file| Ok(self.write_csv(file)?))?;
        let plot = crate::plot::draw(self).map_err(|error| Error::Failed(format!("the plot failed: {error}")))?;
        folder.write("bench.svg", |file| file.write_all(plot.as_bytes()))?;
        Ok(folder.commit()?)
    }
}
