//! One call's work, as both backends take it: its eyes by camera, each with the part of the scene that it may see.
//!
//! All of it is written over by the next call, which therefore allocates nothing.

use crate::lens::{self, Optics, RayTables};
use crate::request::{Outputs, Request};
use crate::targets::TargetInView;
use mindseye_shaders::vision::View;
use std::ops::Range;
use std::time::Instant;

/// An eye's world and id, under which its history is kept.
pub type EyeKey = (u32, u32);

/// One eye's work.
#[derive(Default)]
pub struct ViewTask {
    /// The eye's index in the call.
    pub index: usize,
    pub key: EyeKey,
    /// Its spans are those of its share.
    pub view: View,
    /// The index of its [`Share`].
    pub share: u32,
    /// The slots in all its spans: an upper bound on its candidates.
    pub slots: u32,
    /// Its part of [`Share::targets`].
    pub targets: Range<u32>,
    /// The world's row of the entity that carries it.
    pub owner_row: u32,
    /// No backend works on it: only targets are wanted and none can be in view, or else it is `deferred`.
    pub skipped: bool,
    /// The budget did not reach it, so it has not looked.
    pub deferred: bool,
    /// For `ava` on the CPU: the colours of its last look, and afterwards of this one. Empty before the first.
    pub frame: Vec<u32>,
}

impl ViewTask {
    /// `None` if it is skipped.
    pub fn load(&self) -> Option<Load> {
        (!self.skipped).then_some(Load { slots: self.slots, probes: self.targets.len() as u32 })
    }
}

/// What decides how much room and time a view takes.
#[derive(Clone, Copy)]
pub struct Load {
    pub slots: u32,
    pub probes: u32,
}

/// The eyes that have one camera, in the order of the call.
pub struct CameraGroup {
    pub optics: Optics,
    /// Their indices in the call.
    pub eyes: Vec<usize>,
    pub tasks: Vec<ViewTask>,
    /// Each task's. Cutting chunks is serial, so it reads these few bytes and not the tasks.
    pub loads: Vec<Option<Load>>,
}

/// The lists of some eyes that one thread has prepared, eye after eye.
#[derive(Default)]
pub struct Share {
    /// The start and end of each run of slots that lies under an eye's field of view.
    pub spans: Vec<[u32; 2]>,
    /// The targets in each eye's field of view.
    pub targets: Vec<TargetInView>,
    /// How many of its eyes are skipped because they have nothing to look for.
    pub idle: usize,
}

/// Limits on one call's work. Eyes are served in their order.
#[derive(Clone, Copy, Default)]
pub struct Budget {
    pub max_views: Option<usize>,
    /// The CPU path starts no view after this, but for the first.
    pub deadline: Option<Instant>,
}

/// What all eyes of a call share.
pub struct Pass {
    pub request: Request,
    pub budget: Budget,
    pub shares: Vec<Share>,
    /// The index of the first eye that is not skipped. It looks even after the deadline.
    pub first_view: usize,
    pub ray_tables: RayTables,
}

impl Default for Pass {
    fn default() -> Self {
        Self {
            request: Request::new(Outputs::NONE),
            budget: Budget::default(),
            shares: Vec::new(),
            first_view: 0,
            ray_tables: RayTables::default(),
        }
    }
}

impl Pass {
    pub fn spans_of(&self, task: &ViewTask) -> &[[u32; 2]] {
        &self.shares[task.share as usize].spans[task.view.first_span as usize..][..task.view.span_count as usize]
    }

    pub fn targets_of(&self, task: &ViewTask) -> &[TargetInView] {
        &self.shares[task.share as usize].targets[task.targets.start as usize..task.targets.end as usize]
    }

    /// How many eyes are skipped because they have nothing to look for.
    pub fn idle(&self) -> usize {
        self.shares.iter().map(|share| share.idle).sum()
    }

    /// Whether it is too late to start on a view.
    pub fn is_out_of_time(&self, task: &ViewTask) -> bool {
        self.budget.deadline.is_some_and(|deadline| Instant::now() > deadline) && task.index != self.first_view
    }

    /// The pixels added around each candidate's rectangle. Rays between pixel centres need half a pixel.
    pub fn margin(&self, optics: &Optics) -> f32 {
        if self.request.has_targets() || !lens::is_plain(&optics.camera) { 0.51 } else { 0.01 }
    }
}
