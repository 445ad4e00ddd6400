//! An agent's experience of models. It is live by the index of a candidate, and saved by its model's and its kind's names.

use mindseye_checkpoint::saved::{Learned, Mean, ModelRecord, recast};
use mindseye_imagination::Experience;
use mindseye_mind::saved::{Misfit, require};
use mindseye_scenario::ImaginationSpec;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What an [`Experience`] shows through serde.
#[derive(Default, Serialize, Deserialize)]
struct ByCandidate {
    deviations: BTreeMap<(u32, usize), Mean>,
    overall: BTreeMap<usize, Mean>,
    learned: BTreeMap<usize, Learned>,
}

/// `experience` is anything that serializes as an [`Experience`] does.
pub fn save(experience: &impl Serialize, spec: &ImaginationSpec) -> Result<Vec<ModelRecord>, Misfit> {
    let mut all: ByCandidate = recast(experience)?;
    let record = |(index, (model, kind)): (usize, (&String, &String))| {
        let own = all.deviations.iter().filter(|((_, candidate), _)| *candidate == index);
        ModelRecord {
            model: model.clone(),
            kind: kind.clone(),
            overall: all.overall.get(&index).copied(),
            deviations: own.map(|((id, _), mean)| (*id, *mean)).collect(),
            learned: all.learned.remove(&index),
        }
    };
    Ok(spec.candidate_names.iter().zip(&spec.candidate_kinds).enumerate().map(record).collect())
}

pub fn restore(records: &[ModelRecord], spec: &ImaginationSpec) -> Result<Experience, Misfit> {
    let mut all = ByCandidate::default();
    for record in records {
        let mut candidates = spec.candidate_names.iter().zip(&spec.candidate_kinds);
        let index = candidates.position(|(model, kind)| *model == record.model && *kind == record.kind);
        let index =
            index.ok_or_else(|| format!("its scenario has no model `{}` of `{}`", record.model, record.kind))?;
        all.deviations.extend(record.deviations.iter().map(|(id, mean)| ((*id, index), *mean)));
        all.overall.extend(record.overall.map(|mean| (index, mean)));
        if let Some(learned) = &record.learned {
            let size = learned.centres.len();
            let is_square = |rows: &[Vec<f64>]| rows.len() == size && rows.iter().all(|row| row.len() == size);
            let fits =
                learned.weights.len() == size && is_square(&learned.inverse_kernel) && is_square(&learned.covariance);
            require(fits, "a learned model")?;
            all.learned.insert(index, learned.clone());
        }
    }
    recast(&all)
}
