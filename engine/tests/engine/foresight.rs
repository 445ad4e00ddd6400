//! Walkers that choose their way by playouts.

use crate::checkpoints::assert_resumes_exactly;
use crate::{assert_refused, device, edited, history, place, start, times_of};
use mindseye::{Backend, Faculty, Scenario, Simulation};

/// Going straight on, the person would be on the track just as the tram passes, after 6 s.
const STREET: &str = r##"
seconds = 25
spawn = [
    { kind = "person", at = [0, -8], heading_degrees = 0 },
    { kind = "tram", path = { points = [[-42, 0], [200, 0]], speed = 6 } },
    { kind = "ground", at = [0, 0] },
]
kinds.ground = { shape = "plane", color = "#888888", scenery = true }
kinds.tram = { shape = "box", half_extents = [1.2, 1.6, 5], color = "#ffd21a" }
[kinds.person]
shape = "capsule"
radius = 0.2
half_height = 0.65
walker = {}
imagination = { avoids = "tram", margin = 1, every = 0.4, horizon = 4 }
encounters = [{ with = "tram", within = 0.3, event = "near_miss" }]
eyes = { offset = [0, 0.7, 0], camera = { lens = "panoramic", width = 96, height = 24, fov_x_degrees = 220, fov_y_degrees = 50, far = 50 } }
needs.go = { intensity = 1, goals = [{ do = "go_to", at = [0, -8], patience = 60 }, { do = "leave", event = "cross" }] }
"##;

/// The near misses, and when it has crossed.
fn outcome(mut simulation: Simulation) -> (usize, f64) {
    let events = history(&mut simulation, |_| {});
    (times_of(&events, "near_miss").len(), times_of(&events, "cross")[0])
}

fn on_cpu(toml: &str) -> Simulation {
    start(toml, &[], &device(Backend::Cpu, 1), 1)
}

#[test]
fn a_walker_lets_a_tram_pass_from_either_side_and_at_any_speed() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        for path in
            ["[[-42, 0], [200, 0]], speed = 6", "[[24, 0], [-200, 0]], speed = 3", "[[-60, 0], [300, 0]], speed = 9"]
        {
            let toml = edited(STREET, "[[-42, 0], [200, 0]], speed = 6", path);
            let (near_misses, time) = outcome(start(&toml, &[], &device(backend, 2), 1));
            // 15 m take 11.3 s, and the slowest tram clears the way 7 s after the walker has reached it.
            assert!(near_misses == 0 && time < 19.0, "{path} on {backend}: {near_misses}, {time} s");
        }
    }
}

#[test]
fn it_loses_no_time_to_a_tram_that_will_have_gone() {
    let (near_misses, time) = outcome(on_cpu(&edited(STREET, "[-42, 0]", "[-8, 0]")));
    assert!(near_misses == 0 && (time - 15.0 / 1.33).abs() < 0.5, "{time}");
}

#[test]
fn a_wall_beyond_its_next_corner_does_not_hold_it_up() {
    let plan = "plan = { wkt = 'POLYGON ((-1 -9, 1 -9, 1 -6, 20 -6, 20 -4, -1 -4, -1 -9))', height = 1 }";
    let toml = edited(
        &edited(STREET, "seconds = 25", &format!("seconds = 25\n{plan}")),
        "at = [0, -8], patience",
        "at = [15, 5], patience",
    );
    let toml = edited(&toml, "[[-42, 0], [200, 0]], speed = 6", "[[5, 9], [99, 9]], speed = 0.5");
    let mut simulation = on_cpu(&toml);
    let crossed = times_of(&history(&mut simulation, |_| {}), "cross");
    assert!(simulation.tallies().any(|(name, count)| name == "playouts" && count > 0));
    assert!(matches!(crossed[..], [..13.5]), "{crossed:?}");
}

#[test]
fn it_avoids_only_what_it_has_noticed_and_imagined() {
    for faculty in [Faculty::Eyes, Faculty::Playouts] {
        let scenario = Scenario::parse(STREET, "test.toml", &[]).unwrap().without(&[faculty]).unwrap();
        assert!(outcome(Simulation::new(scenario, &device(Backend::Cpu, 1), 1).unwrap()).0 >= 1, "{faculty}");
    }
    assert!(outcome(on_cpu(&edited(STREET, "color = \"#ffd21a\"", "glass = true"))).0 >= 1);
}

#[test]
fn its_account_says_why_it_has_not_noticed() {
    let account = |toml: &str| {
        let mut simulation = on_cpu(toml);
        crate::run(&mut simulation, 2.0);
        simulation.agent(1).unwrap().account_of(2).unwrap()
    };
    assert!(account(STREET).starts_with("watches it"), "{}", account(STREET));
    let hoarding = edited(
        STREET,
        "kinds.ground =",
        "kinds.hoarding = { shape = 'box', half_extents = [0.1, 3, 6] }\nkinds.ground =",
    );
    for (toml, words) in [
        (edited(STREET, "far = 50", "far = 10"), "too far away"),
        (edited(STREET, "fov_x_degrees = 220", "fov_x_degrees = 60"), "outside its field of view"),
        (edited(&hoarding, "},\n]", "},\n{ kind = 'hoarding', at = [-1.5, -7] }]"), "hoarding 4 hides that"),
    ] {
        assert!(account(&toml).ends_with(words), "{}", account(&toml));
    }
}

#[test]
fn a_walker_pursues_a_goal_round_a_wall_that_it_must_not_touch() {
    let toml = r#"
        seconds = 25
        spawn = [{ kind = "person", at = [0, 0] }, { kind = "wall", at = [0, 3] }, { kind = "prize", at = [0, 6] }, { kind = "ground", at = [0, 0] }]
        kinds.ground = { shape = "plane", scenery = true }
        kinds.wall = { shape = "box", half_extents = [1.5, 1, 0.1] }
        kinds.prize = { shape = "sphere", radius = 0.8, solid = false }
        [kinds.person]
        shape = "capsule"
        radius = 0.2
        half_height = 0.65
        walker = {}
        needs.go.intensity = 1
        needs.go.goals = [
            { do = "pursue", what = "prize", within = 0.7, unless = [{ near = "wall", within = 0.3, surfaces = true }] },
            { do = "leave", event = "won" },
        ]"#;
    for backend in [Backend::Cpu, Backend::Gpu] {
        let events = history(&mut start(toml, &[], &device(backend, 2), 1), |now| {
            let Some(here) = place(now, 1) else { return };
            let gap = here.distance(here.clamp([-1.5, 2.9].into(), [1.5, 3.1].into())) - 0.2;
            assert!(gap > 0.15, "{here} on {backend}");
        });
        assert!(matches!(times_of(&events, "won")[..], [4.0..15.0]), "{backend}: {events:?}");
    }
}

#[test]
fn a_manoeuvre_under_way_is_saved() {
    for ticks in [31, 45, 58] {
        assert_resumes_exactly(STREET, &[], Backend::Cpu, [ticks, 40]);
    }
}

#[test]
fn mistakes_are_named() {
    assert_refused(&edited(STREET, "walker = {}", "flyer = {}"), "applies only to a `walker`");
    assert_refused(&edited(STREET, "avoids = \"tram\"", "avoids = 'trams'"), "did you mean `tram`");
}
