//! Two rooms and a corridor, drawn at random.

use glam::{DAffine2, DVec2};
use mindseye_types::Stream;

/// The thickness of the wall that a door goes through.
const WALL: f64 = 0.2;
/// No pillar comes nearer than this to a wall, an exit or another pillar.
const PILLAR_GAP: f64 = 0.7;

pub fn between(random: &mut Stream, min: f64, max: f64) -> f64 {
    min + (max - min) * f64::from(random.unit())
}

/// A room, a door or the corridor, by its two sides from the first room's end to the second's.
struct Piece {
    right: Vec<DVec2>,
    left: Vec<DVec2>,
    pillars: Vec<Vec<DVec2>>,
}

impl Piece {
    fn rectangle(frame: DAffine2, x: [f64; 2], y: [f64; 2]) -> Self {
        let [right, left] = y.map(|y| x.map(|x| frame.transform_point2(DVec2::new(x, y))).into());
        Self { right, left, pillars: Vec::new() }
    }

    /// The outline, and then the holes.
    fn rings(&self) -> Vec<Vec<DVec2>> {
        let mut rings = vec![self.right.iter().chain(self.left.iter().rev()).copied().collect()];
        rings.extend(self.pillars.iter().cloned());
        rings
    }
}

fn wkt(rings: &[Vec<DVec2>]) -> String {
    let ring = |corners: &Vec<DVec2>| {
        let closed = corners.iter().chain(&corners[..1]).map(|corner| format!("{:.6} {:.6}", corner.x, corner.y));
        format!("({})", closed.collect::<Vec<_>>().join(", "))
    };
    format!("POLYGON ({})", rings.iter().map(ring).collect::<Vec<_>>().join(", "))
}

pub struct Room {
    /// Its outline.
    pub wkt: String,
    pub exit: DVec2,
    diagonal: f64,
    piece: Piece,
}

impl Room {
    /// It lies along the frame's x axis from the origin, where its door is, in the direction of `sign`. Neither side
    /// wall is further from the door than `max_side`.
    fn draw(random: &mut Stream, frame: DAffine2, sign: f64, people: usize, max_side: f64) -> Self {
        let area = people as f64 / between(random, 0.5, 2.5);
        let side = area.sqrt().max(4.0);
        let mut half_width = || (side * between(random, 0.2, 0.8)).clamp(1.0, max_side);
        let y = [-half_width(), half_width()];
        let width = y[1] - y[0];
        let length = (area / width).max(side);
        let x = if sign > 0.0 { [0.0, length] } else { [-length, 0.0] };
        let exit = DVec2::new(sign * (length - 0.5), between(random, y[0] + 0.5, y[1] - 0.5));

        let mut piece = Piece::rectangle(frame, x, y);
        let mut taken = vec![(exit, 0.0)];
        for _ in 0..random.below(8) {
            let centre = DVec2::new(between(random, x[0], x[1]), between(random, y[0], y[1]));
            let radius = between(random, 0.15, 0.5);
            let to_walls = (centre.x - x[0]).min(x[1] - centre.x).min(centre.y - y[0]).min(y[1] - centre.y);
            let clearance = taken.iter().map(|(other, size)| centre.distance(*other) - size).fold(to_walls, f64::min);
            if clearance > radius + PILLAR_GAP {
                let spoke = radius * DVec2::from_angle(random.angle().into());
                let corners = [spoke, spoke.perp(), -spoke, -spoke.perp()];
                piece.pillars.push(corners.map(|corner| frame.transform_point2(centre + corner)).into());
                taken.push((centre, radius));
            }
        }
        Self { wkt: wkt(&piece.rings()[..1]), exit: frame.transform_point2(exit), diagonal: length.hypot(width), piece }
    }
}

pub struct Plan {
    pub wkt: String,
    pub rooms: [Room; 2],
    pub narrowest_door: f64,
    pub corridor_width: f64,
    pub corridor_length: f64,
    /// The ends of each wall.
    walls: Vec<[DVec2; 2]>,
}

impl Plan {
    /// Its rooms have space for so many people.
    pub fn draw(random: &mut Stream, people: [usize; 2]) -> Self {
        let doors = [(); 2].map(|()| between(random, 0.6, 1.3));
        let widest_door = doors[0].max(doors[1]);
        let width = if random.below(3) == 0 { widest_door } else { between(random, widest_door, 2.5) };
        let legs = [(); 2].map(|()| between(random, 2.5, 6.0));
        let bend = if random.below(3) == 0 { 0.0 } else { between(random, -90.0, 90.0).to_radians() };

        // Frames along the corridor: at its start, in the middle of its bend, and at its end.
        let ahead = |distance: f64| DAffine2::from_translation(DVec2::X * distance);
        let start = DAffine2::from_angle(random.angle().into());
        let middle = start * ahead(legs[0]) * DAffine2::from_angle(bend / 2.0);
        let end = middle * DAffine2::from_angle(bend / 2.0) * ahead(legs[1]);
        let [right, left] = [-width / 2.0, width / 2.0].map(|y| {
            let sections = [(start, y), (middle, y / (bend / 2.0).cos()), (end, y)];
            sections.map(|(frame, y)| frame.transform_point2(DVec2::Y * y)).into()
        });
        let corridor = Piece { right, left, pillars: Vec::new() };
        let first_door = Piece::rectangle(start, [-WALL, 0.0], [-doors[0] / 2.0, doors[0] / 2.0]);
        let second_door = Piece::rectangle(end, [0.0, WALL], [-doors[1] / 2.0, doors[1] / 2.0]);
        // However the corridor bends, the second room cannot reach back to the first.
        let rooms = [
            Room::draw(random, start * ahead(-WALL), -1.0, people[0], f64::INFINITY),
            Room::draw(random, end * ahead(WALL), 1.0, people[1], legs[0]),
        ];

        let pieces = [&rooms[0].piece, &first_door, &corridor, &second_door, &rooms[1].piece];
        let mut whole = Piece { right: Vec::new(), left: Vec::new(), pillars: Vec::new() };
        for piece in pieces {
            whole.right.extend(&piece.right);
            whole.left.extend(&piece.left);
            whole.pillars.extend_from_slice(&piece.pillars);
        }
        let rings = whole.rings();
        let edges = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
        // Plans are drawn as one outline, or as polygons that touch.
        let is_one_outline = random.below(2) == 0;
        Self {
            wkt: if is_one_outline { wkt(&rings) } else { pieces.map(|piece| wkt(&piece.rings())).join(" ") },
            narrowest_door: doors[0].min(doors[1]),
            corridor_width: width,
            corridor_length: legs[0] + legs[1] + 2.0 * WALL,
            walls: edges.filter(|(from, to)| from != to).map(|(from, to)| [*from, *to]).collect(),
            rooms,
        }
    }

    /// No way from a start to an exit is much longer than this.
    pub fn longest_way(&self) -> f64 {
        self.rooms[0].diagonal + self.corridor_length + self.rooms[1].diagonal
    }

    /// From a point to the nearest wall. It is negative outside the plan.
    pub fn clearance(&self, point: DVec2) -> f64 {
        let mut nearest_squared = f64::INFINITY;
        let mut is_inside = false;
        for &[from, to] in &self.walls {
            let along = to - from;
            let share = ((point - from).dot(along) / along.length_squared()).clamp(0.0, 1.0);
            nearest_squared = nearest_squared.min(point.distance_squared(from + share * along));
            // A ray from a point inside crosses an odd number of walls.
            if (from.y > point.y) != (to.y > point.y) {
                is_inside ^= point.x < from.x + (point.y - from.y) / along.y * along.x;
            }
        }
        if is_inside { nearest_squared.sqrt() } else { -nearest_squared.sqrt() }
    }
}
