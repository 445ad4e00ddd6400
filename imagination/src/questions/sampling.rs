//! Where action sequences come from.

use mindseye_motion::{Action, Drive, Turn, nearest_action};
use mindseye_types::Stream;

/// Any controls, or for a walker one of the twelve actions, each as likely as any other.
pub fn uniform(drive: Drive, random: &mut Stream) -> Action {
    if drive != Drive::Walker {
        let [forward, left, up] = [(); 3].map(|()| random.between(-1.0, 1.0));
        return nearest_action([forward, left, if drive == Drive::Flyer { up } else { 0.0 }]);
    }
    let choice = random.below(12);
    Action::new(choice.is_multiple_of(2), [Turn::Left, Turn::Straight, Turn::Right][choice / 4], choice % 4 < 2)
}

/// The probabilities of running, jumping, turning left and turning right, for one action.
type Chances = [f32; 4];

/// A body in the air cannot steer, and one that stands gets nowhere.
const PRIOR: Chances = [0.75, 0.2, 0.2, 0.2];
/// How far the first odds lie from the prior towards the last plan.
const WARMTH: f32 = 0.7;
/// How far a refit moves the odds towards the elite's frequencies. What remains keeps every action possible.
const STRIDE: f32 = 0.7;

fn certainly(action: Action) -> Chances {
    [action.runs(), action.jumps(), action.turn() == Turn::Left, action.turn() == Turn::Right].map(f32::from)
}

fn blend(from: Chances, to: Chances, share: f32) -> Chances {
    std::array::from_fn(|index| from[index] + share * (to[index] - from[index]))
}

/// The cross-entropy method's distribution: independent chances for each action of a sequence.
pub struct Odds(Vec<Chances>);

impl Odds {
    pub fn around(plan: &[Action], length: usize) -> Self {
        let chances = |index| plan.get(index).map_or(PRIOR, |action| blend(PRIOR, certainly(*action), WARMTH));
        Self((0..length).map(chances).collect())
    }

    /// A sequence's actions from `first` on. Each repeats the one before with the probability `persistence`.
    pub fn draw(&self, first: usize, persistence: f32, random: &mut Stream) -> impl Iterator<Item = Action> {
        let mut last = None;
        self.0[first..].iter().map(move |&[run, jump, left, right]| {
            // One draw gives four numbers of sixteen bits.
            let bits = random.bits();
            let [for_run, for_jump, for_turn, for_repeat] =
                [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16) / 65536.0);
            let turn = if for_turn < left {
                Turn::Left
            } else if for_turn < left + right {
                Turn::Right
            } else {
                Turn::Straight
            };
            let action = match last {
                Some(last) if for_repeat < persistence => last,
                _ => Action::new(for_run < run, turn, for_jump < jump),
            };
            last = Some(action);
            action
        })
    }

    /// A sequence says nothing of the actions after its end.
    pub fn refit(&mut self, elite: &[&[Action]]) {
        for (index, chances) in self.0.iter_mut().enumerate() {
            let mut mean = *chances;
            for (count, sequence) in (1..).zip(elite) {
                let vote = sequence.get(index).map_or(*chances, |action| certainly(*action));
                mean = blend(mean, vote, 1.0 / count as f32);
            }
            *chances = blend(*chances, mean, STRIDE);
        }
    }
}
