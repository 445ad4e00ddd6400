//! All findings, as Markdown, JSON and plots.

use super::finding::{Finding, Speed, Verdict};
use mindseye::Error;
use mindseye_reports::Folder;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::ops::Range;

#[derive(Debug, Serialize)]
pub(super) struct Row {
    pub test: &'static str,
    #[serde(flatten)]
    pub finding: Finding,
}

/// What the tests found. It is displayed as Markdown.
#[derive(Debug, Serialize)]
pub struct Report {
    seed: u64,
    seeds: u64,
    pub(super) rows: Vec<Row>,
    /// The text of each scenario, by name.
    #[serde(skip)]
    pub(super) scenarios: BTreeMap<String, String>,
}

impl Report {
    pub(super) fn new(seeds: &Range<u64>) -> Self {
        Self { seed: seeds.start, seeds: seeds.end - seeds.start, rows: Vec::new(), scenarios: BTreeMap::new() }
    }

    /// Writes `guidelines.md`, `guidelines.json`, the plots `walking-TEST.svg`, and the folder `scenarios`.
    pub fn write(&self, mut folder: Folder) -> Result<(), Error> {
        folder.write("guidelines.md", |file| write!(file, "{self}"))?;
        folder.write("guidelines.json", |file| Ok(serde_json::to_writer_pretty(file, self)?))?;
        for Row { test, finding } in &self.rows {
            let Some(plot) = &finding.plot else { continue };
            let svg = plot.svg().map_err(|error| Error::Failed(format!("the plot of {test} failed: {error}")))?;
            folder.write(format!("walking-{test}.svg"), |file| file.write_all(svg.as_bytes()))?;
        }
        for (name, toml) in &self.scenarios {
            folder.write(format!("scenarios/{name}.toml"), |file| file.write_all(toml.as_bytes()))?;
        }
        Ok(folder.commit()?)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "| test | what happens | passes when | found | verdict |\n|---|---|---|---|---|")?;
        for Row { test, finding } in &self.rows {
            let Finding { subject, passes_when, found, .. } = finding;
            let verdict = match finding.verdict {
                Verdict::Passes => "passes",
                Verdict::Fails => "**fails**",
                Verdict::NeedsStairs => "not run: needs stairs",
            };
            writeln!(out, "| `{test}` | {subject} | {passes_when} | {found} | {verdict} |")?;
        }
        for row in self.rows.iter().filter(|row| !row.finding.speeds.is_empty()) {
            write_speeds(out, row.test, &row.finding.speeds)?;
        }
        match self.seeds {
            1 => writeln!(out, "\nFigures are from seed {}.", self.seed),
            seeds => writeln!(out, "\nFigures are from seeds {} to {}.", self.seed, self.seed + seeds - 1),
        }
    }
}

fn write_speeds(out: &mut fmt::Formatter<'_>, test: &str, speeds: &[Speed]) -> fmt::Result {
    let cells =
        |value: fn(&Speed) -> f64| -> String { speeds.iter().map(|speed| format!(" {:.2} |", value(speed))).collect() };
    writeln!(out, "\n| `{test}`: people per m² |{}", cells(|speed| speed.density))?;
    writeln!(out, "|---|{}", "---|".repeat(speeds.len()))?;
    writeln!(out, "| walkers, m/s |{}", cells(|speed| speed.walkers))?;
    writeln!(out, "| people, m/s |{}", cells(|speed| speed.people))
}
