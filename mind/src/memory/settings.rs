//! What a scenario says of a memory.

use mindseye_types::Percept;
use std::sync::Arc;

/// How a kind remembers.
#[derive(Clone, Debug)]
pub struct MemorySettings {
    /// Whether it keeps nothing at all.
    pub is_absent: bool,
    /// The objects that short-term memory holds.
    pub short_term: usize,
    /// How long it holds one that is not accessed.
    pub short_term_seconds: f32,
    /// How often an object must be attended to or recalled, the first time included, to enter long-term memory.
    pub rehearsals: u32,
    /// The seconds of disuse in which a perfect link falls to 37%.
    pub time_constant: f32,
    /// Without forgetting, a recall finds the nearest match by place.
    pub forgets: bool,
    /// The bytes that long-term memory may take.
    pub budget: Option<usize>,
    /// By kind: the objects that are never evicted, and that take none of the budget. An empty table has none.
    pub permanent: Arc<[bool]>,
    /// The side of the square that one localisation pointer stands for.
    pub region: f32,
    /// Each kind's features, sorted: the identifiers by which chunks are linked. Objects refer to them, and so share them.
    pub features: Arc<[Vec<u32>]>,
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self {
            is_absent: false,
            short_term: 4,
            short_term_seconds: 60.0,
            rehearsals: 5,
            time_constant: 600.0,
            forgets: true,
            budget: Some(8192),
            permanent: Arc::default(),
            region: 10.0,
            features: Arc::default(),
        }
    }
}

impl MemorySettings {
    pub(super) fn features_of(&self, thing: &Percept) -> &[u32] {
        self.features.get(thing.kind.index()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_permanent(&self, thing: &Percept) -> bool {
        self.permanent.get(thing.kind.index()) == Some(&true)
    }

    pub(super) fn are_alike(&self, a: &Percept, b: &Percept) -> bool {
        self.features_of(a).iter().any(|feature| self.features_of(b).binary_search(feature).is_ok())
    }
}
