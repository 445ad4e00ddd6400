//! Contact with fixed shapes, for whatever Rapier does not move.

use glam::Vec3A;
use mindseye_shaders::sketch::{FOOTING_GAP, FOOTING_RISE, FOOTING_SLOPE};
use mindseye_types::Solid;

/// A moving sphere.
#[derive(Clone, Copy, Debug)]
pub struct Ball {
    /// Its centre.
    pub position: Vec3A,
    /// Metres per second.
    pub velocity: Vec3A,
    /// Its radius.
    pub radius: f32,
}

/// Into how many parts a move must be cut so that a ball's centre never crosses a surface.
pub fn substeps(distance: f32, radius: f32) -> u32 {
    ((distance / radius).ceil() as u32).clamp(1, 1024)
}

impl Ball {
    /// Moves for `seconds`, sliding along what it meets.
    pub fn travel<'a>(&mut self, obstacles: impl IntoIterator<Item = &'a Solid> + Clone, seconds: f32) {
        let parts = substeps(self.velocity.length() * seconds, self.radius);
        for _ in 0..parts {
            self.position += self.velocity * (seconds / parts as f32);
            for solid in obstacles.clone() {
                if !solid.may_be_within(self.position, self.radius) {
                    continue;
                }
                let contact = solid.contact(self.position);
                if contact.distance < self.radius {
                    self.position += (self.radius - contact.distance) * contact.normal;
                    self.velocity -= self.velocity.dot(contact.normal).min(0.0) * contact.normal;
                }
            }
        }
    }
}

/// Whether a ball stands on one of the solids.
pub fn has_footing<'a>(ball: &Ball, solids: impl IntoIterator<Item = &'a Solid>) -> bool {
    let near = solids.into_iter().filter(|solid| solid.may_be_within(ball.position, ball.radius + FOOTING_GAP));
    let mut contacts = near.map(|solid| solid.contact(ball.position));
    ball.velocity.y < FOOTING_RISE
        && contacts.any(|c| c.distance - ball.radius < FOOTING_GAP && c.normal.y > FOOTING_SLOPE)
}
