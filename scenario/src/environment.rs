//! What a scenario asks of a learner: which kind it controls, and what its events are worth.

use crate::kind::Kind;
use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The keys of `[environment]`. Nothing in it changes a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Environment {
    pub kind: Option<String>,
    /// By event: what the one who does it gets, and what the one whom it is about gets.
    pub rewards: BTreeMap<String, f32>,
    pub target_rewards: BTreeMap<String, f32>,
    /// The events that end the episode of either.
    pub ends: Vec<String>,
}

impl Environment {
    /// The same, with every name spelt as the scenario spells it.
    pub fn checked(&self, kinds: &[Kind], events: &[String]) -> Result<Self, Invalid> {
        let event = |field: &str, name: &String| spelt(field, name, "no event", events.iter());
        let rewards = |field: &str, rewards: &BTreeMap<String, f32>| {
            let reward = |(name, reward): (&String, &f32)| {
                let field = format!("{field}.{name}");
                check::finite(&field, &[*reward])?;
                Ok((event(&field, name)?, *reward))
            };
            rewards.iter().map(reward).collect::<Result<_, Invalid>>()
        };
        let drivable = kinds.iter().filter(|kind| kind.controls() > 0).map(|kind| &kind.name);
        let kind = self.kind.as_ref().map(|name| spelt("kind", name, "no walker, and no body with a gait", drivable));
        Ok(Self {
            kind: kind.transpose()?,
            rewards: rewards("rewards", &self.rewards)?,
            target_rewards: rewards("target_rewards", &self.target_rewards)?,
            ends: self.ends.iter().map(|name| event("ends", name)).collect::<Result<_, _>>()?,
        })
    }
}

fn spelt<'a>(
    field: &str,
    name: &str,
    unknown: &str,
    known: impl Iterator<Item = &'a String> + Clone,
) -> Result<String, Invalid> {
    known.clone().find(|known| check::same(known, name)).cloned().ok_or_else(|| {
        let suggestion = check::suggestion(name, known.map(String::as_str));
        Invalid::new(field, format!("names `{name}`, which is {unknown}; {suggestion}"))
    })
}
