//! The labels by which goals and models pick things.

/// A set of labels. Goals and models pick things by them: a thing counts if it has any of those that are asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Groups(pub(crate) u32);

impl Groups {
    /// No label.
    pub const NONE: Self = Self(0);
    /// The actor has this without being given it.
    pub const ACTOR: Self = Self(1);
    /// What [`Goal::reach`](crate::Goal::reach) is after.
    pub const SOUGHT: Self = Self(2);
    /// How many labels are yours to give a meaning.
    pub const NUMBERED: usize = 30;

    /// One of your own labels; `None` from [`NUMBERED`](Self::NUMBERED) on.
    pub const fn numbered(number: usize) -> Option<Self> {
        if number < Self::NUMBERED { Some(Self(4 << number)) } else { None }
    }

    /// Whether the two sets have a label in common.
    pub fn any_of(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}

impl std::ops::BitOr for Groups {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
