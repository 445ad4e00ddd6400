//! An image and a goal, compiled once.

use crate::cast::Cast;
use crate::goal::Goal;
use crate::image::MentalImage;
use crate::layout::Layout;
use crate::timing::Timing;
use mindseye_types::Invalid;
use std::sync::{Arc, OnceLock};

/// All that the playouts of one image have in common, from any start.
#[derive(Debug)]
pub struct Premise {
    pub cast: Arc<Cast>,
    /// Its terms are in the order of their roles.
    pub goal: Goal,
    pub timing: Timing,
    /// Without and with shared tracks.
    layouts: [OnceLock<Result<Layout, Invalid>>; 2],
}

impl Premise {
    pub fn new(image: MentalImage, mut goal: Goal, timing: Timing) -> Result<Self, Invalid> {
        image.validate().map_err(|error| error.within("image"))?;
        goal.validate().map_err(|error| error.within("goal"))?;
        goal.terms.sort_by_key(|term| term.role);
        Ok(Self { cast: Cast::new(image, timing.step_seconds).into(), goal, timing, layouts: Default::default() })
    }

    /// Fails, with the reason, for what only the physics tier can play out.
    pub fn layout(&self, shares: bool) -> Result<&Layout, Invalid> {
        let layout = self.layouts[usize::from(shares)].get_or_init(|| Layout::new(&self.cast, &self.goal, shares));
        layout.as_ref().map_err(Invalid::clone)
    }
}
