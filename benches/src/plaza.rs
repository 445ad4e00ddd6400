//! The scene of the vision benchmarks.

use glam::Quat;
use mindseye::Error;
use mindseye::perception::{Camera, Entity, Eye, Frame, Shape, World};
use mindseye_types::{Purpose, Stream, check};

/// Each thing has a square of this side to itself, so that nothing overlaps.
const SQUARE: f32 = 2.0;
const EYE_HEIGHT: f32 = 1.6;

/// People of random colours with 64×64 eyes, and a quarter as many props, on four fifths of a field of squares.
pub fn plaza(agents: usize, seed: u64) -> Result<Frame, Error> {
    check::between("agents", agents, 1, World::MOST_ENTITIES / 2)?;
    let (mut frame, mut random) = (Frame::default(), Stream::new(seed, 0, 0, Purpose::Spawn));
    let things = agents + agents / 4;
    let side = (things as f64 * 1.25).sqrt().ceil() as usize;
    let half = side as f32 * SQUARE / 2.0;
    let ground = Shape::Box { half_extents: [half + 50.0, 0.5, half + 50.0] };
    frame.world.add(Entity::new(1, ground).at([0.0, -0.5, 0.0]).colored([110; 3]).as_scenery())?;
    let mut squares: Vec<usize> = (0..side * side).collect();
    for index in 0..things {
        let square = squares.swap_remove(random.below(squares.len()));
        let [x, z] =
            [square % side, square / side].map(|at| (at as f32 + 0.5) * SQUARE - half + random.between(-0.25, 0.25));
        let (id, rotation) = (index as u32 + 2, Quat::from_rotation_y(random.angle()).to_array());
        let (radius, half_height) = (random.between(0.2, 0.5), random.between(0.3, 2.0));
        let (shape, y) = match random.below(3) {
            _ if index < agents => (Shape::Capsule { radius: 0.25, half_height: 0.6 }, 0.85),
            0 => (Shape::Box { half_extents: [radius, half_height, random.between(0.2, 0.5)] }, half_height),
            1 => (Shape::Cylinder { radius, half_height }, half_height),
            _ => (Shape::Sphere { radius }, radius),
        };
        frame.world.add(
            Entity::new(id, shape).at([x, y, z]).turned(rotation).colored([0; 3].map(|_| random.below(256) as u8)),
        )?;
        if index < agents {
            frame
                .eyes
                .push(Eye::new(id, Camera::pinhole(64, 64, 90.0)).at([x, EYE_HEIGHT, z]).turned(rotation).owned_by(id));
        }
    }
    Ok(frame)
}
