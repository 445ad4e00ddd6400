//! Makes one surface of flush solids, such as the tiles of a floor.
//!
//! Rapier holds a body against each solid alone, so the edge of the next tile would trip it. A contact with a solid is
//! dropped where the whole solid lies behind the surface of a neighbour that touches it there.

use crate::scenery::Scenery;
use crate::solid::Solid;
use glam::Vec3A;
use rapier3d::prelude::{ContactModificationContext, PhysicsHooks};

/// Surfaces that are out of line by less than this are flush, in metres.
const FLUSH: f32 = 1e-3;
/// How far off a solid's surface the neighbour's is looked at.
const PROBE: f32 = 0.02;

/// The solids that are flush with others.
#[derive(Default)]
pub struct Seams {
    /// By fixture: itself and then its neighbours, or nothing if it has none.
    neighbourhoods: Vec<Vec<Solid>>,
}

impl Seams {
    pub fn new(scenery: &Scenery) -> Self {
        let mut neighbourhoods = vec![Vec::new(); scenery.fixtures.len()];
        let flat = scenery.solids.iter().zip(&scenery.solid_numbers).filter(|(solid, _)| solid.rounding == 0.0);
        let mut by_left_end: Vec<_> = flat.map(|(solid, number)| (solid.reach(), solid, *number)).collect();
        by_left_end.sort_by(|(a, one, _), (b, other, _)| (one.centre.x - a.x).total_cmp(&(other.centre.x - b.x)));
        for (index, (reach, one, number)) in by_left_end.iter().enumerate() {
            for (other_reach, other, other_number) in &by_left_end[index + 1..] {
                let offset = other.centre - one.centre;
                let room = *reach + *other_reach + FLUSH;
                if offset.x > room.x {
                    break;
                }
                if offset.abs().cmple(room).all() && are_flush(one, other) {
                    for (number, own, neighbour) in [(number, one, other), (other_number, other, one)] {
                        let neighbourhood = &mut neighbourhoods[*number];
                        neighbourhood.extend(neighbourhood.is_empty().then_some(**own));
                        neighbourhood.push(**neighbour);
                    }
                }
            }
        }
        Self { neighbourhoods }
    }

    pub fn has_neighbours(&self, fixture: usize) -> bool {
        !self.neighbourhoods[fixture].is_empty()
    }
}

/// How far along a direction a solid ends, from a point.
fn extent(solid: &Solid, from: Vec3A, direction: Vec3A) -> f32 {
    (solid.centre - from).dot(direction) + solid.support(direction)
}

/// Whether they touch, and a face of one lies in the plane where the other ends too.
fn are_flush(one: &Solid, other: &Solid) -> bool {
    let axes = [one, other].into_iter().flat_map(|solid| [0, 1, 2].map(|index| solid.axes.col(index)));
    let ends_alike = |normal| (extent(one, one.centre, normal) - extent(other, one.centre, normal)).abs() < FLUSH;
    axes.flat_map(|axis| [axis, -axis]).any(ends_alike) && one.separation(other).distance < FLUSH
}

/// Whether a neighbour's surface takes the place of a solid's, at a point and a normal of the latter.
fn is_covered(solid: &Solid, neighbour: &Solid, point: Vec3A, normal: Vec3A) -> bool {
    if neighbour.contact(point).distance > FLUSH {
        return false;
    }
    let probe = point + PROBE * normal;
    let surface = neighbour.contact(probe);
    let is_behind = extent(solid, probe, surface.normal) + surface.distance < FLUSH;
    surface.distance < -FLUSH || (is_behind && surface.normal.dot(normal) < 1.0 - 1e-6)
}

/// Only fixtures that have neighbours ask for it. Their colliders carry their numbers.
impl PhysicsHooks for Seams {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let is_first = context.rigid_body1.is_none();
        let collider = if is_first { context.collider1 } else { context.collider2 };
        let fixture = context.colliders[collider].user_data as usize;
        let Some([solid, neighbours @ ..]) = self.neighbourhoods.get(fixture).map(Vec::as_slice) else { return };
        let Some(manifold) = context.rigid_mut() else { return };
        let normal = Vec3A::from(if is_first { *manifold.normal } else { -*manifold.normal });
        manifold.solver_contacts.retain(|contact| {
            let point = if is_first { contact.anchor1 } else { contact.anchor2 };
            !neighbours.iter().any(|neighbour| is_covered(solid, neighbour, point.into(), normal))
        });
    }
}
