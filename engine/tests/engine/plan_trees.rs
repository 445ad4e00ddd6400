//! Random trees of timed goals end when arithmetic says that they do.

use crate::{count, device, start};
use mindseye::Backend;
use proptest::prelude::*;

#[derive(Clone, Debug)]
struct Tree {
    toml: String,
    ticks: u32,
    /// The longest run of its goals that follow one another.
    chain: u32,
}

fn wait(seconds: u32) -> Tree {
    Tree { toml: format!("{{ do = 'wait', seconds = {seconds} }}"), ticks: 20 * seconds, chain: 1 }
}

fn group(pattern: &str, parts: &[Tree]) -> Tree {
    let list: Vec<&str> = parts.iter().map(|part| part.toml.as_str()).collect();
    let toml = format!("{{ {pattern} = [{}] }}", list.join(", "));
    let ticks = parts.iter().map(|part| part.ticks);
    let chains = parts.iter().map(|part| part.chain);
    match pattern {
        "sequence" => Tree { toml, ticks: ticks.sum(), chain: chains.sum() },
        "all" => Tree { toml, ticks: ticks.max().unwrap(), chain: chains.max().unwrap() },
        _ => Tree { toml, ticks: ticks.min().unwrap(), chain: chains.max().unwrap() },
    }
}

fn trees() -> impl Strategy<Value = Tree> {
    (1..6_u32).prop_map(wait).prop_recursive(4, 24, 4, |inner| {
        let patterns = prop::sample::select(vec!["sequence", "all", "first_of"]);
        (patterns, prop::collection::vec(inner, 1..4)).prop_map(|(pattern, parts)| group(pattern, &parts))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_sequence_takes_the_sum_all_the_longest_and_first_of_the_shortest(tree in trees()) {
        let Tree { toml: goal, ticks, chain } = tree;
        let toml = format!(
            "seconds = 1
            ticks_per_second = 20
            kinds.a = {{ shape = 'sphere', radius = 1, needs.rest = {{ intensity = 1, goals = [{goal}, {{ do = 'leave', event = 'done' }}] }} }}
            spawn = [{{ kind = 'a', position = [0, 0, 0] }}]"
        );
        let mut simulation = start(&toml, &[], &device(Backend::Cpu, 1), 1);
        // Handing on from one goal to the next may take a thought, and rounding another.
        let latest = ticks + 2 * chain + 2;
        let done = (1..=latest).find(|_| {
            simulation.tick().unwrap();
            count(&simulation, "done") == 1
        });
        prop_assert!(done.is_some_and(|tick| tick + chain >= ticks), "{done:?} for {ticks}");
    }
}
