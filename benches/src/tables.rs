//! A study as text to paste, and as CSV.

use crate::{Case, Measurement, Study};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// The GPU's counts: each one's heading, name and decimals.
const COUNTS: [(&str, &str, usize); 7] = [
    ("up, B", "bytes_uploaded_each", 0),
    ("back, B", "bytes_read_back_each", 0),
    ("memory, B", "device_bytes_per_view", 0),
    ("tests/pixel", "shape_tests_per_pixel", 2),
    ("dispatches", "dispatches_per_round", 0),
    ("submissions", "submissions_per_round", 0),
    ("creations", "creations_per_round", 2),
];

/// A whole number with commas between its thousands.
pub fn grouped(number: f64) -> String {
    indicatif::HumanCount(number.round() as u64).to_string()
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = self.view.map(|side| format!(" of {side}×{side}")).unwrap_or_default();
        out.pad(&format!("{} {}{view}", self.workload.name(), grouped(self.batch as f64)))
    }
}

impl fmt::Display for Study {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, commit, build, system, processor, device, seed, least_seconds, .. } = self;
        writeln!(
            out,
            "Mindseye {version}, commit {commit}, {build} build; seed {seed}, at least {least_seconds} s a case"
        )?;
        writeln!(out, "{processor}, {:.0} GiB; {system}", self.memory_bytes as f64 / f64::from(1 << 30))?;
        writeln!(
            out,
            "{device}{}",
            self.driver.as_ref().map(|driver| format!("; driver {driver}")).unwrap_or_default()
        )?;
        writeln!(out, "\n{:<28} {:>11} {:<14} middle half of rounds", "workload and batch", "median", "")?;
        for run in &self.runs {
            let Some(found) = &run.measurement else {
                writeln!(out, "{:<28} {}", run.case, run.missing.as_deref().unwrap_or_default())?;
                continue;
            };
            let ([low, high], median, unit) =
                (found.quartiles.map(grouped), grouped(found.per_second), format!("{}/s", run.unit));
            writeln!(out, "{:<28} {median:>11} {unit:<14} {low} to {high} in {}", run.case, found.rounds)?;
            remarks(out, found)?;
        }
        self.gpu_counts(out)?;
        let mut totals = BTreeMap::new();
        for check in self.measured().flat_map(|(_, found)| &found.checks) {
            let (held, all) = totals.entry(check.what).or_insert((0.0, 0.0));
            (*held, *all) = (*held + check.held as f64, *all + check.all as f64);
        }
        writeln!(out, "\nchecked")?;
        totals
            .iter()
            .try_for_each(|(what, (held, all))| writeln!(out, "  {} of {} {what}", grouped(*held), grouped(*all)))
    }
}

fn remarks(out: &mut fmt::Formatter<'_>, found: &Measurement) -> fmt::Result {
    if let Some(rest) = found.figures.get("microseconds_outside_perception_each") {
        writeln!(
            out,
            "  outside perception: {rest:.1} µs an agent-tick, {:.0}% of the tick",
            rest * found.per_second / 1e4
        )?;
    }
    let times =
        ["budget_ms", "median_ms", "p99_ms", "blocking_p99_ms", "oldest_look_ms"].map(|name| found.figures.get(name));
    if let [Some(budget), Some(median), Some(p99), Some(blocking), Some(oldest)] = times {
        writeln!(out, "  of a budget of {budget} ms a frame: median {median:.2} ms, 99th percentile {p99:.2} ms")?;
        writeln!(out, "  on the game's own thread: 99th percentile {blocking:.2} ms; oldest look: {oldest:.0} ms")?;
    }
    Ok(())
}

impl Study {
    pub(crate) fn measured(&self) -> impl Iterator<Item = (Case, &Measurement)> {
        self.runs.iter().filter_map(|run| Some((run.case, run.measurement.as_ref()?)))
    }

    fn gpu_counts(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let on_gpu = || self.measured().filter(|(_, found)| found.figures.contains_key(COUNTS[0].1));
        if on_gpu().next().is_none() {
            return Ok(());
        }
        writeln!(out, "\nOn the GPU. Bytes are per eye or playout; the last three columns are per round.")?;
        writeln!(out, "{:<28}{}", "", COUNTS.map(|(heading, ..)| format!("{heading:>12}")).concat())?;
        for (case, found) in on_gpu() {
            let cell = |(_, name, decimals)| {
                found.figures.get(name).map(|value| format!("{value:.decimals$}")).unwrap_or_default()
            };
            writeln!(out, "{case:<28}{}", COUNTS.map(|count| format!("{:>12}", cell(count))).concat())?;
        }
        writeln!(out, "\nmilliseconds per stage, in one round")?;
        for (case, found) in on_gpu() {
            let stages: Vec<String> = found.stage_ms.iter().map(|(stage, time)| format!("{stage} {time:.2}")).collect();
            writeln!(
                out,
                "{case:<28} {}",
                if stages.is_empty() { "the adapter has no timestamps".into() } else { stages.join(", ") }
            )?;
        }
        Ok(())
    }

    /// A row per case. Each has the machine too, so that files from many machines can be joined.
    pub(crate) fn write_csv(&self, file: impl std::io::Write) -> csv::Result<()> {
        let figures: BTreeSet<&str> = self.measured().flat_map(|(_, found)| found.figures.keys().copied()).collect();
        let stages: BTreeSet<&str> =
            self.measured().flat_map(|(_, found)| found.stage_ms.iter().map(|it| it.0)).collect();
        let own = "workload,batch,view,unit,missing,commit,processor,device,driver,threads,seed,per_second,lower_quartile,upper_quartile,rounds";
        let header = own.split(',').chain(figures.iter().copied()).map(String::from);
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        table.write_record(header.chain(stages.iter().map(|stage| format!("{stage}_ms"))))?;
        for run in &self.runs {
            let (Case { workload, batch, view }, found) = (run.case, run.measurement.as_ref());
            let mut numbers: Vec<Option<f64>> = match found {
                Some(found) => {
                    [found.per_second, found.quartiles[0], found.quartiles[1], found.rounds as f64].map(Some).into()
                }
                None => vec![None; 4],
            };
            numbers.extend(figures.iter().map(|name| found?.figures.get(name).copied()));
            numbers.extend(stages.iter().map(|name| found?.stage_ms.iter().find(|it| it.0 == *name).map(|it| it.1)));
            let machine = (&self.commit, &self.processor, &self.device, &self.driver, self.threads, self.seed);
            table.serialize((workload, batch, view, run.unit, &run.missing, machine, numbers))?;
        }
        Ok(table.flush()?)
    }
}
