//! Taking faculties away.

use crate::demos::source;
use crate::{count, device, run};
use mindseye::{Backend, Faculty, Scenario, Simulation};

fn without(toml: &str, settings: &[(&str, &str)], faculties: &[Faculty], seed: u64) -> Simulation {
    let scenario = Scenario::parse(toml, "test.toml", settings).unwrap().without(faculties).unwrap();
    Simulation::new(scenario, &device(Backend::Cpu, 2), seed).unwrap()
}

fn tally(simulation: &Simulation, name: &str) -> u64 {
    simulation.tallies().find(|(known, _)| *known == name).unwrap().1
}

#[test]
fn without_eyes_nobody_looks_and_without_playouts_nobody_imagines() {
    for (faculties, works) in
        [(&[][..], [true, true]), (&[Faculty::Eyes], [false, false]), (&[Faculty::Playouts], [true, false])]
    {
        let mut simulation = without(source("crossing"), &[("agents", "20")], faculties, 1);
        run(&mut simulation, 5.0);
        assert_eq!(["looks", "playouts"].map(|name| tally(&simulation, name) > 0), works, "{faculties:?}");
    }
}

#[test]
fn without_ears_nothing_is_heard() {
    let toml = r#"
        seconds = 1
        spawn = [{ kind = "listener", at = [0, 0] }, { kind = "bell", at = [3, 0] }]
        kinds.bell = { shape = "sphere", radius = 0.2, sound = {} }
        [kinds.listener]
        shape = "sphere"
        radius = 0.2
        ears = {}
        instincts.start = { when = "hear(bell)", until = "false", event = "hear", goals = [{ do = "wait", seconds = 9 }] }"#;
    for (faculties, heard) in [(&[][..], 1), (&[Faculty::Ears], 0)] {
        let mut simulation = without(toml, &[], faculties, 1);
        run(&mut simulation, 1.0);
        assert_eq!(count(&simulation, "hear"), heard);
    }
}

#[test]
fn without_memory_nothing_is_remembered_or_known() {
    for demo in ["plaza", "evacuation"] {
        let memories = |faculties| {
            let mut simulation = without(source(demo), &[("agents", "20")], faculties, 1);
            run(&mut simulation, 3.0);
            simulation.agents().map(|agent| agent.memories().count()).sum::<usize>()
        };
        assert!(memories(&[]) > 0 && memories(&[Faculty::Memory]) == 0, "{demo}");
    }
}

#[test]
fn without_saliency_whatever_is_visible_is_as_likely_to_be_seen() {
    // Four balls in view, of which one is vivid and one nearly invisible, and a fifth behind the eye.
    let toml = r##"
        seconds = 40
        sight.sightings = 1
        spawn = [
            { kind = "watcher", at = [0, 0] }, { kind = "red", at = [-3, 6] }, { kind = "grey", at = [-1, 6] },
            { kind = "grey", at = [1, 6] }, { kind = "grey", at = [6, 12] }, { kind = "red", at = [0, -6] },
            { kind = "wall", at = [0, 14] },
        ]
        kinds.wall = { shape = "box", half_extents = [50, 50, 0.1], color = "#808080", scenery = true }
        kinds.red = { shape = "sphere", radius = 0.5, color = "#ff0000" }
        kinds.grey = { is = "red", color = "#808080" }
        kinds.watcher = { shape = "sphere", radius = 0.5, eyes = {}, needs.idle.intensity = 1 }"##;
    let counts = |faculties| {
        let mut simulation = without(toml, &[], faculties, 1);
        let mut counts = [0_i32; 5];
        for _ in 0..400 {
            simulation.tick().unwrap();
            for sighting in simulation.sightings().flat_map(|(_, sightings)| sightings) {
                counts[sighting.id as usize - 2] += 1;
            }
        }
        counts
    };
    assert_eq!(counts(&[]), [400, 0, 0, 0, 0]);
    // A binomial count of 400 at a quarter has a standard deviation of 8.7.
    let random = counts(&[Faculty::Saliency]);
    assert!(random[..4].iter().all(|count| (count - 100).abs() < 30) && random[4] == 0, "{random:?}");
}

#[test]
fn a_checkpoint_and_further_settings_keep_what_is_lacking() {
    let lacking = [Faculty::Saliency, Faculty::Memory];
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut straight = without(source("plaza"), &[("agents", "20")], &lacking, 1);
    run(&mut straight, 1.0);
    straight.save(file.path()).unwrap();
    let mut resumed = Simulation::resume(file.path(), &device(Backend::Cpu, 1)).unwrap();
    [&mut straight, &mut resumed].into_iter().for_each(|simulation| run(simulation, 2.0));
    assert_eq!(resumed.state_hash(), straight.state_hash());
    let larger = resumed.scenario().with_settings(&[("agents".into(), "30".into())]).unwrap();
    assert!(larger.lacking().eq(lacking));
}
