//! Movers on paths, and encounters with them.

use super::{begin, with_body};
use crate::checkpoints::assert_resumes_exactly;
use crate::{assert_refused, edited, history, place, times_of};
use glam::Vec2;
use mindseye::Backend;

const LINE: &str = r#"
seconds = 40
[kinds.tram]
shape = "box"
half_extents = [1, 1.5, 5]
[[spawn]]
kind = "tram"
path = { points = [[0, 0], [200, 0]], speed = 10, acceleration = 2, stops = [{ at = [100, 1], seconds = 4 }] }
"#;

#[test]
fn a_tram_brakes_stands_and_starts_as_the_closed_form_says() {
    let expected = |time: f32| match time {
        ..7.5 => 10.0 * time,
        ..12.5 => 100.0 - (12.5 - time).powi(2),
        ..16.5 => 100.0,
        ..21.5 => 100.0 + (time - 16.5).powi(2),
        _ => 125.0 + 10.0 * (time - 21.5),
    };
    history(&mut begin(LINE, 1), |now| {
        let x = expected(now.time() as f32);
        match place(now, 1) {
            Some(place) => assert!(place.distance(Vec2::new(x, 0.0)) < 1e-3 && x < 200.01, "{place} at {}", now.time()),
            None => assert!(x > 199.99, "it is gone at {}", now.time()),
        }
    });
}

#[test]
fn those_on_a_loop_keep_their_spacing_and_face_where_they_go() {
    let toml = r#"
        seconds = 50
        kinds.cart = { shape = "sphere", radius = 0.3 }
        spawn = [{ kind = "cart", count = 2, path = { points = [[-5, -5], [5, -5], [5, 5], [-5, 5], [-5, -5]], speed = 2 } }]"#;
    history(&mut begin(toml, 1), |now| {
        let [one, other] = [1, 2].map(|id| place(now, id).unwrap());
        assert!((one + other).length() < 1e-3 && (one.abs().max_element() - 5.0).abs() < 1e-3, "{one}, {other}");
        if one.abs().min_element() < 4.0 {
            let forward = Vec2::from_angle(now.agent(1).unwrap().heading()).perp();
            assert!((one.perp_dot(forward) - 5.0).abs() < 1e-3, "{forward} at {one}");
        }
    });
}

/// Bystanders whose surfaces are 0.4 m and 0.6 m from the tram's side, and one of the first sort where it stops.
fn bystanders(encounter: &str) -> String {
    let spawns =
        ["[50, 1.6]", "[50, -1.8]", "[104.9, 1.6]"].map(|at| format!("[[spawn]]\nkind = 'person'\nat = {at}\n"));
    format!(
        "{LINE}{}[kinds.person]\nis = 'body'\nencounters = [{{ with = 'tram', event = 'near', {encounter} }}]",
        spawns.concat()
    )
}

#[test]
fn an_encounter_is_recorded_once_when_the_surfaces_come_near() {
    let events = history(&mut begin(&bystanders("within = 0.5"), 1), |_| {});
    assert_eq!(events.iter().map(|it| (it.agent, it.target)).collect::<Vec<_>>(), [(2, Some(1)), (4, Some(1))]);
    // The tram's corner is 0.7 m from the centre when its nose is at 50 − √(0.7² − 0.6²).
    assert_eq!(events[0].time, 4.5);
    assert!(history(&mut begin(&bystanders("within = 0"), 1), |_| {}).is_empty());
}

#[test]
fn a_slow_pass_need_not_count() {
    let times = times_of(&history(&mut begin(&bystanders("within = 0.5, above_speed = 8"), 1), |_| {}), "near");
    assert_eq!(times, [4.5]);
}

#[test]
fn a_walker_on_the_track_is_touched_and_not_run_through() {
    let toml = edited(&edited(&bystanders("within = 0"), "[50, 1.6]", "[20, 0.7]"), "speed = 10", "speed = 1");
    let events = history(&mut begin(&toml, 1), |now| {
        let offset = (place(now, 2).unwrap() - place(now, 1).unwrap()).abs() - Vec2::new(5.0, 1.0);
        assert!(offset.max_element() > 0.0, "{offset} at {}", now.time());
    });
    assert!(events.iter().any(|it| it.agent == 2), "{events:?}");
}

#[test]
fn an_encounter_under_way_is_saved() {
    assert_resumes_exactly(&with_body(&bystanders("within = 0.5")), &[], Backend::Cpu, [48, 150]);
}

#[test]
fn mistakes_are_named() {
    for (from, to, words) in [
        ("[[0, 0], [200, 0]]", "[[0, 0], [0, 0]]", "at least two that differ"),
        ("at = [100, 1]", "at = [100, 9]", "stops[0].at` must lie within 2 m"),
        ("speed = 10", "speed = 0", "speed` must be"),
        ("shape = ", "walker = {}\nshape = ", "since the path moves it"),
    ] {
        assert_refused(&edited(LINE, from, to), words);
    }
}
