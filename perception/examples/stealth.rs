//! A stealth game's loop. The game has its own Rapier world; Mindseye only says when a guard has noticed the player.

use mindseye_perception::{
    Backend, Camera, Device, DeviceOptions, Entity, Eye, Lookout, Outputs, Request, Shape, World,
};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};
use std::time::Duration;

const PLAYER: u32 = 1;
const FRAME: Duration = Duration::from_micros(16_667);
/// The player runs east behind this wall, which ends at x = 0.
const WALL_CENTRE: [f32; 3] = [-10.0, 1.5, -6.0];
const WALL_HALF_EXTENTS: [f32; 3] = [10.0, 1.5, 0.2];

/// Gives where the player was along X when the alarm went up.
fn play() -> Result<Option<f32>, Box<dyn std::error::Error>> {
    let mut physics = PhysicsWorld::default();
    physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(50.0, 0.01, 50.0));
    let [x, y, z] = WALL_HALF_EXTENTS;
    physics.insert(RigidBodyBuilder::fixed().translation(WALL_CENTRE.into()), ColliderBuilder::cuboid(x, y, z));
    let body = RigidBodyBuilder::dynamic().translation(Vector::new(-3.0, 0.9, -8.0)).lock_rotations();
    let (player, _) = physics.insert(body, ColliderBuilder::capsule_y(0.6, 0.3));

    let mut world = World::new();
    let row =
        world.add(Entity::new(PLAYER, Shape::Capsule { radius: 0.3, half_height: 0.6 }).colored([200, 40, 40]))?;
    world.add(Entity::new(2, Shape::Plane).colored([90; 3]).as_scenery())?;
    world.add(Entity::new(3, Shape::Box { half_extents: WALL_HALF_EXTENTS }).at(WALL_CENTRE).as_scenery())?;
    let guards = [-4.0, 0.0].map(|x| Eye::new((x + 10.0) as u32, Camera::default()).at([x, 1.7, 0.0]));
    let mut options = DeviceOptions::default();
    options.backend = Backend::Cpu;
    options.threads = Some(1);
    let mut lookout = Lookout::new(&Device::open(&options)?, Some(Duration::from_millis(2)))?;
    let request = Request::new(Outputs::NONE).target(PLAYER);

    for frame in 0..600 {
        let falling = physics.bodies[player].linvel().y;
        physics.bodies[player].set_linvel(Vector::new(2.0, falling, 0.0), true);
        physics.step();
        let body = &physics.bodies[player];
        let time = FRAME.as_secs_f64() * f64::from(frame);
        world.set_poses(row, &[body.translation().into()], &[(*body.rotation()).into()])?;
        world.set_velocities(row, &[body.linvel().into()], &[])?;

        if let Some(round) = lookout.poll()?
            && let Some((guard, _)) = round.looks().find(|(_, look)| look.target(PLAYER).awareness > 0.5)
        {
            println!("Guard {guard} raises the alarm after {time:.1} s.");
            return Ok(Some(body.translation().x));
        }

        lookout.submit(&world, &guards, &[], &request, time)?;
        // A game would draw here.
        std::thread::sleep(FRAME);
    }
    Ok(None)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    play().map(drop)
}

#[test]
fn the_alarm_goes_up_only_after_the_player_has_left_cover() {
    assert!(play().unwrap().is_some_and(|x| x > 0.3));
}
