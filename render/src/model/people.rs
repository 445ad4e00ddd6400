//! People on foot and on bicycles. They are designed in metres, standing on the origin.

use super::Gait;
use super::sculptor::{Sculptor, Swing};
use crate::records::{HAIR, SKIN, TROUSERS};
use glam::Vec3;
use std::f32::consts::TAU;

const HEIGHT: f32 = 1.75;
const HIP_HEIGHT: f32 = 0.92;
/// Radians to each side, at a walk.
const HIP_SWING: f32 = 0.4;
const WHITE: [u8; 3] = [255; 3];
const LEATHER: [u8; 3] = [44, 40, 40];

fn head(sculptor: &mut Sculptor, [x, y, z]: [f32; 3]) {
    sculptor.paint(SKIN, WHITE).ball([x, y, z], [0.088, 0.115, 0.1]);
    if sculptor.level < 2 {
        sculptor.paint(HAIR, WHITE).ball([x, y + 0.035, z + 0.024], [0.097, 0.098, 0.103]);
    }
    if sculptor.level == 0 {
        sculptor.paint(SKIN, WHITE).limb([x, y - 0.19, z + 0.015], [x, y - 0.06, z + 0.01], [0.048, 0.044]);
        sculptor.limb([x, y - 0.012, z - 0.08], [x, y - 0.02, z - 0.117], [0.02, 0.0]);
        for side in [-0.034, 0.034] {
            sculptor.fixed(LEATHER).block([x + side, y + 0.004, z - 0.083], [0.008, 0.006, 0.008]);
        }
    }
}

fn leg(sculptor: &mut Sculptor, side: f32) {
    let x = 0.09 * side;
    let lag = 0.25 + 0.25 * side;
    let knee = [x, 0.5, -0.01];
    sculptor.hinged([x, HIP_HEIGHT, 0.0], Vec3::X, Swing { mean: 0.1, amplitude: HIP_SWING, lag }, |sculptor| {
        sculptor.paint(TROUSERS, WHITE);
        if sculptor.level == 2 {
            sculptor.limb([x, HIP_HEIGHT, 0.0], [x, -0.05, 0.0], [0.15, 0.0]);
            return;
        }
        sculptor.limb([0.85 * x, HIP_HEIGHT, 0.0], knee, [0.085, 0.07]);
        // A knee bends most as its leg swings forward.
        sculptor.hinged(knee, Vec3::X, Swing { mean: -0.42, amplitude: 0.4, lag: lag + 0.2 }, |sculptor| {
            sculptor.limb(knee, [x, 0.07, 0.01], [0.067, 0.048]);
            if sculptor.level == 0 {
                sculptor.fixed(LEATHER).tube(&[([x, 0.045, 0.04], 0.047, 0.045), ([x, 0.03, -0.14], 0.045, 0.03)]);
            }
        });
    });
}

fn arm(sculptor: &mut Sculptor, side: f32) {
    let shoulder = [0.2 * side, 1.39, 0.0];
    let elbow = [0.245 * side, 1.12, 0.02];
    let wrist = [0.25 * side, 0.88, -0.03];
    let lag = 0.25 - 0.25 * side;
    sculptor.hinged(shoulder, Vec3::X, Swing { mean: -0.05, amplitude: 0.36, lag }, |sculptor| {
        if sculptor.level == 1 {
            sculptor.coat(235).limb(shoulder, wrist, [0.062, 0.045]);
            return;
        }
        sculptor.coat(235).limb(shoulder, elbow, [0.058, 0.048]);
        sculptor.hinged(elbow, Vec3::X, Swing { mean: 0.3, amplitude: 0.2, lag }, |sculptor| {
            sculptor.limb(elbow, wrist, [0.048, 0.038]);
            sculptor.paint(SKIN, WHITE).limb(wrist, [wrist[0], 0.8, -0.04], [0.032, 0.03]);
        });
    });
}

pub fn person(sculptor: &mut Sculptor, half: Vec3) {
    let scale = 2.0 * half.y / HEIGHT;
    sculptor.fit(scale, -half.y);
    sculptor.measure([0.16, 0.12], [0.24, 0.85]);
    // While a foot is on the ground, the hip passes over it from one end of its swing to the other.
    sculptor.set_gait(Gait { stride: 4.0 * HIP_HEIGHT * HIP_SWING.sin() * scale, usual_speed: 1.3 * scale.sqrt() });
    head(sculptor, [0.0, 1.625, -0.01]);
    let hem = ([0.0, 0.84, 0.0], 0.195, 0.13);
    let waist = ([0.0, 1.08, 0.0], 0.17, 0.118);
    let chest = ([0.0, 1.33, -0.005], 0.2, 0.13);
    let collar = ([0.0, 1.44, 0.005], 0.17, 0.085);
    match sculptor.level {
        0 => sculptor.coat(255).tube(&[hem, waist, chest, collar]),
        1 => sculptor.coat(255).tube(&[hem, ([0.0, 1.41, 0.0], 0.22, 0.13)]),
        _ => sculptor.coat(255).tube(&[([0.0, 0.84, 0.0], 0.25, 0.17), ([0.0, 1.42, 0.0], 0.3, 0.17)]),
    };
    for side in [-1.0, 1.0] {
        leg(sculptor, side);
        if sculptor.level < 2 {
            arm(sculptor, side);
        }
    }
}

fn wheel(sculptor: &mut Sculptor, z: f32) {
    const RADIUS: f32 = 0.33;
    let pieces = [16, 8, 4][sculptor.level];
    let point = |piece: usize| {
        let (sine, cosine) = (TAU * piece as f32 / pieces as f32).sin_cos();
        [0.0, 0.02 + RADIUS * (1.0 + sine), z + RADIUS * cosine]
    };
    sculptor.fixed([34, 35, 40]);
    if sculptor.level == 2 {
        sculptor.sheet(&(0..pieces).map(point).collect::<Vec<_>>());
        return;
    }
    for piece in 0..pieces {
        sculptor.limb(point(piece), point(piece + 1), [0.024; 2]);
    }
}

fn bicycle(sculptor: &mut Sculptor) {
    let crank = [0.0, 0.3, 0.08];
    let saddle = [0.0, 0.92, 0.26];
    let stem = [0.0, 1.02, -0.36];
    let rear = [0.0, 0.35, 0.53];
    wheel(sculptor, rear[2]);
    wheel(sculptor, -0.53);
    if sculptor.level < 2 {
        let tubes = [(crank, saddle), (crank, stem), (saddle, stem), (crank, rear), (saddle, rear)];
        for (from, to) in tubes.into_iter().chain([(stem, [0.0, 0.35, -0.53])]) {
            sculptor.coat(200).limb(from, to, [0.02; 2]);
        }
        sculptor.fixed(LEATHER).limb([-0.27, stem[1], stem[2]], [0.27, stem[1], stem[2]], [0.016; 2]);
    }
}

pub fn cyclist(sculptor: &mut Sculptor, half: Vec3) {
    let scale = (2.0 * half.y / HEIGHT).min(half.x.max(half.z) / 0.86);
    sculptor.fit(scale, -half.y);
    sculptor.measure([0.1, 0.7], [0.5, 0.8]);
    sculptor.set_gait(Gait { stride: 4.2 * scale, usual_speed: 4.5 * scale.sqrt() });
    bicycle(sculptor);
    head(sculptor, [0.0, 1.64, -0.13]);
    let back = [([0.0, 1.0, 0.25], 0.18, 0.12), ([0.0, 1.36, 0.02], 0.2, 0.13), ([0.0, 1.45, -0.05], 0.17, 0.09)];
    sculptor.coat(255).tube(&back);
    for side in [-1.0, 1.0] {
        let hip = [0.1 * side, 0.98, 0.24];
        let knee = [0.12 * side, 0.72, -0.1];
        let lag = 0.25 + 0.25 * side;
        sculptor.hinged(hip, Vec3::X, Swing { mean: 0.0, amplitude: 0.33, lag }, |sculptor| {
            sculptor.paint(TROUSERS, WHITE).limb(hip, knee, [0.09, 0.066]);
            sculptor.hinged(knee, Vec3::X, Swing { mean: 0.0, amplitude: 0.5, lag: lag + 0.42 }, |sculptor| {
                sculptor.limb(knee, [0.12 * side, 0.3, 0.08], [0.064, 0.048]);
            });
        });
        if sculptor.level < 2 {
            sculptor.coat(235).limb([0.2 * side, 1.41, -0.03], [0.24 * side, 1.04, -0.35], [0.056, 0.036]);
        }
    }
}
