//! Checkpoints refer to the parts of a scenario by index, so the order in which those are given out must stay.

use mindseye_scenario::{Aim, Description, Extensions, Source};
use std::path::Path;

/// Names are out of alphabetical order, and each section stands before those that are numbered earlier.
const SCENARIO: &str = "
seconds = 1

[kinds.wolf]
is = 'hunter'
traits.wary = 1
shows = [{ what = 'sheep', event = 'shown' }]
concepts.rage = { input = 1, goals = [{ do = 'wander', event = 'raged' }] }
instincts.start = { when = 'false', until = 'true', event = 'startled', goals = [{ do = 'wander', event = 'fled' }] }
needs.play = { intensity = 1, goals = [{ do = 'pursue', what = 'sheep', within = 3, event = 'played' }] }
plans.stalk.goals = [{ do = 'pursue', what = 'sheep', within = 1, event = 'stalked' }]
imagination.models.still = { of = 'sheep or goat', model = 'fixed' }
imagination.models.drifting = { of = 'goat', model = 'constant_velocity' }

[kinds.sheep]
shape = 'sphere'
radius = 1
traits.bold = 1

[kinds.hunter]
shape = 'sphere'
radius = 1
rigid.gait = {}
needs.thirst = { intensity = 1, goals = [{ do = 'pursue', what = 'sheep', within = 2, event = 'drank' }] }

[kinds.goat]
is = 'sheep'
";

#[test]
fn the_parts_of_a_scenario_keep_their_indices() {
    let source = Source::new(SCENARIO, Path::new("wolf.toml"), &Extensions::new());
    let description = Description::new(&source, &[]).unwrap();
    assert_eq!(description.kind_names, ["wolf", "sheep", "hunter", "goat"]);
    assert_eq!(description.traits, ["bold", "wary"]);
    assert_eq!(description.events, ["stalked", "drank", "played", "startled", "fled", "raged", "shown"]);

    let wolf = &description.kinds[0];
    let plans: Vec<&str> = wolf.spec.as_ref().unwrap().plans.iter().map(|plan| plan.name.as_str()).collect();
    assert_eq!(plans, ["stalk", "thirst", "play", "start", "rage"]);
    let reach = |aim: &Aim| if let Aim::Reach(nearness) = aim { nearness.within } else { panic!("{aim:?}") };
    assert_eq!(wolf.quests.iter().map(|quest| reach(&quest.aim)).collect::<Vec<_>>(), [1.0, 2.0, 3.0]);
    assert_eq!(wolf.imagination.candidate_names, ["still", "still", "drifting"]);
    assert_eq!(wolf.imagination.candidate_kinds, ["sheep", "goat", "goat"]);
}
