//! A point of view on a whole world, for pictures, films and the viewer.

use crate::perception::{Camera, Eye, Outputs, Perception, Request, World};
use crate::scenario::Body;
use crate::{Error, Simulation};
use glam::{Quat, Vec3};

const FIELD_DEGREES: f32 = 38.0;

/// A camera that looks at a point from some way off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vantage {
    /// What it looks at.
    pub centre: Vec3,
    /// Radians about +Y.
    pub yaw: f32,
    /// Radians below the horizon.
    pub pitch: f32,
    /// From the centre.
    pub distance: f32,
}

impl Vantage {
    /// It takes in all things and all flyers' homes, or else `widest` metres around their middle.
    pub fn over(simulation: &Simulation, widest: f32) -> Self {
        let (scenario, state) = (simulation.scenario(), &simulation.bodies.state);
        let (mut least, mut most) = (Vec3::MAX, Vec3::MIN);
        for row in (0..state.kinds.len()).filter(|row| state.present[*row]) {
            let kind = state.kind(scenario, row);
            let (centre, reach) = match &kind.body {
                Body::Flyer(own, _) if own.home_radius < 1e4 => {
                    (own.home.into(), Vec3::new(1.0, 0.0, 1.0) * own.home_radius)
                }
                _ if kind.half_size().is_some_and(|half| half.x > 1e4) => continue,
                _ => (state.positions[row], Vec3::ZERO),
            };
            (least, most) = (least.min(centre - reach), most.max(centre + reach));
        }
        let (centre, radius) = if least.x > most.x {
            (Vec3::ZERO, 10.0)
        } else {
            (least.midpoint(most), least.distance(most) / 2.0 + 3.0)
        };
        Self { centre, yaw: 0.0, pitch: 0.75, distance: 2.2 * radius.min(widest) }
    }

    fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    /// The metres that the picture's height spans at the centre.
    pub fn span(&self) -> f32 {
        2.0 * self.distance * (FIELD_DEGREES.to_radians() / 2.0).tan()
    }

    /// Where a point falls in a picture of this size, unless it is behind the camera.
    pub fn project(&self, point: [f32; 3], [width, height]: [f32; 2]) -> Option<[f32; 2]> {
        let local = self.rotation().conjugate() * (Vec3::from(point) - self.centre) - Vec3::Z * self.distance;
        let scale = height * self.distance / (self.span() * -local.z);
        (local.z < -0.01 * self.distance).then_some([width / 2.0 + local.x * scale, height / 2.0 - local.y * scale])
    }

    /// The picture's pixels by rows. Each is the mean of `samples` × `samples` rays.
    pub fn render(
        &self,
        perception: &mut Perception,
        world: &World,
        size: [u32; 2],
        samples: u32,
    ) -> Result<Vec<[u8; 3]>, Error> {
        let camera = Camera::pinhole(size[0] * samples, size[1] * samples, FIELD_DEGREES);
        let eye = Eye::new(0, camera.range(0.01 * self.distance, (40.0 * self.distance).clamp(500.0, 1e9)));
        let eye =
            eye.at((self.centre + self.rotation() * Vec3::Z * self.distance).into()).turned(self.rotation().into());
        let looks = perception.look(world, &[eye], &Request::new(Outputs::COLOR))?;
        let (samples, width, mut pixels) = (samples as usize, size[0] as usize, Vec::new());
        for rows in looks.eye(0).color().chunks(width * samples * samples) {
            pixels.extend((0..width).map(|x| {
                let rays = rows.chunks(width * samples).flat_map(|row| &row[x * samples..][..samples]);
                let sum = rays.fold([0; 3], |sum, ray| [0, 1, 2].map(|channel| sum[channel] + u32::from(ray[channel])));
                sum.map(|sum| (sum / (samples * samples) as u32) as u8)
            }));
        }
        Ok(pixels)
    }
}
