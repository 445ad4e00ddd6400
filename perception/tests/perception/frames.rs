//! Scenes that are written as frame files, and what every backend makes of them.

use crate::common::*;
use mindseye_perception::*;
use serde_json::{Value, json};

/// Unless it says otherwise, every surface shows its own colour against a black sky, to one eye at the origin.
pub fn frame(mut keys: Value) -> Frame {
    let defaults = [("light", json!({})), ("eyes", json!([{"position": [0, 0, 0]}]))];
    for (key, default) in defaults {
        keys.as_object_mut().unwrap().entry(key).or_insert(default);
    }
    for (key, default) in [("sun", json!(0)), ("ambient", json!(1)), ("sky", json!([0, 0, 0]))] {
        keys["light"].as_object_mut().unwrap().entry(key).or_insert(default);
    }
    Frame::parse(&keys.to_string(), "frame.json").unwrap()
}

/// A white box whose face, `distance` ahead, exactly fills a view of 90°, with further keys.
pub fn board(id: u32, distance: f32, keys: Value) -> Value {
    let half_extents = [distance, distance, 0.01];
    let mut board = json!({"id": id, "shape": "box", "half_extents": half_extents, "position": [0, 0, -distance - 0.01], "color": "#ffffff"});
    board.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    board
}

pub fn square(side: u32) -> Value {
    json!({"width": side, "height": side})
}

/// Checks all outputs of a frame's eyes, on every backend.
pub fn on_every_view(frame: &Frame, check: impl Fn(&Looks)) {
    on_every_backend(|perception| check(&look(perception, &frame.world, &frame.eyes, &Request::new(Outputs::ALL))));
}

/// Each channel is within a step of what is expected, on a scale of 255.
#[track_caller]
pub fn assert_color(found: [u8; 3], expected: [f32; 3]) {
    let is_near = |(found, expected): (u8, f32)| (f32::from(found) - expected.min(255.0)).abs() <= 1.0;
    assert!(found.into_iter().zip(expected).all(is_near), "{found:?} against {expected:?}");
}

/// The slopes of the ray through a pixel of a square view of 90°.
pub fn slopes(pixel: usize, side: usize) -> [f32; 2] {
    let across = |step: usize| (2.0 * step as f32 + 1.0) / side as f32 - 1.0;
    [across(pixel % side), -across(pixel / side)]
}
