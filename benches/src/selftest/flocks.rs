//! One step of the real world's flocks.

use super::comparison::compare;
use super::runner::{Case, Devices, Findings, refuse_fallback};
use super::scenes::{point_within, random};
use super::tolerances::FLOCK_VELOCITY;
use glam::Vec3;
use mindseye::Error;
use mindseye_motion::{Flock, Flocking, Flyer};
use mindseye_shaders::sketch::NEIGHBOURS_PER_ROUND;

const STEP_SECONDS: f32 = 0.01;

pub fn cases() -> Vec<Case> {
    let case = |name, sky: Sky| Case::new(name, move |devices| sky.compare_step(devices));
    let centre = Vec3::Y * 2.5;
    vec![
        case("a flock in one spot", Sky { birds: Flock::MIN_ON_GPU + 1, half_size: Vec3::ONE, centre }),
        case(
            "a flock that needs two rounds",
            Sky { birds: NEIGHBOURS_PER_ROUND as usize + 999, half_size: Vec3::ONE, centre },
        ),
        case("a flock in a line", Sky { birds: 401, half_size: Vec3::new(0.0, 1.0, 70.0), centre }),
        case(
            "a wide flock, 99 km from the origin",
            Sky { birds: 4099, half_size: Vec3::new(67.0, 1.0, 41.0), centre: Vec3::new(-70_000.0, 2.5, 70_000.0) },
        ),
    ]
}

/// Birds of three kinds in a box, with a few strays far outside it, and some that see a threat.
struct Sky {
    birds: usize,
    half_size: Vec3,
    centre: Vec3,
}

impl Sky {
    fn kinds(&self) -> [Flocking; 3] {
        let mut usual = Flocking::default();
        usual.home = self.centre.into();
        usual.circling = 0.1;
        // No force of theirs is capped, so a neighbour that is missed shows.
        let mut agile = usual;
        agile.agility = 1e3;
        agile.neighbour_radius = 3.7;
        let mut shy = agile;
        shy.neighbour_radius = 1.3;
        [usual, agile, shy]
    }

    fn flyers(&self) -> Vec<Flyer> {
        let mut random = random(self.birds);
        let mut flyers = Vec::new();
        for index in 0..self.birds {
            let spread = if index % 101 == 100 { 20.0 } else { 1.0 };
            let position = self.centre + point_within(self.half_size * spread, &mut random);
            let velocity = point_within(Vec3::splat(5.0), &mut random);
            let threat = (index % 5 == 0).then(|| position + point_within(Vec3::splat(8.0), &mut random));
            flyers.push(Flyer { position, velocity, kind: index % 3, threat });
        }
        flyers
    }

    fn compare_step(&self, devices: &Devices) -> Findings {
        let steered = devices.try_map(|device| {
            let mut flock = Flock::new(device);
            let mut flyers = self.flyers();
            flock.steer(&self.kinds(), &mut flyers, STEP_SECONDS)?;
            refuse_fallback(flock.finished_on_cpu, "steps")?;
            Ok::<_, Error>(flyers)
        })?;
        let flyers = steered.map(Vec::as_slice).by_place();
        Ok(vec![compare("velocities", FLOCK_VELOCITY, &flyers, |flyer| flyer.velocity.to_array())])
    }
}
