//! What a walker may do about something that is coming: go on, wait, hurry or step aside. Each is one playout.

use crate::things::Things;
use glam::{Vec2, Vec3Swizzles};
use mindseye_imagination::{Action, Condition, Cost, Goal, Groups, MentalImage, Outcome, Playouts, Timing, Verdict};
use mindseye_motion::nearest_action;
use mindseye_scenario::Avoidance;
use mindseye_types::{Invalid, Movement, facing};

/// Two vectors of the CPU path, and a warp.
pub const COUNT: usize = 32;
/// Imagined steps are about this long, in seconds. Something at 8 m/s moves 2 m in one.
const STEP_SECONDS: f32 = 0.25;
/// What a second within the margin costs, in seconds of delay; and a second of touching, which falls off with the gap.
const INTRUSION: f32 = 10.0;
const CLOSENESS: f32 = 3.0;

/// A velocity that is held for some eighths of the horizon, after which the walker goes on.
#[derive(Clone, Copy)]
struct Manoeuvre {
    /// From its course, to the right.
    degrees: f32,
    /// A share of the greatest speed at which it imagines itself.
    effort: f32,
    eighths: usize,
}

/// The first is to go on.
fn all() -> impl Iterator<Item = Manoeuvre> {
    let ahead = |effort, eighths| Manoeuvre { degrees: 0.0, effort, eighths };
    let waits = [0, 1, 2, 3, 4, 6, 8].map(|eighths| ahead(0.0, eighths));
    let paces = [ahead(1.0, 2), ahead(1.0, 4), ahead(1.0, 8), ahead(0.3, 8)];
    let aside = |degrees| [1, 2, 4].map(|eighths| Manoeuvre { degrees, effort: 1.0, eighths });
    waits.into_iter().chain(paces).chain([40.0, -40.0, 90.0, -90.0, 135.0, -135.0, 180.0].into_iter().flat_map(aside))
}

/// The action for a velocity along X and Z, as a share of the greatest speed.
fn action(velocity: Vec2) -> Action {
    nearest_action([-velocity.y, -velocity.x, 0.0])
}

/// What a walker would do undisturbed.
#[derive(Clone, Copy)]
pub struct Course {
    direction: Vec2,
    /// A share of the greatest speed at which it imagines itself; 0 if it stands.
    effort: f32,
    /// How far it has to go.
    length: f32,
}

impl Course {
    pub fn of(things: &Things, row: usize) -> Self {
        let (heading, pace) = things.movements[row].walk().unwrap_or((things.heading(row), 0.0));
        let length = match things.movements[row] {
            _ if pace == 0.0 => 0.0,
            Movement::GoTo { route, .. } => route.next.distance(things.positions[row].xz()) + route.rest,
            _ => f32::INFINITY,
        };
        Self { direction: facing(heading).xz(), effort: (pace / things.kind(row).imagination.pace).min(1.0), length }
    }

    pub fn action(self) -> Action {
        action(self.direction * self.effort)
    }

    /// How the manoeuvre with this number begins; `None` if that is to go on.
    pub fn first_action(self, number: usize) -> Option<Action> {
        all().nth(number).filter(|manoeuvre| manoeuvre.eighths > 0).map(|manoeuvre| self.action_for(manoeuvre))
    }

    fn velocity(self, manoeuvre: Manoeuvre) -> Vec2 {
        Vec2::from_angle(manoeuvre.degrees.to_radians()).rotate(self.direction) * manoeuvre.effort
    }

    fn action_for(self, manoeuvre: Manoeuvre) -> Action {
        action(self.velocity(manoeuvre))
    }

    /// The number of the cheapest manoeuvre. Its playout gives its danger. Its delay and effort together grow with the square
    /// of its departure from the course, so a walker who is in no danger always goes on.
    pub fn best(self, things: &Things, row: usize, outcomes: &[Outcome]) -> usize {
        let spec = &things.kind(row).imagination;
        let horizon = things.scenario.rate.seconds(spec.every * spec.search.actions as u64) as f32;
        let usual = if self.effort > 0.0 { self.effort.max(0.1) } else { spec.pace.recip() };
        let cost = |manoeuvre: Manoeuvre, outcome: &Outcome| {
            let departure = self.velocity(manoeuvre).distance(self.direction * self.effort) / usual;
            outcome.cost + horizon * manoeuvre.eighths as f32 / 8.0 * departure * departure / 2.0
        };
        let valid = all().zip(outcomes).enumerate().filter(|(_, (_, outcome))| outcome.verdict != Verdict::Invalid);
        let costs = valid.map(|(number, (manoeuvre, outcome))| (number, cost(manoeuvre, outcome)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(number, _)| number)
    }

    /// One who stands has no course to go on with.
    pub fn describe(self, action: Action) -> &'static str {
        let [forward, left, _] = action.controls();
        let velocity = Vec2::new(-left, -forward);
        let ahead = velocity.normalize_or_zero().dot(self.direction);
        match ahead {
            _ if velocity == Vec2::ZERO => "waits",
            0.9.. if velocity.length() < self.effort => "slows down",
            0.9.. => "hurries",
            ..-0.5 => "steps back",
            _ => "steps aside",
        }
    }

    /// All manoeuvres, in an image whose actor is the walker in `row`.
    pub fn playouts(
        self,
        things: &Things,
        row: usize,
        image: MentalImage,
        avoidance: &Avoidance,
    ) -> Result<Playouts, Invalid> {
        let spec = &things.kind(row).imagination;
        let actions = spec.search.actions;
        let action_seconds = things.scenario.rate.seconds(spec.every) as f32;
        let steps = (action_seconds / STEP_SECONDS).ceil();
        let max_stride = things.walking_speed(row) * spec.pace * action_seconds;

        let go_on = self.action();
        let mut sequences = Vec::with_capacity(COUNT * actions);
        for manoeuvre in all() {
            let held = (manoeuvre.eighths * actions).div_ceil(8);
            sequences.extend(std::iter::repeat_n(self.action_for(manoeuvre), held));
            let ahead = if manoeuvre.degrees == 0.0 { manoeuvre.effort * max_stride * held as f32 } else { 0.0 };
            let is_under_way = |index: usize| ahead + self.effort * max_stride * (index as f32) < self.length;
            sequences.extend((0..actions - held).map(|index| if is_under_way(index) { go_on } else { Action::REST }));
        }
        let sequences: Vec<&[Action]> = sequences.chunks(actions).collect();
        Playouts::new(image, danger(avoidance), Timing::new(action_seconds / steps, steps as u32), &sequences)
    }
}

fn danger(avoidance: &Avoidance) -> Goal {
    let is_too_near = Condition::near(avoidance.label, Groups::ACTOR, avoidance.margin).between_surfaces();
    Goal::aimless()
        .running(Cost::holds(is_too_near), INTRUSION)
        .running(Cost::clearance(avoidance.label, avoidance.margin / 2.0), CLOSENESS)
}
