//! The floor plans that one source has compiled, so that the runs of a sweep share them.

use mindseye_motion::{FloorPlan, PlanTransform};
use mindseye_types::Invalid;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A sweep over the plan's own keys would otherwise keep every plan.
const MAX_PLANS: usize = 16;

pub type Compiled = Result<(Arc<FloorPlan>, PlanTransform), Invalid>;

/// All that a compiled plan follows from.
#[derive(PartialEq)]
pub struct Key {
    /// Its `[plan]`, with the parameters filled in.
    pub fields: String,
    /// Of its file, if that can be read.
    pub checksum: Option<u64>,
}

struct Entry {
    key: Key,
    plan: OnceLock<Compiled>,
}

/// Clones share it.
#[derive(Clone, Default)]
pub struct PlanCache(Arc<Mutex<Vec<Arc<Entry>>>>);

impl PlanCache {
    /// Threads that want the same plan wait for the one that compiles it.
    pub fn get_or_compile(&self, key: Key, compile: impl FnOnce() -> Compiled) -> Compiled {
        self.entry(key).plan.get_or_init(compile).clone()
    }

    /// Entries are in the order of their last use.
    fn entry(&self, key: Key) -> Arc<Entry> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = match entries.iter().position(|entry| entry.key == key) {
            Some(index) => entries.remove(index),
            None => Arc::new(Entry { key, plan: OnceLock::new() }),
        };
        if entries.len() == MAX_PLANS {
            entries.remove(0);
        }
        entries.push(entry.clone());
        entry
    }
}
