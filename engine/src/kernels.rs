//! The kernels that a scenario's ticks may dispatch, which are compiled before the first.

use crate::things::TARGET_TAG;
use mindseye_scenario::{Body, Description};
use mindseye_shaders::kernels::{DRAW, FLOCK, Kernel, PLAY, REFIT, WEIGH};

pub fn needed_by(scenario: &Description) -> Vec<Kernel> {
    let mut request = scenario.sight.clone();
    if scenario.kinds.iter().any(|kind| kind.is_target) {
        request = request.target_tag(TARGET_TAG);
    }
    let mut kernels = Vec::new();
    for kind in &scenario.kinds {
        if let Some(eyes) = &kind.eyes {
            kernels.extend(mindseye_perception::kernels_for(&scenario.base_world, &eyes.camera, &request));
        }
        if matches!(kind.body, Body::Flyer(..)) {
            kernels.push(FLOCK);
        }
        if kind.imagination.avoidance.is_some() {
            kernels.push(PLAY);
        }
        if !kind.quests.is_empty() {
            kernels.extend([PLAY, DRAW, WEIGH, REFIT]);
        }
    }
    kernels
}
