//! Random trees of timed goals end when arithmetic says that they do.

use crate::{count, device, start};
use mindseye::Backend;
use proptest::prelude::*;

/// A tree as TOML, its ticks, and the most of its goals that run one after another.
type Tree = (String, u32, u32);

fn trees() -> impl Strategy<Value = Tree> {
    let leaf = (1..6_u32).prop_map(|seconds| (format!("{{ do = 'wait', seconds = {seconds} }}"), 20 * seconds, 1));
    leaf.prop_recursive(4, 24, 4, |inner| {
        (prop::sample::select(vec!["sequence", "all", "first_of"]), prop::collection::vec(inner, 1..4)).prop_map(
            |(pattern, parts)| {
                let (ticks, chains) = (parts.iter().map(|part| part.1), parts.iter().map(|part| part.2));
                let (ticks, chain) = match pattern {
                    "sequence" => (Some(ticks.sum()), Some(chains.sum())),
                    "all" => (ticks.max(), chains.max()),
                    _ => (ticks.min(), chains.max()),
                };
                let parts: Vec<&str> = parts.iter().map(|part| part.0.as_str()).collect();
                (format!("{{ {pattern} = [{}] }}", parts.join(", ")), ticks.unwrap(), chain.unwrap())
            },
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_sequence_takes_the_sum_all_the_longest_and_first_of_the_shortest((tree, ticks, chain) in trees()) {
        let toml = format!(
            "seconds = 1
            ticks_per_second = 20
            kinds.a = {{ shape = 'sphere', radius = 1, needs.rest = {{ intensity = 1, goals = [{tree}, {{ do = 'leave', event = 'done' }}] }} }}
            spawn = [{{ kind = 'a', position = [0, 0, 0] }}]"
        );
        let mut simulation = start(&toml, &[], &device(Backend::Cpu, 1), 1);
        // Handing on from one goal to the next may take a thought, and rounding another.
        let latest = ticks + 2 * chain + 2;
        let done = (1..=latest).find(|_| simulation.tick().is_ok() && count(&simulation, "done") == 1);
        prop_assert!(done.is_some_and(|tick| tick + chain >= ticks), "{done:?} for {ticks}");
    }
}
