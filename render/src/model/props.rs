//! Trams, market stalls, fires and grass. Each is built to fill its thing's box, so a longer tram has more windows.

use super::sculptor::Sculptor;
use crate::records::{GLASS, LAMP};
use glam::Vec3;

const STEEL: [u8; 3] = [52, 55, 62];
const ROOF: [u8; 3] = [214, 216, 218];
const CANVAS: [u8; 3] = [246, 241, 230];
const WOOD: [u8; 3] = [150, 112, 76];
const WINDOW: [u8; 3] = [38, 52, 68];
/// However long a tram is.
const MAX_WINDOWS: f32 = 200.0;

/// It is designed 3 high.
pub fn tram(sculptor: &mut Sculptor, half: Vec3) {
    let scale = 2.0 * half.y / 3.0;
    sculptor.fit(scale, -half.y);
    let width = half.x / scale;
    let length = half.z / scale;
    let nose = (0.8 * width).min(0.4 * length);
    sculptor.measure([width, length], [length.min(4.0), 1.5]);
    // Its outline at a height, drawn in from the sides and from the ends.
    let outline = |y: f32, sides: f32, ends: f32| {
        let x = width * (1.0 - sides);
        let z = length - ends * nose;
        let end =
            [[-x, z - nose], [-0.8 * x, z - 0.25 * nose], [-0.45 * x, z], [0.45 * x, z], [0.8 * x, z - 0.25 * nose]];
        let end = end.into_iter().chain([[x, z - nose]]).map(|[x, z]| Vec3::new(x, y, z));
        end.clone().chain(end.map(|point| point * Vec3::new(-1.0, 1.0, -1.0))).collect::<Vec<_>>()
    };
    let hem = outline(0.3, 0.0, 0.0);
    let sill = outline(1.2, 0.0, 0.0);
    let lintel = outline(2.3, 0.0, 0.3);
    let eaves = outline(2.62, 0.03, 0.42);
    let top = outline(2.8, 0.25, 0.8);
    sculptor.fixed(STEEL).walls(&outline(0.02, 0.15, 0.4), &hem);
    sculptor.coat(255).walls(&hem, &sill).walls(&lintel, &eaves).walls(&eaves, &top);
    sculptor.paint(GLASS, WINDOW).walls(&sill, &lintel);
    sculptor.coat(240).face(&top);
    if sculptor.level == 2 {
        return;
    }

    let reach = length - 1.3 * nose;
    let windows = (2.0 * reach / 1.45).round().clamp(1.0, MAX_WINDOWS) as usize;
    let pitch = 2.0 * reach / windows as f32;
    for window in 0..=windows {
        let z = pitch * window as f32 - reach;
        sculptor.coat(255).block([0.0, 1.75, z], [width + 0.01, 0.56, 0.07]);
        if window % 3 == 1 && window < windows {
            sculptor.paint(GLASS, WINDOW).block([0.0, 0.8, z + pitch / 2.0], [width + 0.006, 0.42, 0.38 * pitch]);
            sculptor.fixed(ROOF).block([0.0, 2.88, z + pitch / 2.0], [0.5 * width, 0.09, 0.7 * pitch]);
        }
    }
    for (end, color) in [(-1.0, [255, 246, 214]), (1.0, [235, 40, 30])] {
        for side in [-0.33, 0.33] {
            sculptor.paint(LAMP, color).block([side * width, 0.75, end * length], [0.09 * width, 0.06, 0.02]);
        }
    }
}

/// It is designed 2.6 high.
pub fn stall(sculptor: &mut Sculptor, half: Vec3) {
    let scale = 2.0 * half.y / 2.6;
    sculptor.fit(scale, -half.y);
    let width = half.x / scale;
    let depth = half.z / scale;
    sculptor.measure([width, depth], [width, 1.1]);
    sculptor.coat(235).block([0.0, 0.48, 0.0], [width, 0.48, depth]);
    sculptor.fixed(WOOD).block([0.0, 0.99, 0.0], [width + 0.04, 0.03, depth + 0.04]);
    for [x, z] in [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]] {
        sculptor.block([x * (width - 0.04), 1.6, z * (depth - 0.04)], [0.03, 0.6, 0.03]);
    }
    let stripes = 2 * (width / 0.3).clamp(1.0, 20.0) as usize + 1;
    let edge = |stripe: usize| (width + 0.12) * (2.0 * stripe as f32 / stripes as f32 - 1.0);
    for stripe in 0..stripes {
        if stripe % 2 == 0 {
            sculptor.coat(255);
        } else {
            sculptor.fixed(CANVAS);
        }
        let [left, right] = [stripe, stripe + 1].map(edge);
        for z in [-depth - 0.2, depth + 0.2] {
            sculptor.sheet(&[[left, 2.6, 0.0], [right, 2.6, 0.0], [right, 2.16, z], [left, 2.16, z]]);
            sculptor.sheet(&[[left, 2.16, z], [right, 2.16, z], [right, 2.0, z], [left, 2.0, z]]);
        }
    }
    if sculptor.level < 2 {
        for (place, color) in [(-0.6, [228, 142, 36]), (0.0, [122, 168, 62]), (0.6, [196, 58, 46])] {
            sculptor.fixed(color).block([place * width, 1.08, 0.0], [0.24 * width, 0.06, 0.6 * depth]);
        }
    }
}

/// Blades that stand in a spiral within a radius, and lean outwards. The outer ones are shorter.
fn tuft(sculptor: &mut Sculptor, half: Vec3, count: usize, thickness: f32, paint: impl Fn(&mut Sculptor, f32)) {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let radius = half.x.min(half.z);
    sculptor.fit(1.0, -half.y);
    sculptor.measure([radius / 2.0; 2], [radius, half.y]);
    for blade in 0..count {
        let outness = (blade as f32 / count as f32).sqrt();
        let (sine, cosine) = (GOLDEN_ANGLE * blade as f32).sin_cos();
        let at = |out: f32, up: f32| {
            [out * outness * radius * cosine, up * half.y * (2.0 - 1.1 * outness), out * outness * radius * sine]
        };
        let girth = thickness * radius;
        paint(sculptor, outness);
        sculptor.tube(&[
            (at(0.55, 0.02), 0.7 * girth, 0.7 * girth),
            (at(0.75, 0.3), girth, girth),
            (at(0.9, 1.0), 0.0, 0.0),
        ]);
    }
}

pub fn fire(sculptor: &mut Sculptor, half: Vec3) {
    let heat =
        |sculptor: &mut Sculptor, outness: f32| _ = sculptor.paint(LAMP, [255, (205.0 - 135.0 * outness) as u8, 30]);
    tuft(sculptor, half, 11, 0.36, heat);
}

pub fn grass(sculptor: &mut Sculptor, half: Vec3) {
    let count = [36, 16, 6][sculptor.level];
    let shade = |sculptor: &mut Sculptor, outness: f32| _ = sculptor.coat((255.0 - 50.0 * outness) as u8);
    tuft(sculptor, half * Vec3::new(1.2, 1.0, 1.2), count, 0.5 / (count as f32).sqrt(), shade);
}
