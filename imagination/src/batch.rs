//! An image that is compiled once, and played from starts that change.

use crate::goal::Goal;
use crate::image::{MentalImage, check_velocity};
use crate::premise::Premise;
use crate::rollouts::Rollouts;
use crate::start::Situation;
use crate::tiers::Tier;
use crate::timing::{self, Timing};
use glam::Quat;
use mindseye_motion::{Action, Drive, Limits};
use mindseye_types::{Invalid, check};
use std::sync::Arc;

/// A compiled image and goal, with one or more starts. Each start has its own poses and velocities.
///
/// The setters take a row for each start and thing, or a row for each thing, which then holds for all starts. One that
/// fails changes nothing.
#[derive(Clone, Debug)]
pub struct Batch {
    pub(crate) premise: Arc<Premise>,
    pub(crate) situations: Vec<Situation>,
    pub(crate) tier: Tier,
    pub(crate) trace_every: Option<u32>,
}

impl Batch {
    /// The most starts times things.
    pub const MAX_STATES: usize = 1 << 24;

    /// A batch with one start: the image's own.
    pub fn new(image: MentalImage, goal: Goal, timing: Timing) -> Result<Self, Invalid> {
        timing.validate(1)?;
        let premise = Premise::new(image, goal, timing)?;
        let cast = &premise.cast;
        let floats = Limits::new(cast.gait, cast.image.gravity, timing.step_seconds).floats;
        let has_ground = cast.fixed.len() + cast.bodies.len() > 1;
        let problem = "has nothing for the actor to drive on; add a plane, or set `gravity` to 0";
        check::that(floats || has_ground || cast.gait.drive == Drive::Walker, "image", problem)?;
        let situations = vec![Situation::of(&cast.image)];
        Ok(Self { premise: premise.into(), situations, tier: Tier::Auto, trace_every: None })
    }

    /// The number of starts.
    pub fn starts(&self) -> usize {
        self.situations.len()
    }

    /// Drops the last starts, or adds copies of the first.
    pub fn set_starts(&mut self, starts: usize) -> Result<(), Invalid> {
        check::between("starts", starts, 1, (Self::MAX_STATES / self.things()).min(timing::MAX_SEQUENCES))?;
        if starts != self.starts() {
            self.situations.resize(starts, self.situations[0].clone());
        }
        Ok(())
    }

    /// Chooses the tier that plays it.
    pub fn set_tier(&mut self, tier: Tier) {
        self.tier = tier;
    }

    /// Gives each outcome a [`Trajectory`](crate::Trajectory) with a frame every so many steps, or none.
    pub fn set_trace_every(&mut self, every: Option<u32>) {
        self.trace_every = every;
    }

    /// Sets the centres.
    pub fn set_positions(&mut self, rows: &[[f32; 3]]) -> Result<(), Invalid> {
        let check = |row: &[f32; 3]| check::finite("", row);
        self.set("positions", rows, check, |situation, thing, row| situation.motions[thing].position = row.into())
    }

    /// Sets the rotations, as quaternions.
    pub fn set_rotations(&mut self, rows: &[[f32; 4]]) -> Result<(), Invalid> {
        let check = |row: &[f32; 4]| check::rotation("", *row).map(drop);
        self.set("rotations", rows, check, |situation, thing, row| {
            situation.motions[thing].rotation = Quat::from_array(row).normalize();
        })
    }

    /// Sets the velocities. Those of fixed things are unused.
    pub fn set_velocities(&mut self, rows: &[[f32; 3]]) -> Result<(), Invalid> {
        let check = |row: &[f32; 3]| check_velocity("", *row);
        self.set("velocities", rows, check, |situation, thing, row| situation.motions[thing].velocity = row.into())
    }

    /// Sets the angular velocities, which only rigid things use.
    pub fn set_angular_velocities(&mut self, rows: &[[f32; 3]]) -> Result<(), Invalid> {
        let check = |row: &[f32; 3]| check::finite("", row);
        self.set("angular_velocities", rows, check, |situation, thing, row| {
            situation.motions[thing].angular_velocity = row.into();
        })
    }

    /// Sets the standard deviations of the position and of the velocity, from which a planner samples.
    pub fn set_uncertainties(&mut self, rows: &[[f32; 2]]) -> Result<(), Invalid> {
        let check = |row: &[f32; 2]| row.iter().try_for_each(|deviation| check::not_negative("", *deviation));
        self.set("uncertainties", rows, check, |situation, thing, row| situation.uncertainties[thing] = row)
    }

    /// Sets what each start's actor did just before, from which [`Cost::smoothness`](crate::Cost::smoothness) counts.
    pub fn set_last_actions(&mut self, actions: &[Option<Action>]) -> Result<(), Invalid> {
        let problem = format_args!("are {}, but there are {} starts", actions.len(), self.starts());
        check::that([1, self.starts()].contains(&actions.len()), "last_actions", problem)?;
        for (situation, action) in self.situations.iter_mut().zip(actions.iter().cycle()) {
            situation.last_action = *action;
        }
        Ok(())
    }

    /// Replaces the starts by the ends of playouts of this batch, each given by its start and its number.
    pub fn go_on_from(&mut self, rollouts: &Rollouts, playouts: &[(usize, usize)]) -> Result<(), Invalid> {
        check::that(Arc::ptr_eq(&self.premise, &rollouts.premise), "rollouts", "are of another batch")?;
        let ends = playouts.iter().map(|(start, playout)| rollouts.end(*start, *playout));
        let ends = ends.collect::<Result<Vec<_>, _>>()?;
        self.set_starts(ends.len())?;
        self.situations = ends;
        Ok(())
    }

    /// The image as one start has it. `None` if there is no such start.
    pub fn image(&self, start: usize) -> Option<MentalImage> {
        let Situation { motions, uncertainties, .. } = self.situations.get(start)?;
        let mut image = self.premise.cast.image.clone();
        for ((thing, motion), uncertainties) in image.things.iter_mut().zip(motions).zip(uncertainties) {
            thing.set_motion(*motion);
            [thing.uncertainty, thing.velocity_uncertainty] = *uncertainties;
        }
        Some(image)
    }

    /// Compiles it anew with the models of an image that has the same things, as a [`Pool`](crate::Pool) assigns them.
    pub fn set_models(&mut self, image: MentalImage) -> Result<(), Invalid> {
        let problem = format_args!("has {} things, but the batch has {}", image.things.len(), self.things());
        check::that(image.things.len() == self.things(), "image", problem)?;
        self.premise = Premise::new(image, self.premise.goal.clone(), self.premise.timing)?.into();
        Ok(())
    }

    pub(crate) fn things(&self) -> usize {
        self.premise.cast.image.things.len()
    }

    fn set<T: Copy>(
        &mut self,
        field: &str,
        rows: &[T],
        check: impl Fn(&T) -> Result<(), Invalid>,
        write: impl Fn(&mut Situation, usize, T),
    ) -> Result<(), Invalid> {
        let things = self.things();
        let starts = self.starts();
        let problem = format_args!("has {} rows, but there are {starts} starts of {things} things", rows.len());
        check::that(rows.len() == things || rows.len() == starts * things, field, problem)?;
        for (index, row) in rows.iter().enumerate() {
            check(row)
                .map_err(|error| check::renamed(error, format!("{field}{:?}", [index / things, index % things])))?;
        }
        for (situation, rows) in self.situations.iter_mut().zip(rows.chunks(things).cycle()) {
            for (thing, row) in rows.iter().enumerate() {
                write(situation, thing, *row);
            }
        }
        Ok(())
    }
}
