//! Makes a figure out of tubes, balls, blocks and sheets.

use super::{Gait, Model, Part, Vertex};
use crate::records::{COAT, FIXED, Joint};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// The sides of a tube, by level of detail.
const SIDES: [usize; 3] = [10, 5, 3];

/// A section of a tube: its centre, and its radii across the figure and at right angles to that.
pub type Ring = ([f32; 3], f32, f32);

/// How a joint turns in a cycle, in radians, at the usual speed.
#[derive(Clone, Copy)]
pub struct Swing {
    pub mean: f32,
    pub amplitude: f32,
    /// In cycles.
    pub lag: f32,
}

/// It adds one level of detail to a model. Each piece takes the paint and the joint that were last chosen.
pub struct Sculptor {
    pub level: usize,
    model: Model,
    part: Part,
    pen: Vertex,
    /// From the units of the design to the model's.
    scale: f32,
    shift: Vec3,
}

impl Sculptor {
    pub fn new(level: usize, model: Model) -> Self {
        let part = Part { is_closed: true, ..Part::default() };
        Self { level, model, part, pen: Vertex { color: [255; 4], ..Vertex::default() }, scale: 1.0, shift: Vec3::ZERO }
    }

    pub fn finish(mut self) -> Model {
        self.model.levels.push(vec![self.part]);
        self.model
    }

    /// The design will be multiplied by `scale`, and its origin put at the height `base`.
    pub fn fit(&mut self, scale: f32, base: f32) {
        self.scale = scale;
        self.shift = Vec3::Y * base;
    }

    /// In the units of the design: half its width and its length on the ground, and half its size from afar.
    pub fn measure(&mut self, footprint: [f32; 2], speck: [f32; 2]) {
        self.model.half = Vec3::new(footprint[0] * self.scale, -self.shift.y, footprint[1] * self.scale);
        self.model.speck = Vec2::from(speck) * self.scale;
    }

    pub fn set_gait(&mut self, gait: Gait) {
        self.model.gait = gait;
    }

    pub fn paint(&mut self, paint: u32, [red, green, blue]: [u8; 3]) -> &mut Self {
        self.pen.paint = paint;
        self.pen.color = [red, green, blue, 255];
        self
    }

    /// Its thing's colour, at 255 as it is, and darker below that.
    pub fn coat(&mut self, shade: u8) -> &mut Self {
        self.paint(COAT, [shade; 3])
    }

    pub fn fixed(&mut self, color: [u8; 3]) -> &mut Self {
        self.paint(FIXED, color)
    }

    /// Has `sculpt` make pieces that turn about a new joint, which hangs from the present one.
    pub fn hinged(&mut self, pivot: [f32; 3], axis: Vec3, swing: Swing, sculpt: impl FnOnce(&mut Self)) {
        let parent = self.pen.joint;
        self.model.joints.push(Joint {
            pivot: self.placed(pivot.into()),
            parent,
            axis: axis.into(),
            swing: swing.amplitude,
            bend: swing.mean,
            lag: swing.lag,
            ..Joint::default()
        });
        self.pen.joint = self.model.joints.len() as u32;
        sculpt(self);
        self.pen.joint = parent;
    }

    fn placed(&self, point: Vec3) -> [f32; 3] {
        (point * self.scale + self.shift).into()
    }

    fn vertex(&mut self, point: Vec3) -> u32 {
        self.part.vertices.push(Vertex { position: self.placed(point), ..self.pen });
        self.part.vertices.len() as u32 - 1
    }

    /// Its corners run anticlockwise from outside. Their normals are sums, which the shader brings to unit length.
    fn triangle(&mut self, corners: [u32; 3]) {
        let [a, b, c] = corners.map(|corner| Vec3::from(self.part.vertices[corner as usize].position));
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { return };
        self.part.indices.extend(corners);
        for corner in corners {
            let sum = &mut self.part.vertices[corner as usize].normal;
            *sum = (Vec3::from(*sum) + normal).into();
        }
    }

    /// A smooth tube through rings, with domed ends. A ring without a radius is a tip.
    pub fn tube(&mut self, rings: &[Ring]) -> &mut Self {
        let sides = SIDES[self.level];
        let (first, last) = (rings[0], rings[rings.len() - 1]);
        let axis = (Vec3::from(last.0) - Vec3::from(first.0)).normalize();
        let across = Vec3::X.reject_from(axis).try_normalize().unwrap_or(Vec3::Z);
        let third = axis.cross(across);
        let dome = |(centre, width, depth): Ring, way: f32| {
            ((Vec3::from(centre) + axis * way * 0.5 * width.min(depth)).into(), 0.0, 0.0)
        };
        let mut before: Vec<u32> = Vec::new();
        for (centre, width, depth) in [dome(first, -1.0)].iter().chain(rings).chain(&[dome(last, 1.0)]) {
            let point = |side: usize| {
                let (sine, cosine) = (TAU * side as f32 / sides as f32).sin_cos();
                Vec3::from(*centre) + third * depth * cosine - across * width * sine
            };
            let ring = match width {
                0.0 => vec![self.vertex(point(0)); sides],
                _ => (0..sides).map(|side| self.vertex(point(side))).collect(),
            };
            for side in 0..before.len() {
                let next = (side + 1) % sides;
                self.triangle([before[side], before[next], ring[next]]);
                self.triangle([before[side], ring[next], ring[side]]);
            }
            before = ring;
        }
        self
    }

    /// A round tube between two points, with a radius for each.
    pub fn limb(&mut self, from: [f32; 3], to: [f32; 3], [first, last]: [f32; 2]) -> &mut Self {
        self.tube(&[(from, first, first), (to, last, last)])
    }

    pub fn ball(&mut self, [x, y, z]: [f32; 3], [width, height, depth]: [f32; 3]) -> &mut Self {
        let bands = [6, 3, 2][self.level];
        let ring = |band: usize| {
            let (sine, cosine) = (PI * band as f32 / bands as f32).sin_cos();
            // A coarse ball has its corners further out, so that it looks as large.
            let girth = if band.is_multiple_of(bands) { 0.0 } else { sine * [1.0, 1.15, 1.4][self.level] };
            ([x, y - height * cosine, z], width * girth, depth * girth)
        };
        self.tube(&(0..=bands).map(ring).collect::<Vec<_>>())
    }

    /// A flat, convex face whose corners run anticlockwise from where it is seen.
    pub fn face(&mut self, corners: &[Vec3]) -> &mut Self {
        let corners: Vec<u32> = corners.iter().map(|corner| self.vertex(*corner)).collect();
        for pair in corners[1..].windows(2) {
            self.triangle([corners[0], pair[0], pair[1]]);
        }
        self
    }

    /// A face that is seen from both sides.
    pub fn sheet(&mut self, corners: &[[f32; 3]]) -> &mut Self {
        let mut corners: Vec<Vec3> = corners.iter().copied().map(Vec3::from).collect();
        self.face(&corners);
        corners.reverse();
        self.face(&corners)
    }

    /// Walls between two convex outlines, which run anticlockwise from above.
    pub fn walls(&mut self, lower: &[Vec3], upper: &[Vec3]) -> &mut Self {
        for corner in 0..lower.len() {
            let next = (corner + 1) % lower.len();
            self.face(&[lower[corner], lower[next], upper[next], upper[corner]]);
        }
        self
    }

    pub fn block(&mut self, centre: [f32; 3], half: [f32; 3]) -> &mut Self {
        let outline = |y: f32| {
            let corners = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
            corners.map(|[x, z]| Vec3::from(centre) + Vec3::new(x, y, z) * Vec3::from(half))
        };
        let mut bottom = outline(-1.0);
        bottom.reverse();
        self.walls(&outline(-1.0), &outline(1.0)).face(&outline(1.0)).face(&bottom)
    }
}
