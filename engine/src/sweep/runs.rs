//! Which runs a sweep has.

use crate::scenario::Scenario;
use mindseye_reports::sweep::VariedParameter;
use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};
use std::ops::Range;

const MAX_RUNS: u64 = 1_000_000;

/// One run of a sweep. It can be serialised, to be done elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The names and values of the parameters that are varied.
    pub settings: Vec<(String, String)>,
    /// Its seed.
    pub seed: u64,
}

/// The name and value of each thing that was measured in a run.
pub type Measures = Vec<(String, f64)>;

/// Refuses names and values that the scenario does not declare, and spells the others as it does.
pub fn check_varied(scenario: &Scenario, varied: Vec<(String, Vec<String>)>) -> Result<Vec<VariedParameter>, Invalid> {
    let mut checked: Vec<VariedParameter> = Vec::new();
    for (name, given) in varied {
        let declared = scenario.parameters().iter().map(|parameter| parameter.name());
        let name = check::spelling(&name, declared).to_owned();
        check::that(checked.iter().all(|earlier| earlier.name != name), &name, "is varied twice")?;
        let mut values = Vec::new();
        for value in given {
            let value = scenario.description.spell(&name, &value)?;
            check::that(!values.contains(&value), &name, format_args!("has the value {value} twice"))?;
            values.push(value);
        }
        checked.push(VariedParameter { name, values });
    }
    Ok(checked)
}

/// The first parameter changes most slowly, and the seed fastest.
pub fn all(varied: &[VariedParameter], seeds: Range<u64>) -> Result<Vec<Run>, Invalid> {
    let lengths = varied.iter().map(|parameter| parameter.values.len() as u64);
    let count = lengths.fold(seeds.end.saturating_sub(seeds.start), u64::saturating_mul);
    let problem = format_args!("times the values come to {count} runs, not 1 to {MAX_RUNS}");
    check::that((1..=MAX_RUNS).contains(&count), "seeds", problem)?;

    let mut combinations = vec![Vec::new()];
    for VariedParameter { name, values } in varied {
        for earlier in std::mem::take(&mut combinations) {
            for value in values {
                let mut settings = earlier.clone();
                settings.push((name.clone(), value.clone()));
                combinations.push(settings);
            }
        }
    }
    let mut runs = Vec::new();
    for settings in combinations {
        runs.extend(seeds.clone().map(|seed| Run { settings: settings.clone(), seed }));
    }
    Ok(runs)
}
