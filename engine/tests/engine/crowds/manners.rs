//! What a crowd looks like on its way.

use super::tracks::{Scene, Track, last_exit, rectangle};
use glam::Vec2;

/// Two streams that start mixed, at one person to a square metre.
fn counterflow(seed: u64) -> Vec<Track> {
    let spawns = "{ kind = 'person', count = 120, region = [[30, 0], [90, 4]] }, { kind = 'exit', at = [119, 2] },
        { kind = 'oncomer', count = 120, region = [[30, 0], [90, 4]] }, { kind = 'back_exit', at = [1, 2] }";
    Scene { seconds: 15.0, ..Scene::new(&rectangle(120.0, 4.0), spawns) }.run(seed)
}

/// The mean of ((same − opposed) / (same + opposed))² over those in the corridor's middle, who each count the others in
/// their own lane. It is 1 where every lane goes one way, and 1 / n where n to a lane are mixed at random.
fn lane_order(tracks: &[Track], tick: usize) -> f32 {
    let walkers = || tracks.iter().filter(|track| track.has_mind);
    let middle: Vec<&Track> = walkers().filter(|track| (50.0..70.0).contains(&track.places[tick].x)).collect();
    for kind in ["person", "oncomer"] {
        assert!(middle.iter().filter(|track| track.kind == kind).count() >= 20, "the streams have parted");
    }
    let order = |own: &&Track| {
        let is_in_lane = |other: &&Track| {
            let offset = (other.places[tick] - own.places[tick]).abs();
            offset.x < 5.0 && offset.y < 0.3
        };
        let signs = walkers().filter(is_in_lane).map(|other| if other.kind == own.kind { 1.0 } else { -1.0 });
        let signs: Vec<f32> = signs.collect();
        (signs.iter().sum::<f32>() / signs.len() as f32).powi(2)
    };
    middle.iter().map(order).sum::<f32>() / middle.len() as f32
}

#[test]
fn lanes_form_in_counterflow() {
    for seed in 1..=3 {
        let tracks = counterflow(seed);
        let before = lane_order(&tracks, 0);
        let after = lane_order(&tracks, 300);
        assert!(before < 0.3 && after > 0.6, "seed {seed}: the order went from {before} to {after}");
        // Two blocks that stand face to face would be in order too. People make over 1 m/s at this density, one way.
        let ways =
            tracks.iter().filter(|track| track.has_mind).map(|track| (track.places[300] - track.places[0]).x.abs());
        let speed = ways.sum::<f32>() / 240.0 / 15.0;
        assert!(speed > 0.6, "seed {seed}: {speed} m/s");
    }
}

/// How often in a second it turns back, or swings one way and at once the other, at 20 ticks a second.
fn reversals_per_second(track: &Track) -> f32 {
    /// Steps of less than this, which is 0.1 m/s, cannot be seen.
    const VISIBLE: f32 = 0.005;
    let swing = 20_f32.to_radians();
    let steps: Vec<Vec2> = track.places.array_windows().map(|[from, to]| to - from).collect();
    let is_reversal = |[first, second, third]: &&[Vec2; 3]| {
        let turns = [first.angle_to(*second), second.angle_to(*third)];
        let turns_back = first.dot(*second) < 0.0;
        let zigzags =
            third.length() > VISIBLE && turns[0] * turns[1] < 0.0 && turns.iter().all(|turn| turn.abs() > swing);
        first.length() > VISIBLE && second.length() > VISIBLE && (turns_back || zigzags)
    };
    steps.array_windows().filter(is_reversal).count() as f32 / (steps.len() as f32 / 20.0)
}

#[test]
fn nobody_jitters_at_a_door_or_in_counterflow() {
    let plan = "POLYGON ((0 0, 8 0, 8 3.6, 12 3.6, 12 4.4, 8 4.4, 8 8, 0 8, 0 0))";
    let spawns = "{ kind = 'person', count = 60, region = [[0, 0], [8, 8]] }, { kind = 'exit', at = [11.5, 4] }";
    for (name, tracks) in [("door", Scene::new(plan, spawns).run(1)), ("counterflow", counterflow(1))] {
        let rates: Vec<f32> = tracks.iter().filter(|track| track.has_mind).map(reversals_per_second).collect();
        let mean = rates.iter().sum::<f32>() / rates.len() as f32;
        let worst = rates.iter().copied().fold(0.0, f32::max);
        // People sway twice a second as they step.
        assert!(mean < 0.5 && worst < 2.0, "{name}: {mean} reversals a second, and {worst} at worst");
    }
}

#[test]
fn a_stream_flows_round_those_who_stand_where_there_is_room() {
    let spawns = "{ kind = 'stander', count = 12, region = [[10, 2], [16, 6]] },
        { kind = 'person', count = 40, region = [[0, 0], [6, 8]] }, { kind = 'exit', at = [25, 4] }";
    for seed in 1..=3 {
        let tracks = Scene::new(&rectangle(26.0, 8.0), spawns).run(seed);
        // The longest walk is 18 s.
        assert!(last_exit(&tracks) < 45.0, "seed {seed}: {} s", last_exit(&tracks));
        for stander in &tracks[..12] {
            assert!(stander.displacement() < 0.01, "seed {seed}: one was moved by {} m", stander.displacement());
        }
    }
}
