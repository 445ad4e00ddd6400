//! Contact with fixed shapes, for whatever Rapier does not move.

use crate::solid::{Contact, Solid};
use glam::{Vec3A, Vec3Swizzles};
use mindseye_shaders::sketch::{FOOTING_GAP, FOOTING_RISE, FOOTING_SLOPE};

/// Rapier's own cap on speed, in metres per second. It holds for every model.
pub const MAX_SPEED: f32 = 400.0;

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

/// A vector's level part, at unit length unless it has none.
#[inline]
pub fn level_direction(vector: Vec3A) -> Vec3A {
    vector.with_y(0.0) / vector.xz().length().max(1e-6)
}

/// Into how many parts a move must be cut so that a ball's centre never crosses a surface.
#[inline]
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
    let supports = |contact: Contact| contact.distance - ball.radius < FOOTING_GAP && contact.normal.y > FOOTING_SLOPE;
    ball.velocity.y < FOOTING_RISE && near.map(|solid| solid.contact(ball.position)).any(supports)
}
