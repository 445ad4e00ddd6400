//! Where each walker heads in this step, and how far it has to go.

use super::detour::{self, Avoiding};
use super::surroundings::{GRAZE, Surroundings, free_distance_grazing};
use super::walker::{Detour, Retreat, Walker, WalkerState};
use glam::Vec2;
use mindseye_types::{Route, Way};

/// A way must get this much shorter to count as progress.
const PROGRESS: f32 = 0.2;
/// A route whose end moves by more than this is a new one.
const SAME_END: f32 = 0.5;
/// The seconds without progress after which a walker looks for a detour, and those between searches that find none.
const PATIENCE: f32 = 1.0;
const RETRY_SECONDS: f32 = 5.0;
/// Things that are further ahead than this are not what holds it up.
const NEAR: f32 = 2.5;
/// A walker that has found no way round those who stand has them make room over this distance.
const INSISTING: f32 = 3.0;
/// A retreat lasts this long, and ends this far from where it leads, so as not to block that place.
const RETREAT_SECONDS: f32 = 1.0;
const KEEP_CLEAR: f32 = 2.0;
/// One who retreats counts as this much further on, so that it goes first even from beside the one that it retreats from.
const RETREAT_LEAD: f32 = 0.5;
/// A point of a way has been reached from this far.
const REACHED: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub struct Course {
    /// A unit direction, or zero for one who stands.
    pub direction: Vec2,
    /// How far it goes straight.
    pub to_next: f32,
    /// How far it is from having arrived, in a straight line.
    pub to_arrival: f32,
    /// The length of its whole way.
    pub remaining: f32,
    /// See [`WalkerState::swerve`].
    pub swerve: f32,
    /// Where it is going, if anywhere.
    pub end: Option<Vec2>,
    pub is_stalled: bool,
    pub is_on_detour: bool,
    pub insists: bool,
    pub is_retreating: bool,
}

impl Course {
    /// The lower has the right of way, so the one who goes first goes on being first.
    pub fn precedence(&self) -> f32 {
        self.remaining + if self.is_retreating { 0.0 } else { RETREAT_LEAD }
    }

    /// For one who has nowhere to go.
    fn along(direction: Vec2) -> Self {
        Self {
            direction,
            to_next: f32::INFINITY,
            to_arrival: f32::INFINITY,
            remaining: f32::INFINITY,
            ..Self::default()
        }
    }
}

/// `walker` is a copy of the one at `index` that is quicker to reach.
pub fn set(surroundings: &Surroundings<'_>, index: usize, walker: &Walker, state: &mut WalkerState) -> Course {
    let Some(wish) = walker.wish else {
        *state = WalkerState::default();
        return Course::along(Vec2::ZERO);
    };
    let is_same_end = |route: &Route| state.nearest.is_some_and(|(end, _)| end.distance(route.end) <= SAME_END);
    if !wish.route.as_ref().is_some_and(is_same_end) {
        *state = WalkerState {
            swerve: state.swerve,
            remainder: state.remainder,
            retreat: state.retreat,
            ..WalkerState::default()
        };
    }
    state.retreat.take_if(|retreat| retreat.seconds <= 0.0 || retreat.end.distance(walker.outline.centre) < KEEP_CLEAR);
    if let Some(retreat) = &mut state.retreat {
        retreat.seconds -= surroundings.seconds;
        return Course { swerve: state.swerve, ..retreating(surroundings, walker, retreat.end) };
    }
    let Some(route) = wish.route else { return Course { swerve: state.swerve, ..Course::along(wish.direction) } };

    let here = walker.outline.centre;
    let planned = follow_route(surroundings, walker, &route, wish.direction);
    let way = follow_detour(surroundings, index, state, planned.length).unwrap_or(planned);
    if state.nearest.is_none_or(|(_, nearest)| way.length < nearest - PROGRESS) {
        state.nearest = Some((route.end, way.length));
        state.stalled = 0.0;
        state.is_cut_off = false;
    } else {
        // The slow take longer to make progress.
        state.stalled += surroundings.seconds * wish.speed.min(1.0);
    }
    state.until_search = (state.until_search - surroundings.seconds).max(0.0);
    state.insists_until.take_if(|length| way.length < *length);

    let course = Course {
        direction: (way.next - here).normalize_or(wish.direction),
        to_next: way.next.distance(here),
        to_arrival: (route.end.distance(here) - route.within).max(0.0),
        remaining: way.length,
        swerve: state.swerve,
        end: Some(route.end),
        is_on_detour: state.detour.is_some(),
        is_stalled: state.stalled >= PATIENCE,
        insists: state.insists_until.is_some(),
        is_retreating: false,
    };
    // Here nothing may be grazed: a gap that is a little too narrow would hold it for ever.
    if course.is_stalled
        && state.until_search == 0.0
        && !is_free(surroundings, index, way.next, course.to_arrival + REACHED, 0.0)
    {
        seek_detour(surroundings, index, state, &route, planned.length);
    }
    course
}

/// For a walker that could not make room for the one whose course is `theirs`. If that one `is_jammed` between those who
/// go its own way, one of them must go first instead.
pub fn consider_retreat(walker: &Walker, own: &Course, theirs: &Course, is_jammed: bool, state: &mut WalkerState) {
    let is_in_the_way = theirs.end != own.end || is_jammed && !theirs.is_retreating;
    let must_retreat = theirs.is_stalled && is_in_the_way && walker.wish.is_some();
    if must_retreat && let Some(end) = theirs.end {
        state.retreat = Some(Retreat { end, seconds: RETREAT_SECONDS });
    }
}

fn retreating(surroundings: &Surroundings<'_>, walker: &Walker, end: Vec2) -> Course {
    let here = walker.outline.centre;
    let way = planned_way(surroundings, walker, end);
    Course {
        direction: (way.next - here).normalize_or(-walker.forward),
        to_next: way.next.distance(here),
        to_arrival: end.distance(here),
        remaining: way.length,
        end: Some(end),
        is_stalled: true,
        is_retreating: true,
        ..Course::default()
    }
}

fn planned_way(surroundings: &Surroundings<'_>, walker: &Walker, end: Vec2) -> Way {
    let here = walker.outline.centre;
    let planned = surroundings.terrain.floor.and_then(|floor| floor.routes(walker.radius()).way(here, end));
    planned.unwrap_or(Way { next: end, length: here.distance(end) })
}

/// Between two thoughts a walker may pass the point that it was heading for.
fn follow_route(surroundings: &Surroundings<'_>, walker: &Walker, route: &Route, direction: Vec2) -> Way {
    let here = walker.outline.centre;
    if route.next == route.end || (route.next - here).dot(direction) > REACHED {
        return Way { next: route.next, length: here.distance(route.next) + route.rest };
    }
    planned_way(surroundings, walker, route.end)
}

/// Whether nothing that stays where it is lies near ahead, on the line to a point and within `limit`.
fn is_free(surroundings: &Surroundings<'_>, index: usize, to: Vec2, limit: f32, graze: f32) -> bool {
    let walker = &surroundings.walkers[index];
    let (direction, distance) = (to - walker.outline.centre).normalize_and_length();
    let distance = distance.min(limit).min(NEAR);
    let mut outlines = surroundings.obstacles(walker, distance);
    surroundings.add_unyielding(index, distance, &mut outlines);
    free_distance_grazing(walker, direction, &outlines, graze) >= distance
}

/// `None` without a detour, and once the route from here is shorter than that from the detour's end.
fn follow_detour(surroundings: &Surroundings<'_>, index: usize, state: &mut WalkerState, planned: f32) -> Option<Way> {
    let Detour { points, rest } = state.detour.as_mut()?;
    let here = surroundings.walkers[index].outline.centre;
    loop {
        let is_behind = match points[..] {
            [.., next] if next.distance(here) < REACHED => true,
            [.., after, next] => next.distance(here) < NEAR && is_free(surroundings, index, after, NEAR, GRAZE),
            _ => false,
        };
        if !is_behind {
            break;
        }
        points.pop();
    }
    let Some(next) = points.last().copied().filter(|_| planned > *rest) else {
        state.detour = None;
        state.nearest = state.nearest.map(|(end, _)| (end, planned));
        return None;
    };
    let legs: f32 = points.array_windows().map(|[from, to]| from.distance(*to)).sum();
    Some(Way { next, length: here.distance(next) + legs + *rest })
}

/// It goes round everything if it can, or else round the fixed things and through those who stand.
fn seek_detour(surroundings: &Surroundings<'_>, index: usize, state: &mut WalkerState, route: &Route, planned: f32) {
    let round_everything = detour::find(surroundings, index, route, Avoiding::Everything);
    let must_insist = round_everything.is_none();
    state.detour = round_everything.or_else(|| detour::find(surroundings, index, route, Avoiding::FixedThings));
    state.is_cut_off = state.detour.is_none();
    let length = follow_detour(surroundings, index, state, f32::INFINITY).map_or(planned, |way| way.length);
    state.nearest = Some((route.end, length));
    state.insists_until = must_insist.then_some(length - INSISTING);
    state.until_search = if must_insist { RETRY_SECONDS } else { PATIENCE };
}
