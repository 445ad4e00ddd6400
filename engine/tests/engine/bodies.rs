//! Walkers, flyers and rigid bodies among obstacles.

use crate::{count, device, edited, run, start};
use glam::Vec3;
use mindseye::{Backend, Simulation};

/// A pen of 10 m × 10 m with walls 2 cm thick, round a pillar of radius 1.
const PEN: &str = r#"
seconds = 1
ticks_per_second = 10
[parameters]
kind = { default = "walker" }
count = { default = 12 }
[kinds.ground]
shape = "plane"
[kinds.wall]
shape = "box"
half_extents = [6, 30, 0.01]
[kinds.pillar]
shape = "cylinder"
radius = 1
half_height = 30
[kinds.thing]
shape = "sphere"
radius = 0.3
needs.roam = { intensity = 1, goals = [{ do = "wander" }] }
[kinds.walker]
is = "thing"
walker = { speed = 9 }
[kinds.flyer]
is = "walker"
flyer = { speed = 15, home = [40, 3, 0], home_radius = 1, agility = 5 }
[kinds.runner]
is = "walker"
rigid.gait = { speed = 9 }

[[spawn]]
kind = "$kind"
count = "$count"
area = [[-4.5, -4.5], [4.5, 4.5]]
[[spawn]]
kind = "ground"
position = [0, 0, 0]
[[spawn]]
kind = "pillar"
position = [0, 0, 0]
[[spawn]]
kind = "wall"
position = [0, 0, 5]
[[spawn]]
kind = "wall"
position = [0, 0, -5]
[[spawn]]
kind = "wall"
position = [5, 0, 0]
heading_degrees = 90
[[spawn]]
kind = "wall"
position = [-5, 0, 0]
heading_degrees = 90
"#;

fn positions(simulation: &Simulation) -> Vec<Vec3> {
    simulation.agents().map(|agent| agent.position().into()).collect()
}

/// Between the centres of any two agents.
fn min_distance(simulation: &Simulation) -> f32 {
    let places = positions(simulation);
    let pairs = (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    pairs.map(|(a, b)| places[a].distance(places[b])).reduce(f32::min).unwrap()
}

#[test]
fn nothing_passes_through_an_obstacle_even_when_it_covers_three_radii_in_a_tick() {
    // Rapier lets a contact sink in a little before it pushes back.
    for (kind, clearance) in [("walker", 0.299), ("flyer", 0.299), ("runner", 0.1)] {
        let mut simulation = start(PEN, &[("kind", kind)], &device(Backend::Cpu, 2), 1);
        let mut travelled = 0.0;
        let mut before = Vec::new();
        for _ in 0..300 {
            let now = positions(&simulation);
            for at in &now {
                let gap = (4.99 - at.x.abs()).min(4.99 - at.z.abs()).min(at.x.hypot(at.z) - 1.0).min(at.y);
                assert!(gap >= clearance, "a {kind} is at {at} after {} ticks", simulation.ticks());
            }
            travelled += now.iter().zip(&before).map(|(a, b)| a.distance(*b)).sum::<f32>();
            before = now;
            simulation.tick().unwrap();
        }
        assert!(travelled / 12.0 > 20.0, "a {kind} travels only {}", travelled / 12.0);
    }
}

#[test]
fn walkers_keep_out_of_each_other() {
    let mut simulation =
        start(&edited(PEN, "walker = { speed = 9 }", "walker = {}"), &[("count", "80")], &device(Backend::Cpu, 2), 2);
    let mut closest = f32::MAX;
    for _ in 0..200 {
        simulation.tick().unwrap();
        closest = closest.min(min_distance(&simulation));
    }
    assert!((0.54..0.7).contains(&closest), "the closest two came within {closest}, and are 0.6 wide");
}

#[test]
fn walkers_that_start_on_one_spot_part() {
    let toml = edited(PEN, "area = [[-4.5, -4.5], [4.5, 4.5]]", "position = [3, 0.3, 0]");
    let mut simulation = start(&toml, &[("count", "5")], &device(Backend::Cpu, 2), 1);
    assert_eq!(min_distance(&simulation), 0.0);
    run(&mut simulation, 10.0);
    assert!(min_distance(&simulation) > 0.5, "{:?}", positions(&simulation));
}

const ERRAND: &str = r#"
seconds = 1
ticks_per_second = 50
[parameters]
blocks = { default = 0 }
[kinds.apple]
shape = "sphere"
radius = 0.1
[kinds.block]
shape = "box"
half_extents = [1, 1, 1]
[kinds.ball]
is = "apple"
rigid = {}
[kinds.person]
shape = "capsule"
radius = 0.25
half_height = 0.6
walker = { speed = 1.33 }
knows_all = true
[kinds.person.needs.hunger]
intensity = 1
relevance = [{ of = "apple and not ball", score = 1 }]
goals = [{ do = "find", what = "apple and not ball", pace = 0 }, { do = "go_to", within = 0.5 }, { do = "use", removes = true, event = "eat" }]

[[spawn]]
kind = "apple"
position = [0, 1, -40.5]
returns_after = 3
[[spawn]]
kind = "ball"
position = [9, 100, 0]
velocity = [2, 0, 0]
[[spawn]]
kind = "person"
position = [0, 0.85, 0]
[[spawn]]
kind = "block"
count = "$blocks"
position = [0.3, 1, -20]
"#;

#[test]
fn a_walker_keeps_its_speed_and_goes_round_a_block() {
    for (blocks, seconds) in [("0", 30.0..30.2), ("1", 30.2..32.5)] {
        let mut simulation = start(ERRAND, &[("blocks", blocks)], &device(Backend::Cpu, 2), 1);
        while count(&simulation, "eat") == 0 && simulation.time() < 60.0 {
            simulation.tick().unwrap();
        }
        assert!(seconds.contains(&simulation.time()), "40 m at 1.33 m/s took {} s", simulation.time());
        run(&mut simulation, 2.9);
        assert!(count(&simulation, "eat") == 1 && simulation.world().roles()[0].glass, "the apple is gone");
        run(&mut simulation, 0.3);
        assert_eq!(count(&simulation, "eat"), 2, "it has come back");
    }
}

#[test]
fn a_rigid_body_falls_in_a_parabola() {
    let mut simulation = start(ERRAND, &[], &device(Backend::Cpu, 2), 1);
    run(&mut simulation, 2.0);
    assert!(Vec3::from(simulation.world().positions()[1]).distance(Vec3::new(13.0, 100.0 - 9.81 * 2.0, 0.0)) < 0.06);
}
