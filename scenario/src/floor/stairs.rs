//! Turns stairs of pixels into straight walls, with every pixel's centre on its own side.
//!
//! A flight of stairs becomes the line that best parts the light centres beside it from the dark ones. Two flights meet
//! within the square of four centres round the corner that they share, where no centre can be in the way. As in marching
//! squares, the outline therefore cannot cross itself.

use geo::LineString;
use glam::{DVec2, IVec2};

/// Fewer runs than this are a step in a wall, and not a slant.
const MIN_FLIGHT: usize = 4;
const BISECTIONS: usize = 30;

/// A straight stretch of the edges of pixels, with the light on its left.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: IVec2,
    pub direction: IVec2,
    pub length: i32,
    /// Whether the pixels round its end are chequered, so that the outline passes there twice.
    pub ends_at_saddle: bool,
}

impl Run {
    pub fn end(&self) -> IVec2 {
        self.start + self.direction * self.length
    }

    /// The line through the centres on either side of its first edge.
    fn entry(&self) -> Straight {
        let along = self.direction.as_dvec2();
        Straight { point: self.start.as_dvec2() + along / 2.0, direction: along.perp() }
    }

    /// Likewise, for its last edge.
    fn exit(&self) -> Straight {
        let along = self.direction.as_dvec2();
        Straight { point: self.end().as_dvec2() - along / 2.0, direction: along.perp() }
    }
}

#[derive(Clone, Copy)]
struct Straight {
    point: DVec2,
    direction: DVec2,
}

impl Straight {
    /// Not finite for parallel lines.
    fn meet(self, other: Self) -> DVec2 {
        let share = (other.point - self.point).perp_dot(other.direction) / self.direction.perp_dot(other.direction);
        self.point + self.direction * share
    }
}

/// Runs that one line stands for.
struct Flight<'a> {
    runs: &'a [Run],
    line: Straight,
}

/// The ring for runs that go once round. It keeps `margin` from the centres of pixels.
pub fn smooth(runs: &[Run], margin: f64) -> LineString {
    let mut flights = Vec::new();
    let mut rest = runs;
    while !rest.is_empty() {
        let flight = first_flight(rest, margin);
        rest = &rest[flight.runs.len()..];
        flights.push(flight);
    }
    let mut corners = Vec::new();
    for (flight, next) in flights.iter().zip(flights.iter().cycle().skip(1)) {
        let last = flight.runs[flight.runs.len() - 1];
        let meeting = flight.line.meet(next.line);
        let is_in_square = (meeting - last.end().as_dvec2()).abs().cmplt(DVec2::splat(0.5 - margin)).all();
        if is_in_square && !last.ends_at_saddle {
            corners.push(meeting);
        } else {
            corners.push(flight.line.meet(last.exit()));
            corners.push(next.line.meet(next.runs[0].entry()));
        }
    }
    corners.dedup();
    corners.into_iter().map(<[f64; 2]>::from).collect()
}

/// The longest that the runs start with, found by doubling and then halving the step.
fn first_flight(runs: &[Run], margin: f64) -> Flight<'_> {
    let fit = |count: usize| {
        let runs = runs.get(..count)?;
        Some(Flight { runs, line: parting_line(runs, margin)? })
    };
    let Some(mut flight) = fit(MIN_FLIGHT) else {
        let line = Straight { point: runs[0].start.as_dvec2(), direction: runs[0].direction.as_dvec2() };
        return Flight { runs: &runs[..1], line };
    };
    let mut step = 1;
    while step > 0 {
        match fit(flight.runs.len() + step) {
            Some(longer) => {
                flight = longer;
                step *= 2;
            }
            None => step /= 2,
        }
    }
    flight
}

/// The line with the widest gap between the light and the dark centres, if the runs are stairs and that gap is wide enough.
fn parting_line(runs: &[Run], margin: f64) -> Option<Straight> {
    if runs.iter().zip(&runs[2..]).any(|(run, next_but_one)| run.direction != next_but_one.direction) {
        return None;
    }
    let [tread, riser] = [0, 1].map(|index| runs[index].direction.as_dvec2());
    // The gap is concave in the direction, and the two centres that bound it tell which way it widens.
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..BISECTIONS {
        let share = f64::midpoint(low, high);
        let [light, dark] = innermost_centres(runs, tread.lerp(riser, share))?;
        if (riser - tread).perp_dot(light - dark) > 0.0 {
            low = share;
        } else {
            high = share;
        }
    }
    let direction = tread.lerp(riser, low);
    let [light, dark] = innermost_centres(runs, direction)?;
    (direction.perp_dot(light - dark) > 2.0 * margin).then_some(Straight { point: light.midpoint(dark), direction })
}

/// Looking along `direction`: the light centre that lies furthest to the right, and the dark one furthest to the left.
fn innermost_centres(runs: &[Run], direction: DVec2) -> Option<[DVec2; 2]> {
    let ends = || runs.iter().flat_map(|run| [run.entry(), run.exit()]);
    let by_leftness = |a: &DVec2, b: &DVec2| direction.perp_dot(*a).total_cmp(&direction.perp_dot(*b));
    let light = ends().map(|end| end.point + end.direction / 2.0).min_by(by_leftness)?;
    let dark = ends().map(|end| end.point - end.direction / 2.0).max_by(by_leftness)?;
    Some([light, dark])
}
