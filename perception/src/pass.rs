//! One call's work, as both backends take it: its eyes by camera, each with the part of the scene that it may see.

use crate::lens::Optics;
use crate::request::Request;
use crate::targets::TargetInView;
use mindseye_shaders::vision::View;
use std::ops::Range;
use std::time::Instant;

/// An eye's world and id, under which its history is kept.
pub type EyeKey = (u32, u32);

/// One eye's work.
pub struct ViewTask {
    /// The eye's index in the call.
    pub index: usize,
    pub key: EyeKey,
    pub view: View,
    /// The slots in all its spans: an upper bound on its candidates.
    pub slots: usize,
    /// Its part of [`Pass::targets`].
    pub targets: Range<usize>,
    /// No backend works on it: only targets are wanted and none can be in view, or else it is `deferred`.
    pub skipped: bool,
    /// The budget did not reach it, so it has not looked.
    pub deferred: bool,
    /// For `ava`: the colours of its last look, and afterwards of this one. Empty before the first.
    pub frame: Vec<u32>,
}

/// The eyes that have one camera, in the order of the call.
pub struct CameraGroup {
    pub optics: Optics,
    pub tasks: Vec<ViewTask>,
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
    /// The start and end of each run of the grid's slots that lies under an eye's field of view, eye after eye.
    pub spans: Vec<[u32; 2]>,
    /// The targets in each eye's field of view, eye after eye.
    pub targets: Vec<TargetInView>,
    /// The index of the first eye that is not skipped. It looks even after the deadline.
    pub first_view: usize,
}

impl Pass {
    pub fn spans_of(&self, task: &ViewTask) -> &[[u32; 2]] {
        &self.spans[task.view.first_span as usize..][..task.view.span_count as usize]
    }

    pub fn targets_of(&self, task: &ViewTask) -> &[TargetInView] {
        &self.targets[task.targets.clone()]
    }

    /// Whether it is too late to start on a view.
    pub fn is_out_of_time(&self, task: &ViewTask) -> bool {
        self.budget.deadline.is_some_and(|deadline| Instant::now() > deadline) && task.index != self.first_view
    }

    /// The pixels added around each candidate's rectangle. Probes look between pixel centres, and need half a pixel.
    pub fn margin(&self) -> f32 {
        if self.request.has_targets() { 0.51 } else { 0.01 }
    }
}
