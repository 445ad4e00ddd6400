//! Behaviour comes from sight and memory, and from nothing else.

use crate::{count, device, edited, run, start};
use mindseye::{Backend, Simulation};

/// A hungry person stands in a yard and faces a stall, which has id 3.
const YARD: &str = r##"
seconds = 20
[parameters]
color = { default = "#e0262b" }
walls = { default = 0 }
glass = { default = false }
far = { default = 30 }
memory = { default = 8192 }
hunger = { default = 1 }

[kinds.ground]
shape = "plane"
color = "#8f8b84"
scenery = true

[kinds.backdrop]
is = "ground"
shape = "box"
half_extents = [60, 30, 0.5]

[kinds.wall]
is = "backdrop"
half_extents = [3, 2, 0.2]
glass = "$glass"

[kinds.stall]
attributes = { sells_food = true }
shape = "box"
half_extents = [0.9, 1.3, 0.7]
color = "$color"

[kinds.person]
shape = "capsule"
radius = 0.25
half_height = 0.6
walker = {}
eyes = { every = 0.5, offset = [0, 0.75, 0], camera = { far = "$far" } }
mind = { commitment = 0 }
memory = { short_term_seconds = 5, rehearsals = 1, budget = "$memory" }

[kinds.person.needs.hunger]
intensity = "$hunger"
rate = 0.02
relevance = [{ of = "sells_food", score = 0.1 }]
goals = [{ do = "find", what = "sells_food", pace = 0 }, { do = "go_to" }, { do = "use", satisfies = 1, event = "eat" }]

[kinds.person.needs.shyness]
intensity = 0.5
goals = [{ do = "find", what = "stall", pace = 0 }, { do = "flee", distance = 1000 }]

[[spawn]]
kind = "ground"
position = [0, 0, 0]
[[spawn]]
kind = "backdrop"
position = [0, 0, -11.5]
[[spawn]]
kind = "stall"
position = [1, 1.3, -10]
[[spawn]]
kind = "person"
position = [0, 0.85, 0]
[[spawn]]
kind = "wall"
count = "$walls"
position = [0, 2, -5]
"##;

const PERSON: u32 = 4;

fn remembered(simulation: &Simulation) -> Vec<u32> {
    simulation.agent(PERSON).unwrap().memories().map(|object| object.id).collect()
}

#[test]
fn a_scenario_chooses_the_grid_of_cells() {
    let device = device(Backend::Cpu, 1);
    let [fine, coarse] = [64, 16].map(|cells| {
        let text = format!("{YARD}\n[sight]\ncells = {cells}").replace("every = 0.5", "every = 0");
        let mut simulation = start(&text, &[], &device, 1);
        run(&mut simulation, 1.0);
        let (_, sightings) = simulation.sightings().next().unwrap();
        sightings[0]
    });
    assert_eq!([fine.id, coarse.id], [3, 3]);
    assert_ne!(fine.salience, coarse.salience);
}

#[test]
fn only_a_stall_that_stands_out_in_the_open_is_noticed() {
    for backend in [Backend::Gpu, Backend::Cpu] {
        let device = device(backend, 2);
        for (settings, is_noticed) in [
            (&[][..], true),
            (&[("walls", "1")], false),
            (&[("walls", "1"), ("glass", "true")], true),
            (&[("color", "#8f8b84")], false),
            (&[("far", "0.06")], false),
        ] {
            let mut simulation = start(YARD, settings, &device, 1);
            run(&mut simulation, 2.0);
            assert_eq!(remembered(&simulation) == [3], is_noticed, "{backend} with {settings:?}");
            if !settings.contains(&("glass", "true")) {
                run(&mut simulation, 8.0);
                assert_eq!(count(&simulation, "eat"), u64::from(is_noticed), "{backend} with {settings:?}");
            }
        }
    }
}

#[test]
fn a_mind_reads_a_look_one_tick_after_it_was_submitted() {
    for backend in [Backend::Gpu, Backend::Cpu] {
        let mut simulation = start(&edited(YARD, "every = 0.5, ", ""), &[], &device(backend, 2), 1);
        simulation.tick().unwrap();
        assert!(remembered(&simulation).is_empty());
        simulation.tick().unwrap();
        assert_eq!(remembered(&simulation), [3]);
    }
}

/// It sees the stall, walks away with its back to it until the stall is beyond `far`, and then gets hungry.
#[test]
fn it_goes_back_to_a_stall_only_if_it_remembers_it() {
    for (memory, meals) in [("8192", 1), ("0", 0)] {
        let mut simulation =
            start(YARD, &[("hunger", "0"), ("far", "15"), ("memory", memory)], &device(Backend::Cpu, 2), 1);
        run(&mut simulation, 24.0);
        let person = simulation.agent(PERSON).unwrap();
        assert!(person.position()[2] > 25.0 && person.motive() == Some("shyness"));
        run(&mut simulation, 40.0);
        assert_eq!(count(&simulation, "eat"), meals);
    }
}

#[test]
fn a_false_belief_feeds_nobody_and_is_dropped() {
    let mut simulation = start(YARD, &[("far", "0.06")], &device(Backend::Cpu, 2), 1);
    simulation.tell(PERSON, 3, [0.0, 1.0, 5.0]).unwrap();
    run(&mut simulation, 6.0);
    assert!(simulation.agent(PERSON).unwrap().position()[2] > 3.9);
    assert_eq!(count(&simulation, "eat"), 0);
    assert!(remembered(&simulation).is_empty());
    assert_eq!(simulation.tell(3, 4, [0.0; 3]).unwrap_err().field(), "agent");
}

/// The AVA paper's comparator, the other way round.
#[test]
fn a_belief_is_corrected_when_its_place_is_seen_empty() {
    // The person faces −Z, and the wall stands 5 m ahead.
    for (place, walls, is_corrected) in [(-7.0, "0", true), (7.0, "0", false), (-7.0, "1", false)] {
        let mut simulation = start(YARD, &[("color", "#8f8b84"), ("walls", walls)], &device(Backend::Cpu, 2), 1);
        simulation.tell(PERSON, 3, [-2.0, 1.0, place]).unwrap();
        assert_eq!(remembered(&simulation), [3]);
        simulation.tick().unwrap();
        assert_eq!(remembered(&simulation).is_empty(), is_corrected, "at {place}, with {walls} walls");
    }
}

#[test]
fn knowing_everything_is_a_sense() {
    let toml = edited(YARD, "walker = {}", "walker = {}\nknows_all = true");
    let mut simulation = start(&toml, &[("far", "0.06"), ("walls", "1")], &device(Backend::Cpu, 2), 1);
    simulation.tick().unwrap();
    assert_eq!(remembered(&simulation), [3]);
}
