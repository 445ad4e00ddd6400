//! A study as text to paste, and as CSV.

use crate::case::Case;
use crate::measurement::Measurement;
use crate::study::Study;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// A column of figures.
struct Column {
    heading: &'static str,
    figure: &'static str,
    decimals: usize,
}

const GPU_COLUMNS: [Column; 7] = [
    Column { heading: "up, B", figure: "bytes_uploaded_each", decimals: 0 },
    Column { heading: "back, B", figure: "bytes_read_back_each", decimals: 0 },
    Column { heading: "memory, B", figure: "device_bytes_per_view", decimals: 0 },
    Column { heading: "tests/pixel", figure: "shape_tests_per_pixel", decimals: 2 },
    Column { heading: "dispatches", figure: "dispatches_per_round", decimals: 0 },
    Column { heading: "submissions", figure: "submissions_per_round", decimals: 0 },
    Column { heading: "creations", figure: "creations_per_round", decimals: 2 },
];

const HOST_COLUMNS: [Column; 4] = [
    Column { heading: "main thread", figure: "main_thread_microseconds_each", decimals: 3 },
    Column { heading: "all threads", figure: "all_threads_microseconds_each", decimals: 3 },
    Column { heading: "on 8 cores", figure: "host_rounds_per_second_on_8_cores", decimals: 0 },
    Column { heading: "on 16 cores", figure: "host_rounds_per_second_on_16_cores", decimals: 0 },
];

/// A whole number with commas between its thousands.
pub fn grouped(number: f64) -> String {
    indicatif::HumanCount(number.round() as u64).to_string()
}

impl fmt::Display for Study {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        machine(out, self)?;
        rates(out, self)?;
        gpu_counts(out, self)?;
        checks(out, self)
    }
}

fn machine(out: &mut fmt::Formatter<'_>, study: &Study) -> fmt::Result {
    let Study { version, commit, build, system, processor, device, seed, least_seconds, .. } = study;
    let gibibytes = study.memory_bytes as f64 / f64::from(1 << 30);
    let driver = study.driver.as_ref().map(|driver| format!("; driver {driver}")).unwrap_or_default();
    writeln!(
        out,
        "Mindseye {version}, commit {commit}, {build} build; seed {seed}, at least {least_seconds} s a case"
    )?;
    writeln!(out, "{processor}, {gibibytes:.0} GiB; {system}")?;
    writeln!(out, "{device}{driver}")
}

fn rates(out: &mut fmt::Formatter<'_>, study: &Study) -> fmt::Result {
    writeln!(out, "\n{:<36} {:>11} {:<14} middle half of rounds", "workload and batch", "median", "")?;
    for run in &study.runs {
        let Some(measurement) = &run.measurement else {
            writeln!(out, "{:<36} {}", run.case, run.missing.as_deref().unwrap_or_default())?;
            continue;
        };
        let median = grouped(measurement.per_second);
        let unit = format!("{}/s", run.unit);
        let [low, high] = measurement.quartiles.map(grouped);
        writeln!(out, "{:<36} {median:>11} {unit:<14} {low} to {high} in {}", run.case, measurement.rounds)?;
        remarks(out, measurement)?;
    }
    Ok(())
}

fn remarks(out: &mut fmt::Formatter<'_>, measurement: &Measurement) -> fmt::Result {
    if let Some(rest) = measurement.figures.get("microseconds_outside_perception_each") {
        writeln!(
            out,
            "  outside perception: {rest:.1} µs an agent-tick, {:.0}% of the tick",
            rest * measurement.per_second / 1e4
        )?;
    }
    let costs = ["microseconds_a_look", "microseconds_a_question"].map(|name| measurement.figures.get(name));
    if let [Some(look), Some(question)] = costs {
        writeln!(out, "  a look takes {look:.1} µs, and a question {question:.1} µs")?;
    }
    let times = ["budget_ms", "median_ms", "p99_ms", "blocking_p99_ms", "oldest_look_ms"]
        .map(|name| measurement.figures.get(name));
    if let [Some(budget), Some(median), Some(p99), Some(blocking), Some(oldest)] = times {
        writeln!(out, "  of a budget of {budget} ms a frame: median {median:.2} ms, 99th percentile {p99:.2} ms")?;
        writeln!(out, "  on the game's own thread: 99th percentile {blocking:.2} ms; oldest look: {oldest:.0} ms")?;
    }
    Ok(())
}

fn figure_table(out: &mut fmt::Formatter<'_>, columns: &[Column], rows: &[(Case, &Measurement)]) -> fmt::Result {
    let headings: String = columns.iter().map(|column| format!("{:>12}", column.heading)).collect();
    writeln!(out, "{:<36}{headings}", "")?;
    for (case, measurement) in rows {
        write!(out, "{case:<36}")?;
        for Column { figure, decimals, .. } in columns {
            match measurement.figures.get(figure) {
                Some(value) => write!(out, "{value:>12.decimals$}")?,
                None => write!(out, "{:12}", "")?,
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

fn gpu_counts(out: &mut fmt::Formatter<'_>, study: &Study) -> fmt::Result {
    let has_counts = |measurement: &Measurement| measurement.figures.contains_key(GPU_COLUMNS[0].figure);
    let on_gpu: Vec<_> = study.measured().filter(|(_, measurement)| has_counts(measurement)).collect();
    if on_gpu.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nOn the GPU. Bytes are per eye or playout; the last three columns are per round.")?;
    figure_table(out, &GPU_COLUMNS, &on_gpu)?;
    writeln!(
        out,
        "\nOn the host: µs of CPU time per eye or playout, and the ticks or rounds a second that this allows."
    )?;
    figure_table(out, &HOST_COLUMNS, &on_gpu)?;
    writeln!(out, "\nmilliseconds per stage, in one round")?;
    for (case, measurement) in &on_gpu {
        let stages: Vec<_> = measurement.stage_ms.iter().map(|(stage, time)| format!("{stage} {time:.2}")).collect();
        let stages = if stages.is_empty() { "the adapter has no timestamps".into() } else { stages.join(", ") };
        writeln!(out, "{case:<36} {stages}")?;
    }
    Ok(())
}

fn checks(out: &mut fmt::Formatter<'_>, study: &Study) -> fmt::Result {
    let mut totals = BTreeMap::new();
    for check in study.measured().flat_map(|(_, measurement)| &measurement.checks) {
        let (held, all) = totals.entry(check.what).or_insert((0.0, 0.0));
        *held += check.held as f64;
        *all += check.all as f64;
    }
    writeln!(out, "\nchecked")?;
    for (what, (held, all)) in totals {
        writeln!(out, "  {} of {} {what}", grouped(held), grouped(all))?;
    }
    Ok(())
}

/// A row per case. Each has the machine too, so that files from many machines can be joined.
pub fn write_csv(study: &Study, file: impl std::io::Write) -> csv::Result<()> {
    let mut figures = BTreeSet::<&str>::new();
    let mut stages = BTreeSet::new();
    for (_, measurement) in study.measured() {
        figures.extend(measurement.figures.keys());
        stages.extend(measurement.stage_ms.iter().map(|(stage, _)| *stage));
    }
    let fixed = "workload,batch,view,unit,missing,commit,processor,device,driver,threads,seed,\
                 per_second,lower_quartile,upper_quartile,rounds";
    let header = fixed.split(',').chain(figures.iter().copied()).map(String::from);
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(file);
    let header = header.chain(stages.iter().map(|stage| format!("{stage}_ms")));
    table.write_record(
        header.chain(["cells", "on_device", "starts", "whole_loop", "model", "size"].map(String::from)),
    )?;

    for run in &study.runs {
        let mut numbers = vec![None; 4 + figures.len() + stages.len()];
        if let Some(measurement) = &run.measurement {
            let [low, high] = measurement.quartiles;
            let stage_ms: BTreeMap<_, _> = measurement.stage_ms.iter().copied().collect();
            numbers = [measurement.per_second, low, high, measurement.rounds as f64].map(Some).into();
            numbers.extend(figures.iter().map(|name| measurement.figures.get(name).copied()));
            numbers.extend(stages.iter().map(|name| stage_ms.get(name).copied()));
        }
        let Case { workload, batch, view, starts, cells, on_device, whole_loop, model, size } = run.case;
        let machine = (&study.commit, &study.processor, &study.device, &study.driver, study.threads, study.seed);
        table.serialize((
            workload,
            batch,
            view,
            run.unit,
            &run.missing,
            machine,
            numbers,
            cells,
            on_device,
            starts,
            whole_loop,
            model,
            size.map(|[width, height]| format!("{width}x{height}")),
        ))?;
    }
    Ok(table.flush()?)
}
