//! Sequences of actions, as a block of controls.

use mindseye_motion::{Action, nearest_action};
use std::ops::Range;

/// Checked controls, shaped (playouts, longest, width).
#[derive(Clone, Copy)]
pub struct Sequences<'a> {
    pub values: &'a [f32],
    /// With 2, the third control is 0.
    pub width: usize,
    pub longest: usize,
    /// By playout, or empty if all are the longest.
    pub lengths: &'a [u32],
}

impl<'a> Sequences<'a> {
    /// Sequences of one length, end to end.
    pub fn of(actions: &'a [Action], length: usize) -> Self {
        Self { values: bytemuck::cast_slice(actions), width: 3, longest: length, lengths: &[] }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.values.len() / (self.width * self.longest)
    }

    #[inline]
    pub fn length(&self, playout: usize) -> usize {
        self.lengths.get(playout).map_or(self.longest, |length| *length as usize)
    }

    #[inline]
    pub fn controls(&self, playout: usize, index: usize) -> [f32; 3] {
        let row = &self.values[(playout * self.longest + index) * self.width..][..self.width];
        [row[0], row[1], row.get(2).copied().unwrap_or(0.0)]
    }

    /// Copies the controls of some playouts into rows of three zeros.
    pub fn widen(&self, playouts: Range<usize>, rows: &mut [[f32; 3]]) {
        let values = &self.values[playouts.start * self.longest * self.width..][..rows.len() * self.width];
        if self.width == 3 {
            return rows.as_flattened_mut().copy_from_slice(values);
        }
        for (row, pair) in rows.iter_mut().zip(values.as_chunks::<2>().0) {
            row[..2].copy_from_slice(pair);
        }
    }

    #[inline]
    pub fn action(&self, playout: usize, index: usize) -> Action {
        nearest_action(self.controls(playout, index))
    }

    /// The number of actions with which all sequences start.
    pub fn common_start(&self) -> usize {
        let is_shared = |index: &usize| {
            let agrees =
                |playout| *index < self.length(playout) && self.action(playout, *index) == self.action(0, *index);
            (0..self.count()).all(agrees)
        };
        (0..self.longest).take_while(is_shared).count()
    }
}

/// Sequences of any lengths up to one, which are made up to it with rests.
#[derive(Clone, Debug)]
pub struct SequenceList {
    actions: Vec<Action>,
    longest: usize,
    lengths: Vec<u32>,
}

impl SequenceList {
    pub fn new(longest: usize) -> Self {
        Self { actions: Vec::new(), longest, lengths: Vec::new() }
    }

    pub fn push(&mut self, actions: impl IntoIterator<Item = Action>) {
        let start = self.actions.len();
        self.actions.extend(actions);
        self.lengths.push((self.actions.len() - start) as u32);
        self.actions.resize(start + self.longest, Action::REST);
    }

    pub fn count(&self) -> usize {
        self.lengths.len()
    }

    pub fn get(&self, index: usize) -> &[Action] {
        &self.actions[index * self.longest..][..self.lengths[index] as usize]
    }

    pub fn view(&self) -> Sequences<'_> {
        Sequences { lengths: &self.lengths, ..Sequences::of(&self.actions, self.longest) }
    }
}
