//! Keeps every submission short. Windows resets a GPU that spends two seconds on one, and Linux and macOS do likewise.
//!
//! A caller estimates each item of its work in operations, which are instructions of one invocation, and cuts the work
//! to fit [`Gpu::allowance`](crate::Gpu::allowance). Estimates need only be in proportion within one kind of [`Work`],
//! since the device is timed on each kind. The cuts differ from run to run, so they must never change a result.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// What a submission should take. It leaves a factor of 40 for a poor estimate, and lets a desktop draw in between.
const TARGET: Duration = Duration::from_millis(50);

/// The first allowance, and the least. A small integrated GPU does 20 times this in a second, and llvmpipe a few times.
const CAUTIOUS: u64 = 1_000_000_000;

/// A kind of work that has a speed of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    /// Looks through eyes.
    Views,
    /// The saliency of ready pictures.
    Pictures,
    /// The steps of real flocks.
    Flocks,
    /// Playouts.
    Sketches,
}

/// The first few of some items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Piece {
    /// How many they are.
    pub items: usize,
    /// Their estimates, added up.
    pub operations: u64,
}

impl Piece {
    /// As many items as fit the allowance, by their estimates. The first is taken even if it is too large.
    pub fn within(allowance: u64, estimates: impl IntoIterator<Item = u64>) -> Self {
        let mut piece = Self::default();
        for estimate in estimates {
            let operations = piece.operations.saturating_add(estimate);
            if piece.items > 0 && operations > allowance {
                break;
            }
            piece = Self { items: piece.items + 1, operations };
        }
        piece
    }
}

/// A submission that is not known to have finished.
struct InFlight {
    at: Instant,
    operations: u64,
}

/// A submission together with those that were still in flight before it. None of them can have started before `since`.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    since: Instant,
    operations: u64,
    /// When the submission itself was made.
    at: Instant,
}

/// Learns how much of one kind of work a device does in [`TARGET`].
///
/// The host sees only that work was over by the time that it asked, and other kinds share the queue. So every speed
/// that it finds is too low, which is the safe side; at worst there is one submission for each `TARGET` that it looked away.
pub(crate) struct Pacer {
    allowance: u64,
    in_flight: VecDeque<InFlight>,
}

impl Default for Pacer {
    fn default() -> Self {
        Self { allowance: CAUTIOUS, in_flight: VecDeque::new() }
    }
}

impl Pacer {
    pub fn allowance(&self) -> u64 {
        self.allowance
    }

    pub fn submitted(&mut self, operations: u64, at: Instant) -> Stretch {
        self.in_flight.push_back(InFlight { at, operations });
        let operations = self.in_flight.iter().map(|earlier| earlier.operations).fold(0, u64::saturating_add);
        Stretch { since: self.in_flight[0].at, operations, at }
    }

    pub fn finished(&mut self, stretch: Stretch, now: Instant) {
        self.in_flight.retain(|other| other.at > stretch.at);
        let taken = now.duration_since(stretch.since).max(Duration::from_micros(1));
        let allowance = (stretch.operations as f64 * TARGET.div_duration_f64(taken)) as u64;
        // A short stretch is mostly latency, and no sign that the device has become slower.
        if taken > TARGET || allowance > self.allowance {
            self.allowance = allowance.max(CAUTIOUS);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LATENCY: f64 = 0.001;

    /// Runs `operations` piece by piece on a device of a given speed, and gives the seconds that each piece took.
    fn run(pacer: &mut Pacer, mut operations: u64, per_second: f64) -> Vec<f64> {
        let start = Instant::now();
        let mut pieces = Vec::new();
        while operations > 0 {
            let piece = pacer.allowance().min(operations);
            let seconds = piece as f64 / per_second;
            let stretch = pacer.submitted(piece, start);
            pacer.finished(stretch, start + Duration::from_secs_f64(LATENCY + seconds));
            operations -= piece;
            pieces.push(seconds);
        }
        pieces
    }

    #[test]
    fn slow_and_fast_devices_both_settle_at_the_target() {
        for per_second in [3e10, 1e12, 5e13] {
            let pieces = run(&mut Pacer::default(), (10.0 * per_second) as u64, per_second);
            assert!(pieces.iter().all(|seconds| *seconds <= 0.05), "{pieces:?}");
            assert!(pieces.len() < 220, "ten seconds went in {} pieces", pieces.len());
        }
    }

    #[test]
    fn a_device_that_slows_down_gets_less_at_once() {
        let mut pacer = Pacer::default();
        run(&mut pacer, 1 << 42, 1e12);
        let pieces = run(&mut pacer, 1 << 40, 1e11);
        assert!(pieces[0] > 0.4 && pieces[1..].iter().all(|seconds| *seconds < 0.051), "{pieces:?}");
    }

    #[test]
    fn small_work_does_not_undo_what_was_learned() {
        let mut pacer = Pacer::default();
        run(&mut pacer, 1 << 42, 1e12);
        let learned = pacer.allowance();
        run(&mut pacer, 1000, 1e12);
        assert_eq!(pacer.allowance(), learned);
    }

    #[test]
    fn submissions_that_are_collected_late_and_together_count_together() {
        let mut pacer = Pacer::default();
        let start = Instant::now();
        let after = |milliseconds| start + Duration::from_millis(milliseconds);
        let stretches: Vec<Stretch> = (0..40).map(|number| pacer.submitted(CAUTIOUS, after(number))).collect();
        for stretch in stretches {
            pacer.finished(stretch, after(100));
        }
        assert_eq!(pacer.allowance(), 20 * CAUTIOUS);
        assert!(pacer.in_flight.is_empty());
    }

    #[test]
    fn a_piece_has_what_fits_and_never_nothing() {
        assert_eq!(Piece::within(10, [4, 6, 1]), Piece { items: 2, operations: 10 });
        assert_eq!(Piece::within(10, [40, 1]), Piece { items: 1, operations: 40 });
        assert_eq!(Piece::within(10, []), Piece { items: 0, operations: 0 });
    }
}
