//! What goes into a crowd's step, and what comes out.

use crate::outline::{Outline, Span};
use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};
use mindseye_types::{Route, Shape};

/// Anything lower than this is walked over.
const STEP_HEIGHT: f32 = 0.05;
/// Anyone can be made to give way this fast, in metres a second.
const GIVING_WAY_SPEED: f32 = 1.0;

/// A walker before a step.
#[derive(Clone, Copy, Debug)]
pub struct Walker {
    /// Its first axis points to the walker's right.
    pub outline: Outline,
    /// The heights that it fills.
    pub span: Span,
    /// The unit direction that it faces.
    pub forward: Vec2,
    /// That of its last step.
    pub velocity: Vec2,
    /// `None` while it stands.
    pub wish: Option<Wish>,
}

/// How a walker wants to move.
#[derive(Clone, Copy, Debug)]
pub struct Wish {
    /// A unit direction. With a route, it is where that led when it was found.
    pub direction: Vec2,
    /// Above 0.
    pub speed: f32,
    /// Radians a second.
    pub turn_rate: f32,
    /// The seconds that it keeps between itself and the one ahead.
    pub time_gap: f32,
    /// Where it is going, if it has somewhere to go.
    pub route: Option<Route>,
}

impl Walker {
    /// One that stands upright. A box keeps its corners, and any other shape is round.
    pub fn new(shape: Shape, position: Vec3, forward: Vec2, velocity: Vec2, wish: Option<Wish>) -> Self {
        let (half, rounding) = match shape {
            Shape::Box { half_extents } => (Vec3A::from(half_extents), 0.0),
            Shape::Sphere { radius } => (Vec3A::Y * radius, radius),
            Shape::Capsule { radius, half_height } => (Vec3A::Y * (half_height + radius), radius),
            Shape::Cylinder { radius, half_height } => (Vec3A::Y * half_height, radius),
            other => unreachable!("{other:?} cannot move"),
        };
        let outline = Outline { centre: position.xz(), axis: forward.perp(), half: half.xz(), rounding };
        let span = Span { bottom: position.y - half.y + STEP_HEIGHT.min(half.y), top: position.y + half.y };
        Self { outline, span, forward, velocity, wish }
    }

    /// Half its width, which decides the gaps that it fits through.
    pub fn radius(&self) -> f32 {
        self.outline.half.x + self.outline.rounding
    }

    /// The furthest that it can move in one step, of its own accord or not.
    pub(super) fn max_step(&self, seconds: f32) -> f32 {
        self.wish.map_or(0.0, |wish| wish.speed).max(GIVING_WAY_SPEED) * seconds
    }
}

/// A way round something that a walker's route did not know of.
#[derive(Clone, Debug, PartialEq)]
pub struct Detour {
    /// The points that are left, the next one last.
    pub points: Vec<Vec2>,
    /// The length of the route from where the detour joins it again.
    pub rest: f32,
}

/// Going another walker's way for a moment, because there is no room to let it pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Retreat {
    /// The other's destination. The way there leads out of whatever the two are stuck in.
    pub end: Vec2,
    /// The seconds that are left.
    pub seconds: f32,
}

/// What a walker carries from one step to the next. One that stands has the default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WalkerState {
    /// The radians by which it is steering off its course, to the right.
    pub swerve: f32,
    /// The part of its last step that was too fine for its coordinates. Far from the origin, it would lose speed otherwise.
    pub remainder: Vec2,
    /// The end of the route that the rest is about, and the shortest that the way there has been.
    pub nearest: Option<(Vec2, f32)>,
    /// The seconds since it last got nearer.
    pub stalled: f32,
    /// The seconds until it may next search for a detour.
    pub until_search: f32,
    /// See [`Detour`].
    pub detour: Option<Detour>,
    /// See [`Retreat`].
    pub retreat: Option<Retreat>,
    /// Until its way is this short, those who stand must make room for it: it has found no way round them.
    pub insists_until: Option<f32>,
    /// Whether fixed things leave it no way at all.
    pub is_cut_off: bool,
}

/// What a step has done to a walker.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stride {
    /// How far it has moved.
    pub movement: Vec2,
    /// The unit direction that it now faces.
    pub forward: Vec2,
    /// Whether it is about to run into an obstacle, or made little way in the direction that it wanted.
    pub blocked: bool,
}
