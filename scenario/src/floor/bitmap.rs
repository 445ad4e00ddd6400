//! The walkable area of a picture: what is light.

use super::polygons::{MAX_CORNERS, count_corners};
use super::stairs::{self, Run};
use geo::{MultiPolygon, Polygon};
use glam::IVec2;
use mindseye_world::FileError;
use std::path::Path;

/// A curve that is true to every pixel takes more corners than one that was drawn.
const MAX_TRACED_CORNERS: usize = 4 * MAX_CORNERS;
const MAX_RUNS: usize = 800_000;

/// In pixels from the bottom left corner, which will lie up to `offset` pixels from the world's origin.
pub fn trace(path: &Path, offset: f64) -> Result<MultiPolygon, FileError> {
    let picture = mindseye_world::picture::read(path)?;
    let is_light = |pixel: [u8; 3]| pixel.map(u32::from).iter().sum::<u32>() > 382;
    let bitmap = Bitmap {
        size: IVec2::new(picture.width() as i32, picture.height() as i32),
        is_light: picture.rows().rev().flatten().map(|pixel| is_light(pixel.0)).collect(),
    };
    // Positions are rounded to `f32`, which must not carry a pixel's centre over an edge.
    let margin = f64::from(f32::EPSILON) * (f64::from(bitmap.size.max_element()) + offset);
    bitmap.area(margin).ok_or_else(|| {
        FileError::new(path, "has too much detail for a plan; leave only the walls, without text or hatching")
    })
}

struct Bitmap {
    size: IVec2,
    /// By rows, from the bottom up.
    is_light: Vec<bool>,
}

impl Bitmap {
    fn index(&self, pixel: IVec2) -> usize {
        pixel.y as usize * self.size.x as usize + pixel.x as usize
    }

    /// Of the pixel that touches a corner of the grid, and lies diagonally `towards` from it. All beyond the picture is dark.
    fn is_light(&self, corner: IVec2, towards: IVec2) -> bool {
        let pixel = corner + towards.min(IVec2::ZERO);
        pixel.cmpge(IVec2::ZERO).all() && pixel.cmplt(self.size).all() && self.is_light[self.index(pixel)]
    }

    /// `None` if it has too much detail. No edge comes within `margin` of a pixel's centre.
    fn area(&self, margin: f64) -> Option<MultiPolygon> {
        let mut rings = Vec::new();
        let mut runs_so_far = 0;
        let mut is_traced = vec![false; self.is_light.len()];
        for corner in (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| IVec2::new(x, y))) {
            let is_lower_edge = self.is_light[self.index(corner)] && !self.is_light(corner, IVec2::new(1, -1));
            if is_lower_edge && !is_traced[self.index(corner)] {
                let runs = self.follow_edge(corner, &mut is_traced, MAX_RUNS - runs_so_far)?;
                runs_so_far += runs.len();
                rings.push(Polygon::new(stairs::smooth(&runs, margin), Vec::new()));
            }
        }
        // Holes wind the other way, so the union sorts them into their shells.
        (count_corners(&rings) <= MAX_TRACED_CORNERS).then(|| geo::unary_union(&rings))
    }

    /// Once round, with the light on the left, marking the pixels whose lower edge it passes.
    fn follow_edge(&self, start: IVec2, is_traced: &mut [bool], max_runs: usize) -> Option<Vec<Run>> {
        let mut runs = Vec::new();
        let mut run = Run { start, direction: IVec2::X, length: 0, ends_at_saddle: false };
        while runs.len() < max_runs {
            if run.direction == IVec2::X {
                is_traced[self.index(run.end())] = true;
            }
            run.length += 1;
            let left = run.direction.perp();
            let is_light_left = self.is_light(run.end(), run.direction + left);
            let is_light_right = self.is_light(run.end(), run.direction - left);
            if is_light_left && !is_light_right {
                continue;
            }
            runs.push(Run { ends_at_saddle: !is_light_left && is_light_right, ..run });
            // Dark pixels that touch by their corners are one wall.
            let direction = if is_light_left { -left } else { left };
            if run.end() == start && direction == IVec2::X {
                return Some(runs);
            }
            run = Run { start: run.end(), direction, length: 0, ends_at_saddle: false };
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use geo::{Area, Contains, Validation};
    use glam::DVec2;
    use mindseye_types::{Purpose, Stream};

    /// The area of a picture, once every pixel's centre has been found on its own side.
    fn traced(side: i32, mut is_light: impl FnMut(DVec2) -> bool) -> MultiPolygon {
        let centres: Vec<DVec2> = (0..side * side).map(|n| IVec2::new(n % side, n / side).as_dvec2() + 0.5).collect();
        let bitmap = Bitmap { size: IVec2::splat(side), is_light: centres.iter().map(|at| is_light(*at)).collect() };
        let area = bitmap.area(1e-4).unwrap();
        for (centre, is_light) in centres.iter().zip(bitmap.is_light) {
            assert_eq!(area.contains(&geo::Point::new(centre.x, centre.y)), is_light, "at {centre}");
        }
        area
    }

    #[test]
    fn noise_keeps_every_pixel() {
        for seed in 0..40 {
            let mut random = Stream::new(seed, 0, 0, Purpose::Spawn);
            let share = random.between(0.1, 0.9);
            assert!(traced(20, |_| random.unit() < share).is_valid(), "seed {seed}");
        }
    }

    #[test]
    fn a_step_of_one_pixel_stays_a_step() {
        let area = traced(40, |at| at.y < if at.x < 15.0 { 5.0 } else { 6.0 });
        assert_eq!(count_corners(&area.0), 6);
        assert!((area.unsigned_area() - (15.0 * 5.0 + 25.0 * 6.0)).abs() < 1e-4);
    }

    #[test]
    fn slanted_walls_get_few_corners() {
        for degrees in (0..90).step_by(3) {
            let turn = DVec2::from_angle(f64::from(degrees).to_radians());
            let area = traced(300, |at| turn.rotate(at - 150.2).abs().cmplt(DVec2::new(120.0, 70.0)).all());
            let corners = count_corners(&area.0);
            assert!((4..=16).contains(&corners), "{corners} at {degrees}°");
        }
    }

    #[test]
    fn a_diagonal_line_of_pixels_is_one_wall() {
        let area = traced(50, |at| at.x != at.y);
        assert!(area.0.len() == 2 && count_corners(&area.0) <= 12, "{area:?}");
    }
}
