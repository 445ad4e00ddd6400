//! People who come in during a run, and the time in conditions.

use super::{begin, with_body};
use crate::checkpoints::assert_resumes_exactly;
use crate::{assert_refused, edited, history, place, times_of};
use mindseye::Backend;
use std::collections::BTreeSet;

const HALL: &str = r#"
seconds = 130
spawn = [{ kind = "person", count = 400, region = [[0, 0], [20, 20]], rate = 4, event = "enter" }]
[kinds.person]
is = "body"
needs.visit = { intensity = 1, goals = [{ do = "wait", seconds = 1 }, { do = "leave", event = "out" }] }
"#;

#[test]
fn arrivals_at_a_rate_are_a_poisson_process_of_new_people() {
    for seed in 1..=3 {
        let events = history(&mut begin(HALL, seed), |_| {});
        let people: BTreeSet<u32> = events.iter().filter(|it| it.name == "enter").map(|it| it.agent).collect();
        assert_eq!((people.len(), times_of(&events, "out").len()), (400, 400));

        // The counts in a second have a mean and a variance of 4. The bounds are three standard errors.
        let times = times_of(&events, "enter");
        let in_second = |second| times.iter().filter(|time| time.ceil() == f64::from(second)).count() as f64;
        let counts: Vec<f64> = (1..=80).map(in_second).collect();
        let mean = counts.iter().sum::<f64>() / 80.0;
        let variance = counts.iter().map(|count| (count - mean).powi(2)).sum::<f64>() / 79.0;
        assert!((mean - 4.0).abs() < 0.67 && (variance - 4.0).abs() < 2.0, "seed {seed}: {mean}, {variance}");
    }
}

#[test]
fn a_timetable_shares_them_out() {
    let toml = edited(&edited(HALL, "rate = 4", "timetable = [2, 5.5, 9]"), "count = 400", "count = 8");
    let times = times_of(&history(&mut begin(&toml, 1), |_| {}), "enter");
    assert_eq!(times, [2.0, 2.0, 2.0, 5.5, 5.5, 5.5, 9.0, 9.0]);
}

#[test]
fn those_who_find_no_room_wait_outside() {
    let toml = edited(
        &edited(HALL, "rate = 4", "timetable = [0]"),
        "400, region = [[0, 0], [20, 20]]",
        "30, region = [[0, 0], [1, 1]]",
    );
    let events = history(&mut begin(&toml, 1), |now| {
        let places: Vec<_> = (1..=30).filter_map(|id| place(now, id)).collect();
        for (index, one) in places.iter().enumerate() {
            assert!(places[..index].iter().all(|other| other.distance(*one) > 0.39));
        }
    });
    let times = times_of(&events, "enter");
    assert!(times.len() == 30 && times[29] > 2.0, "{times:?}");
}

#[test]
fn conditions_know_the_time() {
    let toml = r#"
        seconds = 25
        spawn = [{ kind = "bell", at = [0, 0] }]
        [kinds.bell]
        is = "body"
        instincts.ring = { when = "mod(time, 10) >= 3", until = "mod(time, 10) < 3", event = "ring", goals = [{ do = "wait", seconds = 99 }] }"#;
    let times = times_of(&history(&mut begin(toml, 1), |_| {}), "ring");
    assert_eq!(times.iter().map(|time| time.round()).collect::<Vec<_>>(), [3.0, 13.0, 23.0]);
}

#[test]
fn those_still_to_come_are_saved() {
    assert_resumes_exactly(&with_body(HALL), &[], Backend::Cpu, [55, 100]);
}

#[test]
fn mistakes_are_named() {
    for (to, words) in [
        ("rate = 0", "rate` must be"),
        ("timetable = []", "at least one time"),
        ("timetable = [5, 2]", "in the order of time"),
        ("heading_degrees = 0", "with a `rate` or a `timetable`"),
    ] {
        assert_refused(&with_body(&edited(HALL, "rate = 4", to)), words);
    }
}
