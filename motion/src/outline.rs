//! Solids as walkers meet them: seen from above, every one is a rectangle with rounded corners.

use crate::solid::Solid;
use glam::{Vec2, Vec3A, Vec3Swizzles};

/// A solid's outline in X and Z. A disc has a core of no size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// The centre of the core.
    pub centre: Vec2,
    /// The unit direction of the core's first side.
    pub axis: Vec2,
    /// Half the core's sides.
    pub half: Vec2,
    /// How far the edge lies outside the core.
    pub rounding: f32,
}

/// The nearest way from one outline to another.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// Negative where they overlap.
    pub distance: f32,
    /// The unit direction that leads away from the other.
    pub normal: Vec2,
}

/// The heights between which a walker meets things.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// Anything lower is walked over.
    pub bottom: f32,
    /// Anything higher is walked under.
    pub top: f32,
}

impl Span {
    /// Whether two share some height.
    pub fn meets(self, other: Self) -> bool {
        self.bottom < other.top && other.bottom < self.top
    }
}

/// An outline, and the heights at which it is there.
#[derive(Clone, Copy, Debug)]
pub struct Prism {
    outline: Outline,
    /// Of the solid's core.
    span: Span,
    /// How far the solid bulges beyond its core, upwards and downwards too.
    bulge: f32,
}

impl Prism {
    /// It is exact for solids that stand or lie level. For a tilted one it is the rectangle around it.
    pub fn new(solid: &Solid) -> Self {
        let extent = |direction: Vec3A| {
            let local = solid.axes.mul_transpose_vec3a(direction).abs();
            if solid.round {
                local.y * solid.half.y + local.xz().length() * solid.half.x
            } else {
                local.dot(solid.half)
            }
        };
        let level = |direction: Vec2| extent(Vec3A::new(direction.x, 0.0, direction.y));
        let sides = [0, 1, 2].map(|index| solid.axes.col(index).xz() * solid.half[index]);
        let longest = sides.into_iter().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let side = if solid.round { sides[1] } else { longest.unwrap_or_default() };
        let centre = solid.centre.xz();
        let outline = if solid.round && (solid.axes.y_axis.xz().length() < 1e-4 || solid.half == Vec3A::ZERO) {
            Outline::disc(centre, solid.half.x)
        } else {
            let axis = side.normalize_or(Vec2::X);
            Outline { centre, axis, half: Vec2::new(level(axis), level(axis.perp())), rounding: 0.0 }
        };
        let height = extent(Vec3A::Y);
        Self {
            outline,
            span: Span { bottom: solid.centre.y - height, top: solid.centre.y + height },
            bulge: solid.rounding,
        }
    }

    /// Its widest outline within a span, unless it passes above or below.
    #[inline]
    pub fn within(&self, span: Span) -> Option<Outline> {
        let apart = (self.span.bottom - span.top).max(span.bottom - self.span.top);
        if apart >= self.bulge {
            return None;
        }
        let bulge = if apart > 0.0 { (self.bulge * self.bulge - apart * apart).sqrt() } else { self.bulge };
        Some(Outline { rounding: self.outline.rounding + bulge, ..self.outline })
    }
}

impl Outline {
    /// A circle.
    pub fn disc(centre: Vec2, radius: f32) -> Self {
        Self { centre, axis: Vec2::X, half: Vec2::ZERO, rounding: radius }
    }

    /// Whether turning it changes nothing.
    pub fn is_disc(&self) -> bool {
        self.half == Vec2::ZERO
    }

    /// The radius of the circle around it.
    pub fn outer_radius(&self) -> f32 {
        if self.is_disc() { self.rounding } else { self.half.length() + self.rounding }
    }

    /// The same, moved.
    #[must_use]
    pub fn shifted(&self, by: Vec2) -> Self {
        Self { centre: self.centre + by, ..*self }
    }

    fn local(&self, direction: Vec2) -> Vec2 {
        Vec2::new(self.axis.dot(direction), self.axis.perp_dot(direction))
    }

    /// From a disc to this outline.
    #[inline]
    fn gap_of_disc(&self, centre: Vec2, radius: f32) -> Gap {
        let point = self.local(centre - self.centre);
        let beyond = point.abs() - self.half;
        let outside = beyond.max(Vec2::ZERO);
        let (distance, direction) = match outside.length() {
            length if length > 1e-9 => (length, outside / length),
            _ => (beyond.max_element(), Vec2::AXES[beyond.max_position()]),
        };
        Gap { distance: distance - self.rounding - radius, normal: self.axis.rotate(direction * point.signum()) }
    }

    /// From this outline to another. Between two rectangles it is along the side that parts them most, so it errs on the
    /// small side near corners.
    #[inline]
    pub fn gap_to(&self, other: &Self) -> Gap {
        if self.is_disc() {
            return other.gap_of_disc(self.centre, self.rounding);
        }
        if other.is_disc() {
            let gap = self.gap_of_disc(other.centre, other.rounding);
            return Gap { normal: -gap.normal, ..gap };
        }
        let offset = self.centre - other.centre;
        let along = |axis: Vec2| {
            let extents = self.local(axis).abs().dot(self.half) + other.local(axis).abs().dot(other.half);
            let distance = offset.dot(axis).abs() - extents - self.rounding - other.rounding;
            Gap { distance, normal: axis * offset.dot(axis).signum() }
        };
        let others = [self.axis.perp(), other.axis, other.axis.perp()].map(along);
        others.into_iter().fold(along(self.axis), |best, gap| if gap.distance > best.distance { gap } else { best })
    }

    /// How far a disc can go in a unit direction before it touches. One that touches already is free to go away or along.
    #[inline]
    pub fn cast(&self, from: Vec2, direction: Vec2, radius: f32) -> f32 {
        let radius = radius + self.rounding;
        let origin = self.local(from - self.centre);
        let direction = self.local(direction);
        let beyond = (origin.abs() - self.half).max(Vec2::ZERO);
        if beyond.length_squared() <= radius * radius {
            return if (beyond * origin.signum()).dot(direction) < 0.0 { 0.0 } else { f32::INFINITY };
        }
        let inverse = Vec2::select(direction.abs().cmplt(Vec2::splat(1e-9)), Vec2::splat(1e9), direction.recip());
        let middle = -origin * inverse;
        let spread = (self.half + radius) * inverse.abs();
        let enter = (middle - spread).max_element().max(0.0);
        if enter > (middle + spread).min_element() {
            return f32::INFINITY;
        }
        let hit = origin + direction * enter;
        if hit.abs().cmple(self.half).any() {
            return enter;
        }
        // It enters the bounds at a corner, which is round.
        let to_corner = self.half * hit.signum() - origin;
        let slack = radius * radius - to_corner.perp_dot(direction).powi(2);
        let ahead = to_corner.dot(direction);
        if slack > 0.0 && ahead > 0.0 { ahead - slack.sqrt() } else { f32::INFINITY }
    }

    /// Whether it lies across the line between two points.
    #[inline]
    pub fn parts(&self, from: Vec2, to: Vec2) -> bool {
        let (direction, length) = (to - from).normalize_and_length();
        self.cast(from, direction, 0.0) < length
    }
}
