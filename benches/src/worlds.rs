//! Many small worlds with an eye each, as a learner runs them.

use crate::measurement::Measurement;
use crate::sight;
use crate::timer::Timer;
use glam::{Quat, Vec3};
use mindseye::Error;
use mindseye::perception::{Camera, Entity, Eye, Frame, Shape, World};
use mindseye_types::{Purpose, Stream, check};

/// The entities of each world. The last carries the eye.
const ENTITIES: u32 = 33;

/// A pose for every entity.
struct Poses {
    positions: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
}

impl Poses {
    fn scattered(count: usize, random: &mut Stream) -> Self {
        let place = |_| Vec3::new(random.between(-8.0, 8.0), 0.5, random.between(-8.0, 8.0)).into();
        let positions = (0..count).map(place).collect();
        Self { positions, rotations: (0..count).map(|_| Quat::from_rotation_y(random.angle()).into()).collect() }
    }
}

fn frame(worlds: u32) -> Result<Frame, Error> {
    let mut frame = Frame::parse(r#"{"entities": [], "eyes": []}"#, "worlds")?;
    let shapes = [Shape::Sphere { radius: 0.4 }, Shape::Box { half_extents: [0.3, 0.5, 0.2] }];
    for id in 1..=ENTITIES {
        frame.world.add(Entity::new(id, shapes[id as usize % 2]).colored([7 * id as u8, 90, 255 - 7 * id as u8]))?;
    }
    frame.world.replicate(worlds)?;
    let eye = |world| Eye::new(0, Camera::default()).in_world(world).owned_by(ENTITIES);
    frame.eyes = (0..worlds).map(eye).collect();
    Ok(frame)
}

/// Every entity has a new pose in every round. On a GPU the images stay there.
pub fn worlds(timer: &Timer<'_>, worlds: usize, seed: u64) -> Result<Measurement, Error> {
    check::between("agents", worlds, 1, World::MOST_ENTITIES / ENTITIES as usize)?;
    let frame = frame(worlds as u32)?;
    let random = &mut Stream::new(seed, 0, 0, Purpose::Spawn);
    let mut poses = [(); 2].map(|()| Poses::scattered(frame.world.len(), random));
    let step = |frame: &mut Frame| {
        poses.swap(0, 1);
        let Poses { positions, rotations } = &poses[0];
        let carriers = (ENTITIES as usize - 1..).step_by(ENTITIES as usize);
        for (eye, row) in frame.eyes.iter_mut().zip(carriers) {
            eye.position = positions[row];
            eye.rotation = rotations[row];
        }
        Ok(frame.world.set_poses(0, positions, rotations)?)
    };
    sight::images_of(timer, frame, step)
}
