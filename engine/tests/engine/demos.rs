//! The demos' outcomes, and that runs repeat.

use crate::{count, device, edited, run, start};
use mindseye::{Backend, Faculty, Scenario, Simulation};

pub fn source(name: &str) -> &'static str {
    mindseye_demos::find(name).unwrap().source()
}

/// A demo after `seconds`, with a faculty taken away or with all of them.
fn after(name: &str, settings: &[(&str, &str)], without: Option<Faculty>, seconds: f64) -> Simulation {
    let scenario = Scenario::parse(source(name), name, settings).unwrap().without(without.as_slice()).unwrap();
    let mut simulation = Simulation::new(scenario, &device(Backend::Cpu, 2), 1).unwrap();
    run(&mut simulation, seconds);
    simulation
}

#[test]
fn meals_on_the_plaza_need_eyes_saliency_and_memory() {
    let meals = |without| count(&after("plaza", &[("agents", "200")], without, 120.0), "eat");
    let whole = meals(None);
    assert!(whole >= 400, "{whole}");
    for faculty in [Faculty::Saliency, Faculty::Memory] {
        let fewer = meals(Some(faculty));
        assert!(4 * fewer <= 3 * whole, "{fewer} against {whole} without {faculty:?}");
    }
    assert_eq!(meals(Some(Faculty::Eyes)), 0);
}

#[test]
fn near_misses_at_the_crossing_come_from_not_noticing_and_not_imagining() {
    let whole = after("crossing", &[], None, 60.0);
    let near_misses = count(&whole, "near_miss");
    assert!(count(&whole, "cross") >= 150 && near_misses > 0);
    for faculty in [Faculty::Eyes, Faculty::Playouts] {
        let more = count(&after("crossing", &[], Some(faculty), 60.0), "near_miss");
        assert!(more >= 3 * near_misses, "{more} against {near_misses} without {faculty:?}");
    }
    assert!(count(&after("crossing", &[("trams", "dull")], None, 60.0), "near_miss") > near_misses);
}

#[test]
fn all_enter_the_station_some_are_served_and_nearly_all_board() {
    let end = watch("station", &[("agents", "400")], 1, |_| {});
    let [entered, served, boarded] = ["enter", "served", "board"].map(|event| count(&end, event));
    assert!(entered == 400 && served >= 20 && boarded >= 360, "{entered}, {served} and {boarded}");
}

#[test]
fn the_pack_and_the_cat_catch_only_what_they_see() {
    for (name, settings, seconds) in
        [("pack", [("agents", "24")], 20.0), ("cat-and-birds", [("view_distance", "0")], 60.0)]
    {
        let [seeing, blind] =
            [None, Some(Faculty::Eyes)].map(|without| count(&after(name, &settings, without, seconds), "catch"));
        assert!(seeing >= 4 + 5 * blind, "{name}: {seeing} and {blind}");
    }
}

#[test]
fn starlings_spread_in_height_and_keep_apart() {
    let end = after("murmuration", &[("agents", "3000")], None, 15.0);
    let starlings = end.agents().filter(|agent| agent.kind() == "starling");
    let places: Vec<glam::Vec3> = starlings.map(|bird| bird.position().into()).collect();
    let birds = places.len() as f32;
    let mean_height = places.iter().map(|place| place.y).sum::<f32>() / birds;
    let variance = places.iter().map(|place| (place.y - mean_height).powi(2)).sum::<f32>() / birds;
    let is_crowded = |place: &&glam::Vec3| places.iter().filter(|other| other.distance(**place) < 0.5).count() > 1;
    let crowded = places.iter().filter(is_crowded).count() as f32;
    assert!(variance.sqrt() > 1.5 && crowded < 0.02 * birds, "{variance} and {crowded}");
}

#[test]
fn ava_never_finds_the_ledger() {
    for seed in 1..=8 {
        assert_eq!(count(&watch("library", &[("wanted", "ledger")], seed, |_| {}), "found"), 0, "seed {seed}");
    }
}

#[test]
fn the_plaza_runs_with_one_agent_or_none() {
    for agents in [0, 1] {
        let mut simulation = start(source("plaza"), &[("agents", &agents.to_string())], &device(Backend::Gpu, 2), 1);
        run(&mut simulation, 1.0);
        assert_eq!(simulation.agents().count(), agents);
    }
}

/// Runs a demo for its own duration, and shows each tick to `watch`.
fn watch(name: &str, settings: &[(&str, &str)], seed: u64, mut watch: impl FnMut(&Simulation)) -> Simulation {
    let mut simulation = start(source(name), settings, &device(Backend::Cpu, 2), seed);
    while simulation.time() < simulation.scenario().seconds() {
        simulation.tick().unwrap();
        watch(&simulation);
    }
    simulation
}

#[test]
fn the_rabbit_flees_by_ear_and_the_fox_hunts_only_once_hungry() {
    for seed in 1..=4 {
        let mut by_ear_alone = 0;
        let mut hunts_from = None;
        let end = watch("fox-and-rabbit", &[], seed, |now| {
            let fox = now.agent(1).unwrap();
            if hunts_from.is_none() && fox.motive() == Some("hunger") {
                hunts_from = fox.level("hunger");
            }
            if let Some(rabbit) = now.agent(2).filter(|rabbit| rabbit.target() == Some(1)) {
                let noticed = &rabbit.explain().unwrap().sections[0].1;
                by_ear_alone +=
                    noticed.iter().filter(|line| line.starts_with("fox 1") && line.contains("away, heard,")).count();
            }
        });
        // Even at one metre, a rabbit lifts hunger above safety's 0.3 only from 0.19.
        assert!(hunts_from.unwrap() > 0.19 && by_ear_alone >= 5, "seed {seed}: {hunts_from:?}, {by_ear_alone}");
        assert!(count(&end, "flee") >= 1 && count(&end, "catch") == 1, "seed {seed}");
        assert!(count(&end, "graze") >= 1, "seed {seed}");
    }
}

#[test]
fn people_in_the_forum_meet_flee_from_fire_and_resume() {
    for seed in 1..=3 {
        let mut before = std::collections::HashMap::new();
        let mut resumed = 0;
        let end = watch("forum", &[("agents", "30")], seed, |now| {
            for agent in now.agents().filter(|agent| agent.kind() == "person") {
                let (target, has_fled) = before.entry(agent.id()).or_insert((None, false));
                if agent.motive() != Some("escape") {
                    resumed += u32::from(*has_fled && target.is_some() && *target == agent.target());
                    *target = agent.target();
                }
                *has_fled = agent.motive() == Some("escape");
            }
        });
        assert!(count(&end, "meet") >= 30 && count(&end, "flee") >= 10 && resumed >= 1, "seed {seed}: {resumed}");
    }
    let intolerant = watch("forum", &[("agents", "30"), ("tolerance", "0")], 1, |_| {});
    assert_eq!(count(&intolerant, "meet"), 0, "nobody is compatible");
}

#[test]
fn ava_memorises_what_stands_out_and_later_walks_to_it() {
    for (seed, wanted, id) in [(1, "atlas", 4), (2, "herbal", 5), (3, "almanac", 6)] {
        let mut found = Vec::new();
        let end = watch("library", &[("wanted", wanted)], seed, |now| {
            found.extend(now.events().map(|event| (event.target, now.time())))
        });
        assert!(matches!(found[..], [(target, 25.0..45.0)] if target == Some(id)), "{wanted}: {found:?}");
        let books = end.agent(1).unwrap().memories().filter(|memory| memory.long_term && memory.kind != "shelf");
        let books: Vec<_> = books.collect();
        assert_eq!(books.iter().map(|book| book.kind).collect::<Vec<_>>(), ["atlas", "herbal", "almanac"]);
        for (book, height) in books.iter().zip([1.8, 0.5, 1.2]) {
            assert!((book.position[1] - height).abs() < 0.21, "{book:?}");
        }
    }
}

#[test]
fn the_person_takes_the_nearer_thing_then_the_other_and_only_then_leaves() {
    let mut orders = std::collections::HashSet::new();
    for seed in 1..=6 {
        let key_is_nearer =
            start(source("leave-the-room"), &[], &device(Backend::Cpu, 1), seed).agent(1).unwrap().position()[0] < 0.0;
        let mut events = Vec::new();
        watch("leave-the-room", &[], seed, |now| {
            events.extend(now.events().map(|event| (event.name.to_owned(), event.target)))
        });
        let [first, second] = if key_is_nearer { [2, 3] } else { [3, 2] };
        assert_eq!(events, [("take".into(), Some(first)), ("take".into(), Some(second)), ("leave".into(), Some(4))]);
        orders.insert(first);
    }
    assert_eq!(orders.len(), 2);
}

#[test]
fn starlings_escape_the_hawk_only_if_their_eyes_show_it() {
    // An invisible hawk is as near as ever, so a flock that fled by geometry would not notice the difference.
    let [seen, unseen] = ["", "glass = true"].map(|key| {
        let toml = edited(source("murmuration"), "[kinds.hawk]", &format!("[kinds.hawk]\n{key}"));
        let mut simulation = start(&toml, &[("agents", "500")], &device(Backend::Cpu, 2), 1);
        run(&mut simulation, 40.0);
        count(&simulation, "strike")
    });
    assert!(unseen >= 5 && 2 * seen < unseen, "{seen} and {unseen}");
}

#[test]
fn the_state_hash_follows_the_seed_and_not_the_threads() {
    for (name, settings, backend, seconds) in [
        ("plaza", [("agents", "600")], Backend::Cpu, 2.0),
        ("plaza", [("agents", "30")], Backend::Gpu, 1.0),
        ("cat-and-birds", [("playouts", "64")], Backend::Cpu, 12.0),
        ("forum", [("agents", "150")], Backend::Cpu, 20.0),
        ("pack", [("agents", "12")], Backend::Cpu, 4.0),
        ("crossing", [("agents", "100")], Backend::Cpu, 10.0),
        ("station", [("agents", "100")], Backend::Cpu, 30.0),
        ("cat-and-birds", [("playouts", "64")], Backend::Gpu, 4.0),
    ] {
        let [one, two, other_seed] = [(1, 1), (2, 1), (2, 2)].map(|(threads, seed)| {
            let mut simulation = start(source(name), &settings, &device(backend, threads), seed);
            run(&mut simulation, seconds);
            simulation.state_hash()
        });
        assert!(one == two && one != other_seed, "{name} on {backend}");
    }
}

#[test]
fn the_state_hash_changes_when_one_remembered_object_does() {
    let [untouched, same, told, told_otherwise] = [None, None, Some(0.0), Some(0.001)].map(|shift| {
        let mut simulation = start(source("plaza"), &[("agents", "40")], &device(Backend::Cpu, 2), 1);
        run(&mut simulation, 2.0);
        let (agent, object) =
            simulation.agents().find_map(|agent| Some((agent.id(), agent.memories().next()?))).unwrap();
        let id = object.id;
        let [x, y, z] = object.position;
        if let Some(shift) = shift {
            simulation.tell(agent, id, [x + 1.0 + shift, y, z]).unwrap();
        }
        simulation.state_hash()
    });
    assert!(untouched == same && untouched != told && told != told_otherwise);
}

#[test]
fn the_seed_is_no_part_of_the_state_hash() {
    let toml = "seconds = 1\n[kinds.ball]\nshape = 'sphere'\nradius = 1\nrigid = {}\n[[spawn]]\nkind = 'ball'\nposition = [0, 0, 0]";
    let [one, other] = [1, 2].map(|seed| start(toml, &[], &device(Backend::Cpu, 1), seed).state_hash());
    assert_eq!(one, other);
}
