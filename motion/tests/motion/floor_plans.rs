//! Drawn rooms become walls, whatever their angle.

use geo::{Contains, LineString, MultiPolygon, Polygon};
use glam::{DVec2, Vec2};
use mindseye_motion::{FloorPlan, PlanTransform, Region};
use mindseye_types::{Purpose, Stream};

type Ring = Vec<[f64; 2]>;

fn rectangle([left, bottom]: [f64; 2], [right, top]: [f64; 2]) -> Ring {
    vec![[left, bottom], [right, bottom], [right, top], [left, top]]
}

/// Each room is its shell and then its holes. They are turned, and then rounded to millimetres.
fn drawn(rooms: &[Vec<Ring>], degrees: f64) -> MultiPolygon {
    let turn = DVec2::from_angle(degrees.to_radians());
    let ring = |ring: &Ring| -> LineString {
        ring.iter().map(|corner| ((turn.rotate((*corner).into()) * 1e3).round() / 1e3).to_array()).collect()
    };
    rooms.iter().map(|room| Polygon::new(ring(&room[0]), room[1..].iter().map(ring).collect())).collect()
}

/// At every angle, there are so many walls, of this length in all.
#[track_caller]
fn assert_walls(rooms: &[Vec<Ring>], count: usize, length: f32) {
    for degrees in 0..360 {
        let area = Region::new(&drawn(rooms, degrees.into()), PlanTransform::default()).joined();
        let lengths: Vec<f32> = FloorPlan::new(area, 3.0).outline().map(|[start, end]| start.distance(end)).collect();
        let is_right = lengths.len() == count && (lengths.iter().sum::<f32>() - length).abs() < 0.002 * count as f32;
        assert!(is_right, "at {degrees}°: {lengths:?}");
    }
}

#[test]
fn rooms_that_touch_or_overlap_have_only_their_outer_walls() {
    let hall = vec![rectangle([0.0, 0.0], [5.0, 4.0])];
    assert_walls(&[hall.clone(), vec![rectangle([5.0, 0.0], [9.0, 4.0])]], 4, 26.0);
    assert_walls(&[hall.clone(), vec![rectangle([3.0, 0.0], [9.0, 4.0])]], 4, 26.0);
    assert_walls(&[hall.clone(), vec![rectangle([5.0, 1.3], [10.0, 2.9])]], 8, 28.0);
    assert_walls(&[hall.clone(), vec![rectangle([2.0, -1.0], [3.0, 6.0])]], 12, 24.0);
    assert_walls(&[hall.clone(), hall], 4, 18.0);
    let bricks = (0..12).map(|n| {
        let row = f64::from(n / 3);
        let joints = [0.0, 1.0 + 0.37 * row, 4.1 - 0.29 * row, 6.0];
        vec![rectangle([joints[n as usize % 3], row], [joints[n as usize % 3 + 1], row + 1.0])]
    });
    assert_walls(&bricks.collect::<Vec<_>>(), 4, 20.0);
}

#[test]
fn a_gap_of_five_millimetres_is_a_wall() {
    assert_walls(&[vec![rectangle([0.0, 0.0], [5.0, 4.0])], vec![rectangle([5.005, 0.0], [9.005, 4.0])]], 8, 34.0);
}

#[test]
fn walls_without_width_stay() {
    let shell = rectangle([0.0, 0.0], [5.0, 4.0]);
    let annex = vec![rectangle([5.0, 0.0], [9.0, 4.0])];
    let out_and_back = vec![[0.0, 0.0], [2.0, 0.0], [2.0, 3.0], [2.0, 0.0], [5.0, 0.0], [5.0, 4.0], [0.0, 4.0]];
    assert_walls(&[vec![out_and_back.clone()]], 5, 21.0);
    assert_walls(&[vec![out_and_back], annex.clone()], 5, 29.0);
    for screen in [[[1.0, 1.0], [4.0, 1.0]], [[2.0, 0.0], [2.0, 3.0]], [[5.0, 0.0], [5.0, 3.0]]] {
        assert_walls(&[vec![shell.clone(), screen.into()], annex.clone()], 5, 29.0);
    }
    // A hole at the edge is a niche, and the edge that the two share is no wall.
    assert_walls(&[vec![shell, rectangle([1.0, 0.0], [2.0, 1.0])]], 8, 20.0);
}

#[test]
fn a_region_contains_what_one_of_its_polygons_does() {
    let rooms = [
        vec![rectangle([0.0, 0.0], [5.0, 4.0]), rectangle([1.0, 1.0], [3.0, 3.0])],
        vec![rectangle([2.0, 2.0], [7.0, -3.0])],
    ];
    let mut random = Stream::new(1, 0, 0, Purpose::Spawn);
    for degrees in [0.0, 33.0, 90.0] {
        let area = drawn(&rooms, degrees);
        let region = Region::new(&area, PlanTransform::default()).joined();
        let mut inside = 0;
        for _ in 0..2000 {
            // Rays from these pass through corners.
            let point = Vec2::new(random.between(-8.0, 8.0).round(), random.between(-8.0, 8.0));
            let is_inside = |offset: f32| {
                let point = geo::Point::new(f64::from(point.x + offset), point.y.into());
                area.iter().any(|room| room.contains(&point))
            };
            let expected = is_inside(-1e-5) && is_inside(1e-5);
            assert_eq!(region.contains(Vec2::new(point.x, -point.y)), expected, "{point} at {degrees}°");
            inside += usize::from(expected);
        }
        assert!(inside > 150);
    }
}
