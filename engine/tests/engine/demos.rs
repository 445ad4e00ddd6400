//! The demos' outcomes, and that runs repeat.

use crate::{count, device, run, start};
use mindseye::Backend;

fn source(name: &str) -> &'static str {
    mindseye_demos::find(name).unwrap().source()
}

#[test]
fn people_on_the_plaza_eat_unless_they_cannot_see() {
    for seed in 1..=3 {
        let meals = |far: &str| {
            let mut simulation = start(
                source("plaza"),
                &[("agents", "40"), ("far", far), ("every", "0.5")],
                &device(Backend::Cpu, 2),
                seed,
            );
            run(&mut simulation, 90.0);
            count(&simulation, "eat")
        };
        // Everyone is hungry after 63 s.
        assert!(meals("30") >= 30, "seed {seed}: {}", meals("30"));
        assert_eq!(meals("0.06"), 0);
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

#[test]
fn the_cat_catches_birds_by_playouts_alone() {
    for (backend, seed) in [(Backend::Cpu, 1), (Backend::Cpu, 2), (Backend::Cpu, 3), (Backend::Gpu, 4)] {
        // With one playout it only ever considers the plan that it has, which is to rest.
        let [thoughtful, thoughtless] = ["128", "1"].map(|playouts| {
            let mut simulation = start(source("cat-and-birds"), &[("playouts", playouts)], &device(backend, 2), seed);
            run(&mut simulation, 30.0);
            count(&simulation, "catch")
        });
        assert!(thoughtful >= 3 && thoughtless == 0, "{backend}, seed {seed}: {thoughtful} and {thoughtless}");
    }
}

#[test]
fn the_state_hash_follows_the_seed_and_not_the_threads() {
    for (name, settings, backend, seconds) in [
        ("plaza", [("agents", "600")], Backend::Cpu, 2.0),
        ("plaza", [("agents", "30")], Backend::Gpu, 1.0),
        ("cat-and-birds", [("playouts", "64")], Backend::Cpu, 12.0),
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
        let (id, [x, y, z]) = (object.id, object.position);
        shift.into_iter().for_each(|shift| simulation.tell(agent, id, [x + 1.0 + shift, y, z]).unwrap());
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
