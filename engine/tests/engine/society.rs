//! Telling, birth and death, and a programmer's own senses, actions and rules.

use crate::minds::{stage, story};
use crate::{count, device, edited, run, start};
use glam::Vec3;
use mindseye::perception::World;
use mindseye::{Action, Backend, Extensions, Noticed, Progress, Relevance, Scenario, Sense, Simulation, Step};

#[test]
fn agents_tell_each_other_what_they_know_imperfectly() {
    let mind = "needs.gossip = { intensity = 1, goals = [{ do = 'find', what = 'listener' },
        { do = 'tell', what = 'food', error = 2, reliability = 0.7 }, { do = 'die' }] }";
    let listener = "[kinds.listener]\nshape = 'sphere'\nradius = 0.3\nneeds.rest.intensity = 0";
    let toml = stage(mind, &[("listener", 1.0, 0.0), ("food", 30.0, 0.0)]) + listener;
    let device = device(Backend::Cpu, 1);
    let error_with = |seed: u64| {
        let mut simulation = start(&toml, &[], &device, seed);
        run(&mut simulation, 0.5);
        let belief = simulation.agent(2).unwrap().memories().next()?;
        Some(Vec3::from(belief.position).distance(Vec3::new(30.0, 0.3, 0.0)))
    };
    let errors: Vec<f32> = (0..300).filter_map(error_with).collect();
    // 70% get across, within three standard errors; and a point in a disc lies two thirds of the radius out on average.
    assert!((186..=234).contains(&errors.len()) && errors.iter().all(|error| *error <= 2.0));
    assert!((errors.iter().sum::<f32>() / errors.len() as f32 - 4.0 / 3.0).abs() < 0.1);
}

#[test]
fn agents_are_born_with_new_minds_into_spare_rows_and_die() {
    let mind = "needs.age = { intensity = 0, rate = 0.1 }
needs.breed = { intensity = 1, goals = [{ do = 'wander', seconds = 3.5 }, { do = 'give_birth', event = 'birth' }] }
instincts.old_age = { when = 'age > 0.85', until = 'false', goals = [{ do = 'die', event = 'death' }] }";
    let toml = edited(&stage(mind, &[]), "kind = 'person'", "kind = 'person'\nspare = 2");
    let mut simulation = start(&toml, &[], &device(Backend::Cpu, 1), 1);
    assert_eq!(story(&mut simulation, 4), "birth@3");
    assert!(simulation.agents().map(|agent| (agent.level("age").unwrap() * 10.0) as u32).eq([3, 0]));
    assert_eq!(story(&mut simulation, 5), "birth@7 death@8");
    assert_eq!(simulation.agents().map(|agent| agent.id()).collect::<Vec<_>>(), [2, 3]);
    assert!(simulation.tallies().any(|tally| tally == ("births_without_room", 1)));
    run(&mut simulation, 2.0);
    assert_eq!(count(&simulation, "birth"), 3);
    assert!(simulation.agent(1).unwrap().level("age").unwrap() < 0.1, "the first row is used again");
}

#[test]
fn what_a_full_memory_evicts_is_counted_and_is_not_what_its_kind_knows() {
    let things: Vec<(&str, f32, f32)> = (0..30).map(|n| ("food", n as f32, 0.0)).collect();
    let kept_and_evicted = |knows: &str| {
        let mind = format!("needs.rest.intensity = 0\nmind.knows = '{knows}'\nmemory.budget = 2000");
        let mut simulation = start(&stage(&mind, &things), &[], &device(Backend::Cpu, 1), 1);
        for id in 2..32 {
            simulation.tell(1, id, [id as f32, 0.0, 0.0]).unwrap();
        }
        let (_, evicted) = simulation.tallies().find(|(name, _)| *name == "evicted_from_memory").unwrap();
        (simulation.agent(1).unwrap().memories().count() as u64, evicted)
    };
    let (kept, evicted) = kept_and_evicted("false");
    assert!((5..15).contains(&kept) && kept + evicted == 30, "{kept} and {evicted}");
    assert_eq!(kept_and_evicted("food"), (30, 0));
}

struct EvenIds;

impl Sense for EvenIds {
    fn sense(&self, world: &World, _: u32) -> Vec<(u32, [f32; 3])> {
        world
            .roles()
            .iter()
            .zip(world.positions())
            .filter(|(role, _)| role.id % 2 == 0)
            .map(|(role, at)| (role.id, *at))
            .collect()
    }
}

struct Eastern;

impl Relevance for Eastern {
    fn score(&self, thing: &Noticed<'_>) -> f32 {
        f32::from(thing.kind == "food" && thing.position[0] > 0.0)
    }
}

struct BackAway;

impl Action for BackAway {
    fn step(&self, step: &Step<'_>) -> Progress {
        if step.target.is_some_and(|target| target.distance > 7.5) {
            Progress::Done
        } else {
            Progress::Go { heading: std::f32::consts::FRAC_PI_2, pace: 1.0 }
        }
    }
}

#[test]
fn a_programmer_adds_a_sense_an_action_and_a_relevance_rule() {
    let mind =
        "senses = ['even']\nneeds.shy = { intensity = 0.5, relevance = [{ of = 'true', score = 'eastern' }], goals = [
        { do = 'find', what = 'eastern > 0' }, { do = 'back_away', event = 'clear' }, { do = 'die' }] }";
    let toml =
        edited(&stage(mind, &[("food", -1.0, 0.0), ("food", 2.0, 0.0), ("food", 5.0, 0.0)]), "knows_all = true", "");
    let extensions = Extensions::new()
        .with_sense("even", EvenIds)
        .with_relevance("eastern", Eastern)
        .with_action("back_away", BackAway);
    let mut simulation =
        Simulation::new(Scenario::parse_with(&toml, "s.toml", &[], &extensions).unwrap(), &device(Backend::Cpu, 1), 1)
            .unwrap();
    simulation.tick().unwrap();
    assert_eq!(simulation.agent(1).unwrap().target(), Some(4));
    assert_eq!(story(&mut simulation, 5), "clear@2");
    assert!(Scenario::parse(&toml, "s.toml", &[]).unwrap_err().to_string().contains("`eastern` is no kind"));
}
