//! The tests behind `mindseye guidelines`, which hold walkers to RiMEA's and IMO's guidelines and to experiments.
//!
//! Each is an ordinary scenario, and is judged only by where its people were at each tick.

mod corners;
mod corridors;
mod doors;
mod finding;
mod individuals;
mod plot;
mod report;
mod runner;
mod trial;

pub use report::Report;

use finding::{Finding, Verdict};
use mindseye::{Device, Error};
use report::Row;
use runner::Runner;
use std::ops::Range;

/// A test of a guideline, or an experiment.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    /// Its name on the command line and in the table.
    pub name: &'static str,
    run: fn(&mut Runner<'_>) -> Result<Vec<Finding>, Error>,
}

/// Every test, in the order of the table.
pub const TESTS: &[Test] = &[
    Test { name: "bottleneck", run: doors::real_bottleneck },
    Test { name: "corridor", run: corridors::as_in_the_experiments },
    Test { name: "rimea-1", run: individuals::keeps_its_speed },
    Test { name: "rimea-2", run: |_| Ok(vec![Finding::needs_stairs("One person walks up stairs")]) },
    Test { name: "rimea-3", run: |_| Ok(vec![Finding::needs_stairs("One person walks down stairs")]) },
    Test { name: "rimea-4", run: corridors::evenly_filled },
    Test { name: "rimea-5", run: individuals::starts_on_time },
    Test { name: "rimea-6", run: corners::keeps_out_of_walls },
    Test { name: "rimea-7", run: individuals::speeds_are_drawn },
    Test { name: "rimea-9", run: doors::hall_with_exits_closed },
    Test { name: "rimea-10", run: individuals::takes_its_exit },
    Test { name: "rimea-12", run: doors::flow_rises_with_width },
    Test { name: "rimea-13", run: |_| Ok(vec![Finding::needs_stairs("A crowd queues at stairs")]) },
    Test { name: "rimea-15", run: corners::corner_slows },
    Test { name: "imo", run: doors::imo_door },
];

/// Runs each test with each seed, of which there must be one or more. A test fails if anyone never gets out.
pub fn run(tests: impl IntoIterator<Item = Test>, seeds: Range<u64>, device: &Device) -> Result<Report, Error> {
    let mut report = Report::new(&seeds);
    for test in tests {
        let mut runner = Runner::new(device, seeds.clone());
        for mut finding in (test.run)(&mut runner)? {
            if runner.stuck > 0 {
                finding.found += &format!("; {} never got out", runner.stuck);
                finding.verdict = Verdict::Fails;
            }
            report.rows.push(Row { test: test.name, finding });
        }
        report.scenarios.append(&mut runner.scenarios);
    }
    Ok(report)
}
