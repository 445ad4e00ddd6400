//! Birds, and animals on four legs.

use super::Gait;
use super::sculptor::{Sculptor, Swing};
use glam::Vec3;

const DARK: [u8; 3] = [30, 26, 26];
const CREAM: [u8; 3] = [240, 232, 218];

/// It is designed about its centre, with a span of 2.
pub fn bird(sculptor: &mut Sculptor, half: Vec3) {
    let scale = 1.7 * half.y;
    sculptor.fit(scale, 0.0);
    sculptor.measure([0.3, 0.3], [0.5, 0.25]);
    // Larger birds beat their wings more slowly.
    sculptor.set_gait(Gait { stride: 0.36 * scale.sqrt(), usual_speed: 1.0 });
    let breast = ([0.0, 0.0, -0.12], 0.14, 0.13);
    if sculptor.level == 2 {
        sculptor.coat(255).sheet(&[[0.0, 0.0, -0.5], [0.0, -0.2, -0.1], [0.0, 0.04, 0.6]]);
    } else {
        let neck = ([0.0, 0.04, -0.4], 0.075, 0.075);
        sculptor.coat(255).tube(&[neck, breast, ([0.0, 0.01, 0.36], 0.045, 0.03)]);
        sculptor.coat(215).sheet(&[[0.0, 0.02, 0.22], [-0.17, 0.02, 0.68], [0.0, 0.02, 0.62], [0.17, 0.02, 0.68]]);
    }
    if sculptor.level == 0 {
        sculptor.fixed([226, 178, 60]).limb([0.0, 0.04, -0.42], [0.0, 0.025, -0.56], [0.032, 0.0]);
    }
    for side in [-1.0, 1.0] {
        let at = |x: f32, z: f32| [x * side, 0.04, z];
        let axis = Vec3::Z * side;
        sculptor.hinged(at(0.05, 0.0), axis, Swing { mean: 0.12, amplitude: 0.62, lag: 0.0 }, |sculptor| {
            if sculptor.level == 2 {
                sculptor.coat(255).sheet(&[at(0.0, -0.3), at(1.0, 0.1), at(0.0, 0.25)]);
                return;
            }
            sculptor.coat(255).sheet(&[at(0.05, -0.24), at(0.46, -0.3), at(0.46, 0.12), at(0.05, 0.17)]);
            // The hand follows the arm.
            sculptor.hinged(at(0.46, 0.0), axis, Swing { mean: -0.15, amplitude: 0.42, lag: 0.15 }, |sculptor| {
                sculptor.coat(215).sheet(&[at(0.46, -0.3), at(0.78, -0.16), at(1.0, 0.14), at(0.46, 0.12)]);
            });
        });
    }
}

/// A leg hangs from `top` to the ground. Its `lag` is in cycles.
fn leg(sculptor: &mut Sculptor, top: [f32; 3], thickness: f32, lag: f32) {
    let [x, y, z] = top;
    let knee = [x, y / 2.0, z + 0.02];
    sculptor.hinged(top, Vec3::X, Swing { mean: 0.1, amplitude: 0.55, lag }, |sculptor| {
        if sculptor.level == 2 {
            sculptor.coat(200).limb(top, [x, 0.0, z], [1.5 * thickness, 0.0]);
            return;
        }
        sculptor.coat(240).limb(top, knee, [thickness, 0.042]);
        sculptor.hinged(knee, Vec3::X, Swing { mean: -0.4, amplitude: 0.4, lag: lag + 0.2 }, |sculptor| {
            sculptor.coat(170).limb(knee, [x, 0.02, z - 0.01], [0.042, 0.036]);
        });
    });
}

fn eyes(sculptor: &mut Sculptor, [x, y, z]: [f32; 3]) {
    if sculptor.level == 0 {
        sculptor.fixed(DARK).ball([x, y, z], [0.018; 3]).ball([-x, y, z], [0.018; 3]);
    }
}

/// Something between a cat, a fox and a wolf. It is designed 1 high, and trots.
pub fn hunter(sculptor: &mut Sculptor, half: Vec3) {
    let scale = 2.0 * half.y;
    sculptor.fit(scale, -half.y);
    sculptor.measure([0.12, 0.36], [0.45, 0.3]);
    sculptor.set_gait(Gait { stride: 1.5 * scale, usual_speed: 3.0 * scale.sqrt() });
    let body = [([0.0, 0.57, -0.32], 0.14, 0.17), ([0.0, 0.58, 0.1], 0.125, 0.135), ([0.0, 0.58, 0.36], 0.13, 0.14)];
    sculptor.coat(255).tube(&body).ball([0.0, 0.78, -0.53], [0.125, 0.115, 0.13]);
    for side in [-1.0, 1.0] {
        leg(sculptor, [0.085 * side, 0.54, -0.28], 0.07, 0.25 + 0.25 * side);
        leg(sculptor, [0.085 * side, 0.54, 0.32], 0.09, 0.25 - 0.25 * side);
    }
    let root = [0.0, 0.64, 0.4];
    sculptor.hinged(root, Vec3::Y, Swing { mean: 0.0, amplitude: 0.2, lag: 0.0 }, |sculptor| {
        let bush = ([0.0, 0.6, 0.7], 0.07, 0.07);
        sculptor.coat(235).tube(&[(root, 0.035, 0.035), bush, ([0.0, 0.6, 0.82], 0.055, 0.055)]);
        if sculptor.level < 2 {
            sculptor.fixed(CREAM).limb([0.0, 0.6, 0.82], [0.0, 0.63, 0.96], [0.055, 0.0]);
        }
    });
    if sculptor.level < 2 {
        sculptor.coat(255).limb([0.0, 0.6, -0.33], [0.0, 0.76, -0.5], [0.125, 0.095]);
        sculptor.fixed(CREAM).limb([0.0, 0.745, -0.6], [0.0, 0.735, -0.71], [0.068, 0.034]);
        for side in [-1.0, 1.0] {
            sculptor.coat(190).limb([0.07 * side, 0.85, -0.51], [0.1 * side, 1.0, -0.51], [0.052, 0.0]);
        }
    }
    eyes(sculptor, [0.058, 0.81, -0.63]);
}

/// It is designed 1 high without its ears, and bounds with both legs of a pair at once.
pub fn rabbit(sculptor: &mut Sculptor, half: Vec3) {
    let scale = 2.0 * half.y;
    sculptor.fit(scale, -half.y);
    sculptor.measure([0.2, 0.32], [0.4, 0.35]);
    sculptor.set_gait(Gait { stride: 1.8 * scale, usual_speed: 3.0 * scale.sqrt() });
    let body = [([0.0, 0.45, -0.24], 0.18, 0.19), ([0.0, 0.45, 0.1], 0.26, 0.28), ([0.0, 0.4, 0.3], 0.21, 0.22)];
    sculptor.coat(255).tube(&body).ball([0.0, 0.68, -0.4], [0.15, 0.15, 0.2]);
    for side in [-1.0, 1.0] {
        leg(sculptor, [0.1 * side, 0.36, -0.24], 0.065, 0.0);
        leg(sculptor, [0.17 * side, 0.36, 0.2], 0.14, 0.5);
        let ear = [
            ([0.06 * side, 0.78, -0.34], 0.03, 0.025),
            ([0.1 * side, 1.0, -0.27], 0.055, 0.03),
            ([0.13 * side, 1.2, -0.2], 0.0, 0.0),
        ];
        sculptor.coat(225).tube(&ear);
    }
    if sculptor.level < 2 {
        sculptor.fixed([255; 3]).ball([0.0, 0.5, 0.45], [0.09; 3]);
    }
    eyes(sculptor, [0.11, 0.72, -0.5]);
}
