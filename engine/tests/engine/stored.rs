//! Files of format version 1, which every later release must open. Neither they nor these values may change.

use crate::{count, device, run};
use mindseye::perception::{Frame, Outputs, Perception, Request};
use mindseye::{Backend, Scenario, Simulation};
use std::path::{Path, PathBuf};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1").join(name)
}

#[test]
fn the_scenario_runs() {
    let mut simulation =
        Simulation::new(Scenario::load(stored("scenario.toml"), &[]).unwrap(), &device(Backend::Cpu, 2), 1).unwrap();
    assert_eq!(simulation.agents().count(), 4);
    run(&mut simulation, 6.0);
    assert_eq!([count(&simulation, "take"), count(&simulation, "read")], [1, 1]);
    assert!((simulation.world().positions()[5][1] - 0.3).abs() < 0.02, "the crate has come to rest");
}

#[test]
fn the_frame_file_shows_its_door() {
    let Frame { world, eyes, .. } = Frame::load(stored("frame.json")).unwrap();
    let looks = Perception::new(&device(Backend::Cpu, 1)).look(&world, &eyes, &Request::new(Outputs::ALL)).unwrap();
    let look = looks.eye(0);
    let middle = 16 * 32 + 16;
    assert_eq!(
        (look.id()[middle], look.depth()[middle], look.color()[middle], look.color()[0]),
        (3, 8.0, [220, 30, 30], [1, 2, 3])
    );
    assert_eq!(look.visible().iter().map(|seen| seen.id).collect::<Vec<_>>(), [3, 6, 7]);
    assert!(looks.eye(1).id().len() == 48 * 32 && looks.eye(1).id().contains(&8));
}

/// It is of that scenario with three birds and seed 7, saved while the person walks and the cat waits for an answer.
#[test]
fn the_checkpoint_is_whole_and_goes_on() {
    let mut simulation = Simulation::resume(stored("run.checkpoint"), &device(Backend::Cpu, 2)).unwrap();
    assert_eq!(
        (simulation.ticks(), simulation.agents().count(), count(&simulation, "read"), count(&simulation, "take")),
        (35, 5, 1, 0)
    );
    let person = simulation.agent(1).unwrap();
    assert_eq!(person.position(), [0.0, 0.85, 0.7249983]);
    assert!(
        [2, 4, 7].iter().all(|id| person.memories().any(|it| it.id == *id)),
        "it knows of the apple, the bell and the hill"
    );
    assert!(simulation.exposures().any(|it| (it.agent, it.target) == (1, 3) && it.first_noticed.is_some()));
    let playouts = |simulation: &Simulation| simulation.tallies().find(|(name, _)| *name == "playouts").unwrap().1;
    let before = playouts(&simulation);
    run(&mut simulation, 0.5);
    assert_eq!(playouts(&simulation) - before, 16, "the question that was pending has been answered");
    run(&mut simulation, 3.0);
    assert_eq!(count(&simulation, "take"), 1);
}
