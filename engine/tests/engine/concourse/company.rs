//! Groups, and following someone.

use super::{begin, with_body};
use crate::checkpoints::assert_resumes_exactly;
use crate::{edited, history, place, times_of};
use mindseye::Backend;

/// Four groups of three, of very different speeds, who go through a door.
const OUTING: &str = r#"
seconds = 90
plan.wkt = "POLYGON ((0 0, 20 0, 20 4.4, 21 4.4, 21 0, 45 0, 45 10, 21 10, 21 5.6, 20 5.6, 20 10, 0 10, 0 0))"
spawn = [{ kind = "person", count = 12, group = 3, region = [[1, 1], [5, 9]] }]
[kinds.person]
is = "body"
walker.speed = [0.8, 1.8]
needs.go.intensity = 1
needs.go.goals = [{ do = "go_to", at = [42, -5], within = 2, patience = 99 }, { do = "leave", event = "out" }]
"#;

/// The greatest distance within any of the threes, beyond the door.
fn spread(toml: &str, seed: u64) -> f32 {
    let mut spread = 0.0_f32;
    let events = history(&mut begin(toml, seed), |now| {
        for first in [1, 4, 7, 10] {
            let Some(leader) = place(now, first).filter(|place| (30.0..38.0).contains(&place.x)) else { continue };
            let others = [first + 1, first + 2].map(|id| place(now, id).map_or(99.0, |it| it.distance(leader)));
            spread = spread.max(others[0]).max(others[1]);
        }
    });
    assert_eq!(times_of(&events, "out").len(), 12, "seed {seed}");
    spread
}

#[test]
fn groups_keep_together_where_others_drift_apart() {
    for seed in 1..=3 {
        let together = spread(OUTING, seed);
        let apart = spread(&edited(OUTING, "group = 3, ", ""), seed);
        assert!((0.4..2.5).contains(&together) && apart > 6.0, "seed {seed}: {together} and {apart}");
    }
}

const TOUR: &str = r##"
seconds = 40
spawn = [{ kind = "guest", at = [0, -4], heading_degrees = 0 }, { kind = "guide", at = [0, 0] }]
[kinds.guide]
is = "body"
color = "#ff2020"
needs.go.intensity = 1
needs.go.goals = [{ do = "go_to", at = [0, -12], pace = 0.7 }, { do = "go_to", at = [12, -12], pace = 0.7 }, { do = "wait", seconds = 99 }]
[kinds.guest]
is = "body"
eyes = { camera = { width = 32, height = 32 } }
needs.go.intensity = 1
needs.go.goals = [{ do = "find", what = "guide" }, { do = "follow", distance = 2 }]
"##;

#[test]
fn a_follower_keeps_its_distance_from_one_whom_it_sees() {
    let mut simulation = begin(TOUR, 1);
    history(&mut simulation, |now| {
        let distance = place(now, 1).unwrap().distance(place(now, 2).unwrap());
        assert!(now.time() < 10.0 || (1.5..3.5).contains(&distance), "{distance} at {}", now.time());
    });
    assert!(place(&simulation, 1).unwrap().x > 8.0);
}

#[test]
fn both_resume_exactly() {
    for toml in [OUTING, TOUR] {
        assert_resumes_exactly(&with_body(toml), &[], Backend::Cpu, [77, 100]);
    }
}
