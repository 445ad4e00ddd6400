//! The manual's examples, as tests. They have a crate of their own, since a published one has only its own folder.

#[cfg(doctest)]
#[doc = include_str!("attention.md")]
#[doc = include_str!("games.md")]
#[doc = include_str!("imagination.md")]
#[doc = include_str!("mind.md")]
#[doc = include_str!("perception.md")]
#[doc = include_str!("rust.md")]
struct Manual;

#[test]
fn every_step_of_the_tutorial_runs_and_its_creature_does_all_that_it_says() {
    use mindseye::{Backend, Device, Scenario, Simulation};

    let page = include_str!("tutorial.md");
    let blocks: Vec<&str> = page.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    let events_after = |steps: usize| {
        let scenario = Scenario::parse(&blocks[..steps].concat(), "tutorial.toml", &[]).unwrap();
        let ticks = (120.0 * scenario.ticks_per_second()) as u64;
        let mut simulation = Simulation::new(scenario, &Device::new(Backend::Cpu).unwrap(), 1).unwrap();
        (0..ticks).for_each(|_| simulation.tick().unwrap());
        let mut events: Vec<&str> =
            simulation.event_counts().filter(|(_, count)| *count > 0).map(|(name, _)| name).collect();
        events.sort_unstable();
        events.join(" ")
    };
    assert_eq!((1..=blocks.len()).map(events_after).collect::<Vec<_>>(), ["", "eat", "bury eat", "bolt bury eat"]);
}
