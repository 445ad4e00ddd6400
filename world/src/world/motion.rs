//! Setting poses and velocities, a column at a time.

use super::World;
use crate::revisions::Change;
use glam::{Quat, Vec3};
use mindseye_types::{Invalid, Spread, Workers, check};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};

/// A value for each row of a world.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each is the world's column of its name")]
pub struct MotionColumns<'a> {
    pub positions: &'a [[f32; 3]],
    pub rotations: &'a [[f32; 4]],
    pub velocities: &'a [[f32; 3]],
    pub angular_velocities: &'a [[f32; 3]],
}

impl World {
    pub(super) fn check_rows(&self, field: &str, first_row: usize, count: usize) -> Result<(), Invalid> {
        let end = first_row.saturating_add(count);
        let rows = self.len();
        check::that(end <= rows, field, format_args!("would end at row {end}, but there are {rows} rows"))
    }

    pub(super) fn check_column(&self, field: &str, first_row: usize, values: &[[f32; 3]]) -> Result<(), Invalid> {
        self.check_rows(field, first_row, values.len())?;
        if check::are_finite(values.as_flattened()) {
            return Ok(());
        }
        values.iter().enumerate().try_for_each(|(index, value)| {
            check::finite(field, value).or_else(|_| check::finite(&format!("{field}[{index}]"), value))
        })
    }

    /// Gives the rotations at unit length, which they nearly always have already.
    fn check_poses<'a>(
        &self,
        first_row: usize,
        positions: &[[f32; 3]],
        rotations: &'a [[f32; 4]],
    ) -> Result<Cow<'a, [[f32; 4]]>, Invalid> {
        let problem = format_args!("has {} rows, but `positions` has {}", rotations.len(), positions.len());
        check::that(rotations.len() == positions.len(), "rotations", problem)?;
        self.check_column("positions", first_row, positions)?;
        if are_unit(rotations) {
            return Ok(rotations.into());
        }
        let normalised = |(index, rotation): (usize, &[f32; 4])| {
            check::rotation("", *rotation).or_else(|_| check::rotation(&format!("rotations[{index}]"), *rotation))
        };
        rotations.iter().enumerate().map(normalised).collect()
    }

    /// Places the entities from `first_row` on, and leaves their velocities as they are.
    pub fn set_poses(
        &mut self,
        first_row: usize,
        positions: &[[f32; 3]],
        rotations: &[[f32; 4]],
    ) -> Result<(), Invalid> {
        let rotations = self.check_poses(first_row, positions, rotations)?;
        self.positions[first_row..][..positions.len()].copy_from_slice(positions);
        self.rotations[first_row..][..rotations.len()].copy_from_slice(&rotations);
        self.revisions.note(Change::Poses);
        Ok(())
    }

    /// As [`set_poses`](Self::set_poses), and gives each entity the velocities that take it there in `seconds`.
    pub fn move_to(
        &mut self,
        first_row: usize,
        positions: &[[f32; 3]],
        rotations: &[[f32; 4]],
        seconds: f32,
    ) -> Result<(), Invalid> {
        check::positive("seconds", &[seconds])?;
        self.check_poses(first_row, positions, rotations)?;
        for (row, (position, rotation)) in (first_row..).zip(positions.iter().zip(rotations)) {
            self.velocities[row] = ((Vec3::from(*position) - Vec3::from(self.positions[row])) / seconds).into();
            let turn = Quat::from_array(*rotation).normalize() * Quat::from_array(self.rotations[row]).conjugate();
            // q and −q are one rotation; take the short way round.
            let turn = if turn.w < 0.0 { -turn } else { turn };
            let still = *rotation == self.rotations[row];
            self.angular_velocities[row] = if still { [0.0; 3] } else { (turn.to_scaled_axis() / seconds).into() };
        }
        self.revisions.note(Change::Velocities);
        self.set_poses(first_row, positions, rotations)
    }

    /// Sets the velocities of the entities from `first_row` on. `angular` may be empty, which leaves those as they are.
    pub fn set_velocities(
        &mut self,
        first_row: usize,
        linear: &[[f32; 3]],
        angular: &[[f32; 3]],
    ) -> Result<(), Invalid> {
        self.check_column("linear", first_row, linear)?;
        self.check_column("angular", first_row, angular)?;
        self.velocities[first_row..][..linear.len()].copy_from_slice(linear);
        self.angular_velocities[first_row..][..angular.len()].copy_from_slice(angular);
        self.revisions.note(Change::Velocities);
        Ok(())
    }

    /// Stops all that these worlds do not share with others, so that eyes see no motion after a teleport.
    pub fn clear_motion(&mut self, worlds: &[u32]) {
        let worlds: FxHashSet<u32> = worlds.iter().copied().collect();
        for (row, _) in self.roles.iter().enumerate().filter(|(_, role)| worlds.contains(&role.world)) {
            self.velocities[row] = [0.0; 3];
            self.angular_velocities[row] = [0.0; 3];
        }
        self.revisions.note(Change::Velocities);
    }

    pub(super) fn set_motion_on(&mut self, workers: &impl Workers, columns: MotionColumns<'_>) -> Result<(), Invalid> {
        const SHARE: usize = 2048;
        let MotionColumns { positions, rotations, velocities, angular_velocities } = columns;
        let is_plain = AtomicBool::new(true);
        let shares = (
            self.positions.par_chunks_mut(SHARE),
            self.rotations.par_chunks_mut(SHARE),
            self.velocities.par_chunks_mut(SHARE),
            self.angular_velocities.par_chunks_mut(SHARE),
        );
        shares.into_par_iter().enumerate().spread(workers, 1, |(share, stored)| {
            let rows = share * SHARE..share * SHARE + stored.0.len();
            let mut vectors = [(stored.0, positions), (stored.2, velocities), (stored.3, angular_velocities)];
            let is_finite = |(_, new): &(_, &[[f32; 3]])| check::are_finite(new[rows.clone()].as_flattened());
            if vectors.iter().all(is_finite) && are_unit(&rotations[rows.clone()]) {
                vectors.iter_mut().for_each(|(stored, new)| stored.copy_from_slice(&new[rows.clone()]));
                stored.1.copy_from_slice(&rotations[rows]);
            } else {
                is_plain.store(false, Ordering::Relaxed);
            }
        });
        self.revisions.note(Change::Poses);
        self.revisions.note(Change::Velocities);
        if !is_plain.into_inner() {
            self.set_poses(0, positions, rotations)?;
            self.set_velocities(0, velocities, angular_velocities)?;
        }
        Ok(())
    }
}

/// It has no early exit, so that it runs in vectors.
fn are_unit(rotations: &[[f32; 4]]) -> bool {
    rotations.iter().fold(true, |all, rotation| all & check::is_unit(*rotation))
}
