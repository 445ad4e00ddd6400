//! A report as text to paste.

use super::comparison::{Comparison, Verdict};
use super::report::{CaseReport, Report};
use std::fmt::{self, Display, Formatter};

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let in_software = if self.hardware { "" } else { ", in software" };
        writeln!(out, "Mindseye {}, commit {}; {}", self.version, self.commit, self.system)?;
        writeln!(out, "adapter: {}, {}{in_software}", self.adapter, self.api)?;
        writeln!(out, "driver:  {}", self.driver)?;
        writeln!(out, "held to: {}\n", self.reference)?;
        write_row(out, ["compared", "values", "worst", "allowed", "outliers", "allowed", "verdict"])?;
        for case in &self.cases {
            write!(out, "\n{case}")?;
        }
        writeln!(out)?;
        if !self.untested_kernels.is_empty() {
            writeln!(out, "FAILED: no case ran {}", self.untested_kernels.join(", "))?;
        }
        let passed = self.cases.iter().filter(|case| case.passed).count();
        let coverage = if self.untested_kernels.is_empty() { ", and every kernel ran" } else { "" };
        writeln!(out, "{passed} of {} cases agree with the CPU path{coverage}", self.cases.len())
    }
}

impl Display for CaseReport {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "{} [{}]", self.name, self.kernels.join(", "))?;
        for comparison in &self.comparisons {
            write!(out, "{comparison}")?;
        }
        match &self.error {
            Some(error) => writeln!(out, "  FAILED: {error}"),
            None => Ok(()),
        }
    }
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let verdict = match self.verdict {
            Verdict::Agrees => "ok",
            Verdict::Differs => "FAILED",
            Verdict::Empty => "FAILED: nothing to compare",
        };
        let cells = [
            &self.what,
            &self.values.to_string(),
            &short(self.worst_difference),
            &short(self.allowed_difference),
            &self.outliers.to_string(),
            &self.allowed_outliers.to_string(),
            verdict,
        ];
        write_row(out, cells)
    }
}

fn write_row(out: &mut Formatter<'_>, cells: [&str; 7]) -> fmt::Result {
    let [what, numbers @ .., verdict] = cells;
    write!(out, "  {what:<30}")?;
    for number in numbers {
        write!(out, " {number:>8}")?;
    }
    writeln!(out, "  {verdict}")
}

/// Small whole numbers as they are, and others to two digits.
fn short(number: f64) -> String {
    if number.fract() == 0.0 && number < 1e6 { number.to_string() } else { format!("{number:.1e}") }
}
