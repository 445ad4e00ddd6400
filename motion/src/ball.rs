//! Contact with fixed shapes, for whatever Rapier does not move.

use crate::solid::{Contact, Solid};
use crate::solid_mesh::PlacedMesh;
use glam::Vec3A;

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

/// A vector at unit length unless it has none. Only its level part counts, unless it is for something that `climbs`.
#[inline]
pub fn direction_of(vector: Vec3A, climbs: bool) -> Vec3A {
    let free = if climbs { vector } else { vector.with_y(0.0) };
    free / free.length().max(1e-6)
}

/// Into how many parts a move must be cut so that a ball's centre never crosses a surface.
#[inline]
pub fn substeps(distance: f32, radius: f32) -> u32 {
    ((distance / radius).ceil() as u32).clamp(1, 1024)
}

impl Ball {
    /// Moves for `seconds`, sliding along what it meets.
    pub fn travel<'a>(
        &mut self,
        solids: impl IntoIterator<Item = &'a Solid> + Clone,
        meshes: &[PlacedMesh],
        seconds: f32,
    ) {
        let parts = substeps(self.velocity.length() * seconds, self.radius);
        for _ in 0..parts {
            self.position += self.velocity * (seconds / parts as f32);
            for solid in solids.clone() {
                if solid.may_be_within(self.position, self.radius) {
                    self.give_way(solid.contact(self.position));
                }
            }
            for mesh in meshes {
                if let Some(contact) = mesh.contact(self.position, self.radius) {
                    self.give_way(contact);
                }
            }
        }
    }

    #[inline]
    fn give_way(&mut self, contact: Contact) {
        if contact.distance < self.radius {
            self.position += (self.radius - contact.distance) * contact.normal;
            self.velocity -= self.velocity.dot(contact.normal).min(0.0) * contact.normal;
        }
    }
}
