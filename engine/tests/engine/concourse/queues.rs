//! Counters, and waiting areas.

use super::{begin, with_body};
use crate::checkpoints::assert_resumes_exactly;
use crate::{assert_refused, edited, history, place, times_of};
use glam::Vec2;
use mindseye::Backend;

const SHOP: &str = r#"
seconds = 200
spawn = [{ kind = "person", count = 12, region = [[-6, 5], [6, 9]] }, { kind = "counter", at = [0, 0] }]
[kinds.counter]
shape = "box"
half_extents = [2, 0.6, 0.5]
queue = { servers = 1, seconds = 10 }
[kinds.person]
is = "body"
mind.knows = "counter"
needs.shop.intensity = 1
needs.shop.goals = [{ do = "find", what = "counter" }, { do = "queue", event = "served" }, { do = "leave" }]
"#;

#[test]
fn each_server_takes_the_service_time_and_a_short_walk() {
    for servers in [1, 3] {
        let toml = edited(SHOP, "servers = 1", &format!("servers = {servers}"));
        let times = times_of(&history(&mut begin(&toml, 1), |_| {}), "served");
        assert_eq!(times.len(), 12);
        for (earlier, later) in times.iter().zip(&times[servers..]) {
            assert!((10.0..14.0).contains(&(later - earlier)), "{servers}: {times:?}");
        }
    }
}

#[test]
fn the_first_to_come_is_the_first_to_be_served_and_the_others_stand_in_line() {
    let toml = edited(
        SHOP,
        "12, region = [[-6, 5], [6, 9]]",
        "6, region = [[-1, 11], [1, 12]], timetable = [0, 3, 6, 9, 12, 15]",
    );
    let toml = edited(&toml, "seconds = 10 }", "seconds = 25 }");
    let mut line = Vec::new();
    let events = history(&mut begin(&toml, 1), |now| {
        if now.ticks() == 300 {
            line = (2..=6).map(|id| place(now, id).unwrap()).collect();
        }
    });
    assert_eq!(
        events.iter().map(|it| (it.agent, it.target)).collect::<Vec<_>>(),
        [1, 2, 3, 4, 5, 6].map(|id| (id, Some(7)))
    );
    assert!(line.iter().all(|place| place.x.abs() < 0.5) && line.is_sorted_by(|a, b| a.y + 0.39 < b.y), "{line:?}");
}

#[test]
fn a_crowd_at_one_counter_does_not_lock() {
    let toml = edited(SHOP, "12, region = [[-6, 5], [6, 9]]", "150, region = [[-10, 1], [10, 12]]");
    let toml = edited(&toml, "servers = 1, seconds = 10", "servers = 4, seconds = [1, 3]");
    let toml = edited(&toml, "{ do = \"leave\" }", "{ do = 'go_to', at = [-15, 0], patience = 99 }, { do = 'leave' }");
    for seed in 1..=2 {
        let times = times_of(&history(&mut begin(&toml, seed), |_| {}), "served");
        assert!(times.len() >= 80 && times.array_windows().all(|[a, b]| b - a < 20.0), "seed {seed}: {times:?}");
    }
}

#[test]
fn one_who_gives_up_frees_the_server() {
    let hasty = "{ first_of = [{ do = 'queue', event = 'served' }, { do = 'wait', seconds = 8, event = 'gone' }] }";
    let toml = format!(
        "{}\n[kinds.hasty]\nis = 'person'\nneeds.shop.goals = [{{ do = 'find', what = 'counter' }}, {hasty}, {{ do = 'leave' }}]",
        edited(
            SHOP,
            "\"person\", count = 12, region = [[-6, 5], [6, 9]] }",
            "'hasty', at = [0, 2] }, { kind = 'person', at = [0, 6] }"
        )
    );
    let events = history(&mut begin(&toml, 1), |_| {});
    let [gone, served] = &events[..] else { panic!("{events:?}") };
    assert!(gone.agent == 1 && served.agent == 2 && (10.0..13.0).contains(&(served.time - gone.time)), "{events:?}");
}

#[test]
fn people_spread_over_a_waiting_area() {
    let toml = r#"
        seconds = 40
        spawn = [{ kind = "person", count = 40, region = [[-5, -15], [5, -10]] }, { kind = "area", at = [0, 0], heading_degrees = 90 }]
        kinds.area = { shape = "box", half_extents = [2, 0.01, 8], solid = false }
        [kinds.person]
        is = "body"
        mind.knows = "area"
        needs.rest.intensity = 1
        needs.rest.goals = [{ do = "find", what = "area" }, { do = "go_to", inside = true }, { do = "wait", seconds = 99 }]"#;
    let mut simulation = begin(toml, 1);
    history(&mut simulation, |_| {});
    let places: Vec<Vec2> = (1..=40).map(|id| place(&simulation, id).unwrap()).collect();
    assert!(places.iter().all(|place| place.abs().cmple(Vec2::new(8.3, 2.3)).all()), "{places:?}");
    for quarter in [-8.0, -4.0, 0.0, 4.0] {
        assert!(places.iter().filter(|place| (quarter..quarter + 4.0).contains(&place.x)).count() >= 4, "{places:?}");
    }
}

#[test]
fn lines_and_services_are_saved() {
    assert_resumes_exactly(
        &with_body(&edited(SHOP, "seconds = 10 }", "seconds = [2, 6] }")),
        &[],
        Backend::Cpu,
        [123, 200],
    );
}

#[test]
fn mistakes_are_named() {
    assert_refused(&with_body(&edited(SHOP, "servers = 1", "servers = 0")), "queue.servers` must be");
    assert_refused(&with_body(&edited(SHOP, "queue = {", "walker = {}\nqueue = {")), "does not move");
}
