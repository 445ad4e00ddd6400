//! What may be true of an imagined world.

use crate::groups::Groups;
use mindseye_types::{Invalid, check};

/// Something that may be true of an imagined world at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition(pub(crate) Test);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Test {
    Near { pairs: Pairs, within: f32 },
    Tilted { what: Groups, degrees: f32 },
}

/// Each thing of `what` with each other thing of `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pairs {
    pub what: Groups,
    pub to: Groups,
    /// Whether distances are between surfaces, not centres.
    pub surfaces: bool,
    /// If one of `to` must see the other: the degrees of its level field of view.
    pub sight: Option<f32>,
}

impl Pairs {
    pub fn of(what: Groups, to: Groups) -> Self {
        Self { what, to, surfaces: false, sight: None }
    }

    /// Of the angle between where a watcher faces and what it sees; below −1 if it sees all round.
    pub fn min_cosine(&self) -> f32 {
        self.sight.filter(|degrees| *degrees < 360.0).map_or(-2.0, |degrees| (degrees.to_radians() / 2.0).cos())
    }

    /// Whether a foul about them is looked for between steps too.
    pub fn are_swept(&self) -> bool {
        self.surfaces && self.sight.is_none()
    }
}

impl Condition {
    /// The centre of one of `what` is nearer than `within` to that of another thing, of `to`.
    pub fn near(what: Groups, to: Groups, within: f32) -> Self {
        Self(Test::Near { pairs: Pairs::of(what, to), within })
    }

    /// As [`near`](Self::near), with no obstacle between the two.
    pub fn in_sight(what: Groups, of: Groups, within: f32) -> Self {
        Self::seen(what, of, within, 360.0)
    }

    /// As [`in_sight`](Self::in_sight), within a level field of view of so many degrees. A watcher looks where it is
    /// going, and if it stands, along its local −Z.
    pub fn seen(what: Groups, by: Groups, within: f32, field_of_view: f32) -> Self {
        Self(Test::Near { pairs: Pairs { sight: Some(field_of_view), ..Pairs::of(what, by) }, within })
    }

    /// One of `what` touches another thing, of `to`. As a foul, it is found between steps too.
    pub fn touching(what: Groups, to: Groups) -> Self {
        Self::near(what, to, 0.0).between_surfaces()
    }

    /// The local Y of one of `what` leans further than this from upright. Only the physics tier can tell.
    pub fn tilted(what: Groups, degrees: f32) -> Self {
        Self(Test::Tilted { what, degrees })
    }

    /// Measures its distance between surfaces, not centres.
    #[must_use]
    pub fn between_surfaces(mut self) -> Self {
        if let Test::Near { pairs, .. } = &mut self.0 {
            pairs.surfaces = true;
        }
        self
    }
}

impl Test {
    pub fn validate(&self) -> Result<(), Invalid> {
        match *self {
            Self::Near { pairs, within } => {
                check::between("field_of_view", pairs.sight.unwrap_or(0.0), 0.0, 360.0)?;
                check::not_negative("within", within)
            }
            Self::Tilted { degrees, .. } => check::between("degrees", degrees, 0.0, 180.0),
        }
    }
}
