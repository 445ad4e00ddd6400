//! Many cases on one machine, with all that a reader needs to know of that machine.

use crate::case::{Case, Settings};
use crate::measurement::Measurement;
use crate::workload::Workload;
use mindseye::{Device, Error};
use serde::Serialize;
use std::time::{Duration, Instant};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

/// A full study starts no case that it expects to end later than this. That leaves room for a poor guess within two minutes.
const DEADLINE: Duration = Duration::from_secs(100);
/// The rounds of a case that is too slow for more: one to warm up, three timed, and one to count.
const MIN_ROUNDS: f64 = 5.0;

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
    use Workload::{Crowd, Frame, Perception, Physics, Robot, Saliency, Sketch, Vision, Worlds};
    let all_but_frame = [Vision, Saliency, Perception, Sketch, Physics, Robot, Crowd, Worlds];
    let sized = |workloads: &[Workload], batch| -> Vec<Case> {
        workloads.iter().map(|workload| Case::new(*workload, batch, settings)).collect()
    };
    let viewed =
        |side| sized(&[Vision, Perception], None).into_iter().map(|case| Case { view: Some(side), ..case }).collect();
    [
        sized(&all_but_frame, Some(64)),
        sized(&[Frame], None),
        sized(&all_but_frame, None),
        vec![Case { whole_loop: true, ..Case::new(Crowd, None, settings) }],
        viewed(32),
        [32, 16].map(|cells| Case::new(Perception, None, settings).on_cells(cells)).into(),
        viewed(128),
        sized(&[Crowd], Some(10_000)),
        sized(&[Vision, Saliency, Perception], Some(8192)),
        sized(&[Sketch], Some(32_768)),
        sized(&[Crowd], Some(100_000)),
    ]
    .concat()
}

impl Study {
    /// One without runs.
    pub fn new(device: &Device, settings: &Settings, commit: &str) -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let machine = System::new_with_specifics(wanted).ok();
        let unknown = "unknown";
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
        let missing = result.as_ref().err().cloned();
        let place = self.runs.partition_point(|run| run.case < case);
        self.runs.insert(place, Run { case, unit: case.workload.unit(), measurement: result.ok(), missing });
    }

    /// Times every workload of the simulation at several sizes, as far as two minutes allow. A case that fails does not lose the others.
    /// `starting` is told each case, its place, and their number.
    pub fn add_all(&mut self, device: &Device, settings: &Settings, mut starting: impl FnMut(Case, usize, usize)) {
        let start = Instant::now();
        let cases = all_cases(settings);
        for (index, case) in cases.iter().copied().enumerate() {
            starting(case, index, cases.len());
            let seconds = self.expected_seconds(case).max(self.least_seconds);
            if seconds > DEADLINE.saturating_sub(start.elapsed()).as_secs_f64() {
                self.push(case, Err(format!("left out: it would take about {:.0} s", seconds.ceil())));
            } else if let Err(error) = self.add(case, device, settings) {
                self.failure.get_or_insert_with(|| format!("{}: {error}", case.workload.name()));
                self.push(case, Err(format!("failed: {error}")));
            }
        }
    }

    /// From the largest case of its workload so far. Saliency can cost the same for any view, so small views count as usual ones.
    fn expected_seconds(&self, case: Case) -> f64 {
        let work = |case: Case| case.batch * case.view.map_or(1, |side| side.max(64).pow(2) as usize);
        let is_comparable = |known: Case| {
            known.workload == case.workload && !known.whole_loop && known.view.is_none_or(|side| side == 64)
        };
        let comparable = self.measured().filter(|(known, _)| is_comparable(*known));
        let Some((largest, measurement)) = comparable.max_by_key(|(known, _)| work(*known)) else { return 0.0 };
        // An eye sees more in a larger crowd, and setting that up takes time too.
        let margin = 1.3;
        margin * MIN_ROUNDS * measurement.per_round / measurement.per_second * work(case) as f64 / work(largest) as f64
    }

    pub(crate) fn measured(&self) -> impl Iterator<Item = (Case, &Measurement)> {
        self.runs.iter().filter_map(|run| Some((run.case, run.measurement.as_ref()?)))
    }
}
