//! The device's buffers for sketches and searches.

use mindseye_shaders::{Buffer, Gpu};

/// `wgsl/sketch/` says what each holds.
pub struct Buffers {
    pub pace: Buffer,
    pub groups: Buffer,
    pub jobs: Buffer,
    pub things: Buffer,
    pub solids: Buffer,
    pub words: Buffer,
    pub traces: Buffer,
    pub states: Buffer,
    pub endings: Buffer,
    pub searches: Buffer,
    pub slots: Buffer,
    pub best_actions: Buffer,
    pub losses: Buffer,
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            pace: Buffer::uniform(gpu, "settings"),
            groups: Buffer::storage(gpu, "groups"),
            jobs: Buffer::storage(gpu, "jobs"),
            things: Buffer::storage(gpu, "things"),
            solids: Buffer::storage(gpu, "solids"),
            words: Buffer::storage(gpu, "words"),
            traces: Buffer::storage(gpu, "traces"),
            states: Buffer::storage(gpu, "states"),
            endings: Buffer::storage(gpu, "endings"),
            searches: Buffer::storage(gpu, "searches"),
            slots: Buffer::storage(gpu, "distributions"),
            best_actions: Buffer::storage(gpu, "best actions"),
            losses: Buffer::storage(gpu, "losses"),
        }
    }

    /// In the order of their binding numbers.
    pub fn bindings(&self) -> [&Buffer; 13] {
        let Self {
            pace,
            groups,
            jobs,
            things,
            solids,
            words,
            traces,
            states,
            endings,
            searches,
            slots,
            best_actions,
            losses,
        } = self;
        [pace, groups, jobs, things, solids, words, traces, states, endings, searches, slots, best_actions, losses]
    }
}
