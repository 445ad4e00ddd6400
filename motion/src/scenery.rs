//! The fixed things among which rigid and driven bodies move.

use crate::bounds::Bounds;
use crate::material::Finish;
use crate::solid::{Contact, Solid};
use crate::solid_mesh::{PlacedMesh, SolidMesh};
use glam::{Quat, Vec3, Vec3A};
use mindseye_shaders::sketch::{FOOTING_GAP, FOOTING_SLOPE, PUSHES};
use mindseye_types::Shape;

/// An overlap that Rapier puts up with, in metres.
const SLOP: f32 = 0.01;

/// A fixed thing.
#[derive(Clone, Debug)]
pub struct Fixture {
    /// One that has a [`Solid`], unless there is a `mesh`.
    pub shape: Shape,
    /// It takes the place of the shape.
    pub mesh: Option<SolidMesh>,
    /// Its centre.
    pub position: Vec3,
    /// At unit length.
    pub rotation: Quat,
    /// What it is like to slide on and to hit.
    pub finish: Finish,
}

/// Fixtures, which are named by their number.
#[derive(Debug, Default)]
pub struct Scenery {
    pub(crate) fixtures: Vec<Fixture>,
    /// The primitives among them.
    pub solids: Vec<Solid>,
    /// By solid.
    pub bounds: Vec<Bounds>,
    /// The rest.
    pub meshes: Vec<PlacedMesh>,
    /// The number of each solid, and of each mesh.
    pub(crate) solid_numbers: Vec<usize>,
    mesh_numbers: Vec<usize>,
}

impl Scenery {
    /// Places them.
    pub fn new(fixtures: Vec<Fixture>) -> Self {
        let mut scenery = Self::default();
        for (number, Fixture { shape, mesh, position, rotation, .. }) in fixtures.iter().enumerate() {
            if let Some(mesh) = mesh {
                scenery.meshes.push(PlacedMesh::new(mesh, *position, *rotation));
                scenery.mesh_numbers.push(number);
            } else {
                scenery.solids.push(Solid::new(*shape, *position, *rotation).expect("shapes are checked first"));
                scenery.solid_numbers.push(number);
            }
        }
        Self { fixtures, bounds: scenery.solids.iter().map(Bounds::of).collect(), ..scenery }
    }

    /// The solids that may be within `reach` of a point.
    #[inline]
    pub fn near(&self, point: Vec3A, reach: f32) -> impl Iterator<Item = &Solid> + Clone {
        let all = self.solids.iter().zip(&self.bounds);
        all.filter(move |(_, bounds)| bounds.meets(point - reach, point + reach)).map(|(solid, _)| solid)
    }

    /// Whether no fixture stands between two points, but for those of some numbers.
    pub fn is_clear(&self, from: Vec3A, to: Vec3A, except: [Option<usize>; 2]) -> bool {
        let counts = |number: &usize| !except.contains(&Some(*number));
        let is_near = |index: &usize| self.bounds[*index].meets(from.min(to), from.max(to));
        let mut solids = (0..self.bounds.len()).filter(is_near);
        let mut meshes = self.meshes.iter().zip(&self.mesh_numbers);
        !solids.any(|index| self.solids[index].hides(from, to) && counts(&self.solid_numbers[index]))
            && !meshes.any(|(mesh, number)| counts(number) && mesh.hides(from, to))
    }

    /// How a body stands against whatever may be nearer to it than `within`.
    pub fn contacts<'a>(&'a self, body: &'a Solid, within: f32) -> impl Iterator<Item = Contact> + 'a {
        let reach = body.outer_radius() + within;
        let near = self.near(body.centre, reach).filter(move |solid| solid.may_be_within(body.centre, reach));
        near.map(|solid| body.separation(solid))
            .chain(self.meshes.iter().flat_map(move |mesh| mesh.contacts(body, within)))
    }

    /// Whether a body has one of them underfoot.
    pub fn carries(&self, body: &Solid) -> bool {
        self.contacts(body, FOOTING_GAP).any(Contact::is_footing)
    }

    /// The level move that takes a body out of the walls that it is in. `None` if it is wedged between them.
    pub(crate) fn room_for(&self, body: &Solid) -> Option<Vec3A> {
        let mut moved = *body;
        for _ in 0..=PUSHES {
            let in_walls = |contact: &Contact| contact.distance < -SLOP && contact.normal.y.abs() < FOOTING_SLOPE;
            let deepest = self.contacts(&moved, 0.0).filter(in_walls).min_by(|a, b| a.distance.total_cmp(&b.distance));
            let Some(deepest) = deepest else { return Some(moved.centre - body.centre) };
            moved.centre -= deepest.distance * deepest.normal.with_y(0.0);
        }
        None
    }
}
