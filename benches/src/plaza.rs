//! The scene of the vision benchmarks.

use glam::Quat;
use mindseye::Invalid;
use mindseye_types::{Purpose, Stream, check};
use serde_json::json;

/// Each thing has a square of this side to itself, so that nothing overlaps.
const SQUARE: f32 = 2.0;
const EYE_HEIGHT: f32 = 1.6;

/// A frame file of people in random colours with 64×64 eyes, and a quarter as many props, on four fifths of a field
/// of squares. It is text so that other tools can be timed on the very same scene.
pub fn plaza(agents: usize, seed: u64) -> Result<String, Invalid> {
    check::between("agents", agents, 1, 1_000_000)?;
    let mut random = Stream::new(seed, 0, 0, Purpose::Spawn);
    let things = agents + agents / 4;
    let side = (things as f64 * 1.25).sqrt().ceil() as usize;
    let half = side as f32 * SQUARE / 2.0;
    let ground = json!({"id": 1, "shape": "box", "half_extents": [half + 50.0, 0.5, half + 50.0],
        "position": [0, -0.5, 0], "rotation": [0, 0, 0, 1], "color": [110, 110, 110], "scenery": true});
    let mut entities = vec![ground.to_string()];
    let mut eyes = Vec::new();
    let mut squares: Vec<usize> = (0..side * side).collect();
    for index in 0..things {
        let square = squares.swap_remove(random.below(squares.len()));
        let [x, z] =
            [square % side, square / side].map(|at| (at as f32 + 0.5) * SQUARE - half + random.between(-0.25, 0.25));
        let id = index + 2;
        let rotation = Quat::from_rotation_y(random.angle()).to_array();
        let radius = random.between(0.2, 0.5);
        let half_height = random.between(0.3, 2.0);
        let (mut entity, y) = match random.below(3) {
            _ if index < agents => (json!({"shape": "capsule", "radius": 0.25, "half_height": 0.6}), 0.85),
            0 => {
                (json!({"shape": "box", "half_extents": [radius, half_height, random.between(0.2, 0.5)]}), half_height)
            }
            1 => (json!({"shape": "cylinder", "radius": radius, "half_height": half_height}), half_height),
            _ => (json!({"shape": "sphere", "radius": radius}), radius),
        };
        entity["id"] = json!(id);
        entity["position"] = json!([x, y, z]);
        entity["rotation"] = json!(rotation);
        entity["color"] = [0; 3].map(|_| random.below(256)).into();
        entities.push(entity.to_string());
        if index < agents {
            eyes.push(json!({"owner": id, "position": [x, EYE_HEIGHT, z], "rotation": rotation}).to_string());
        }
    }
    let camera = json!({"width": 64, "height": 64, "fov_y_degrees": 90, "near": 0.05, "far": 30});
    Ok(format!(
        "{{\"camera\": {camera},\n\"entities\": [\n{}],\n\"eyes\": [\n{}]}}",
        entities.join(",\n"),
        eyes.join(",\n")
    ))
}
