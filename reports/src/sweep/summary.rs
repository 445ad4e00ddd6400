//! Means over seeds.

use super::results::{Results, Run, event_of};
use mindseye_types::Estimate;
use std::collections::BTreeSet;

pub struct Summary<'a> {
    /// In alphabetical order.
    pub measures: Vec<&'a str>,
    pub combinations: Vec<Combination<'a>>,
}

/// One value for each varied parameter.
pub struct Combination<'a> {
    pub settings: &'a [(String, String)],
    /// By measure.
    pub estimates: Vec<Estimate>,
}

impl<'a> Summary<'a> {
    pub fn of(results: &Results<'a>) -> Self {
        let runs = &results.runs;
        let all: BTreeSet<&str> = runs.iter().flat_map(Run::measures).map(|(name, _)| name.as_str()).collect();
        // Where an event only ever has one kind of target, the count by kind says nothing new.
        let is_redundant = |measure: &str| {
            event_of(measure).is_some_and(|event| runs.iter().all(|run| run.value(measure) == run.value(event)))
        };
        let measures: Vec<&str> = all.into_iter().filter(|measure| !is_redundant(measure)).collect();

        let mut combinations = Vec::new();
        for seeds in runs.chunk_by(|a, b| a.settings == b.settings) {
            let estimate = |measure: &&str| Estimate::of(seeds.iter().filter_map(|run| run.value(measure)));
            let estimates = measures.iter().map(estimate).collect();
            combinations.push(Combination { settings: seeds[0].settings, estimates });
        }
        Self { measures, combinations }
    }

    pub fn in_words(&self) -> String {
        let mut lines = Vec::new();
        for Combination { settings, estimates } in &self.combinations {
            let settings: Vec<String> = settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
            lines.extend((!settings.is_empty()).then(|| settings.join(", ")));
            for (measure, estimate) in self.measures.iter().zip(estimates) {
                lines.push(format!("  {measure:<32} {estimate}"));
            }
        }
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_by_target_default_to_zero_and_are_kept_only_where_they_differ() {
        let succeeded =
            |measures: &[(&str, f64)]| Ok(measures.iter().map(|&(name, value)| (name.into(), value)).collect());
        let outcomes = [
            succeeded(&[("eat", 4.0), ("eat:fig", 4.0), ("sit", 1.0), ("sit:bench", 1.0)]),
            succeeded(&[("eat", 2.0), ("eat:nut", 2.0), ("sit", 0.0)]),
            Err("it failed".into()),
        ];
        let runs = outcomes.iter().map(|outcome| Run { settings: &[], seed: 0, outcome: Some(outcome) }).collect();
        let summary = Summary::of(&Results { name: "park", varied: &[], runs });

        assert_eq!(summary.measures, ["eat", "eat:fig", "eat:nut", "sit"]);
        let means: Vec<f64> = summary.combinations[0].estimates.iter().map(|estimate| estimate.mean).collect();
        assert_eq!(means, [3.0, 2.0, 1.0, 0.5]);
    }
}
