//! The controls of a batch's playouts.

use crate::sequences::Sequences;
use mindseye_motion::Drive;
use mindseye_types::{Invalid, check};

/// A borrowed block of controls, shaped (starts, playouts, actions, controls).
///
/// With 1 for the starts, every start plays the same. The last axis is an [`Action`](crate::Action)'s: a flyer takes three
/// controls, a walker two or three, and other drives two.
#[derive(Clone, Copy, Debug)]
pub struct Controls<'a> {
    values: &'a [f32],
    pub(crate) shape: [usize; 4],
}

impl<'a> Controls<'a> {
    /// Refuses values that do not fill the shape, or are not from −1 to 1.
    pub fn new(values: &'a [f32], shape: [usize; 4]) -> Result<Self, Invalid> {
        let wanted = shape.iter().try_fold(1_usize, |all, length| all.checked_mul(*length));
        let problem = format_args!("has {} values, which is not the shape {shape:?}", values.len());
        check::that(wanted == Some(values.len()), "controls", problem)?;
        check::that(
            !values.is_empty(),
            "controls",
            format_args!("has the shape {shape:?}, and needs at least one of each"),
        )?;
        let is_in_range = |value: &f32| value.abs() <= 1.0;
        // Without an early exit, it runs in vectors.
        if values.iter().fold(true, |all, value| all & is_in_range(value)) {
            return Ok(Self { values, shape });
        }
        let index = values.iter().take_while(|value| is_in_range(value)).count();
        let place = [0, 1, 2, 3].map(|axis| index / shape[axis + 1..].iter().product::<usize>() % shape[axis]);
        Err(Invalid::new(format!("controls{place:?}"), format!("must be from -1 to 1, but is {}", values[index])))
    }

    pub(crate) fn check_fit(&self, starts: usize, drive: Drive) -> Result<(), Invalid> {
        let [given, _, _, width] = self.shape;
        check::that(
            given == 1 || given == starts,
            "controls",
            format_args!("are for {given} starts, but there are {starts}"),
        )?;
        let (widths, meaning) = match drive {
            Drive::Walker => (2..=3, "a walker takes speed, turn and perhaps jump"),
            Drive::Unicycle => (2..=2, "a unicycle takes speed and turn"),
            Drive::Car => (2..=2, "a car takes speed and steering"),
            Drive::Flyer => (3..=3, "a flyer takes forward, left and up"),
            _ => (2..=2, "a holonomic drive takes forward and left"),
        };
        check::that(widths.contains(&width), "controls", format_args!("have {width} along their last axis; {meaning}"))
    }

    pub(crate) fn of_start(&self, start: usize) -> Sequences<'a> {
        let [starts, playouts, longest, width] = self.shape;
        let length = playouts * longest * width;
        Sequences { values: &self.values[start % starts * length..][..length], width, longest, lengths: &[] }
    }
}
