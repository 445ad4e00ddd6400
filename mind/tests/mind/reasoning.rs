//! Vieira et al.'s reasoning cycle. The other rules are tested through scenario files, in the engine.

use glam::Vec3;
use mindseye_mind::{
    AgentSpec, Amount, EventRecord, Formula, Goal, Mind, Need, Node, Pattern, Plan, Relevance, Search, Situation, Task,
};
use mindseye_types::{Act, Intent, KindId, Percept, Purpose, Senses, Stream, Traits};
use std::f32::consts::FRAC_PI_2;

const FOX: u16 = 0;
const RABBIT: u16 = 1;
const GRASS: u16 = 2;
const ROCK: u16 = 3;

fn is(kind: u16) -> Formula {
    Formula::ByKind((0..4).map(|own| f32::from(own == kind)).collect(), Senses::FULL | Senses::HEARING)
}

fn rule(kind: u16, score: f32) -> Relevance {
    Relevance { of: is(kind), score: Formula::Constant(score) }
}

/// An animal of the paper's experiment.
fn animal(eats: u16, fears: u16) -> AgentSpec {
    let feed = [
        Task::GoTo { to: mindseye_mind::Destination::Target, within: 1.0, patience: 5.0 },
        Task::Use { seconds: Amount::Fixed(1.0), within: 1.5, removes: false, keeps: false },
    ];
    let mut spec = AgentSpec { attention: 4, retention: 2.0, ..AgentSpec::default() };
    for (intensity, kind, then) in [(0.15, eats, &feed[..]), (0.3, fears, &[Task::Flee { distance: 20.0 }])] {
        let goal = |task: Task| {
            let eats = matches!(task, Task::Use { .. });
            Node::Goal(Goal {
                name: String::new(),
                task,
                pace: Amount::Fixed(1.0),
                changes: vec![(0, -f32::from(eats))],
                event: eats.then_some(7),
            })
        };
        let goals = [Task::Find(Search { keeps_to_nearest: false, what: is(kind), cues: Vec::new() })]
            .into_iter()
            .chain(then.iter().cloned())
            .map(goal);
        let nodes = goals.chain([Node::Group(Pattern::Sequence, (0..=then.len()).collect())]).collect();
        let name = ["hunger", "safety"][spec.needs.len()].into();
        let plan = Some(spec.plans.len());
        spec.needs.push(Need { name, intensity: [intensity; 2], rate: 0.0, relevance: vec![rule(kind, 1.0)], plan });
        spec.plans.push(Plan { nodes, ..Plan::default() });
    }
    spec
}

fn at(kind: u16, x: f32) -> Percept {
    Percept::new(10 + u32::from(kind), KindId(kind), Vec3::X * x, Senses::SIGHT)
}

struct Agent(AgentSpec, Mind);

impl Agent {
    fn new(spec: AgentSpec) -> Self {
        let mind = Mind::new(&spec, Traits::default(), 0.0, &mut Stream::new(0, 0, 0, Purpose::Temperament));
        Self(spec, mind)
    }

    fn think(&mut self, time: f64, x: f32, percepts: &[Percept]) -> Intent {
        let now = Situation { time, position: Vec3::X * x, ..Situation::default() };
        self.1.think(&self.0, &[], percepts, now, &mut Stream::new(0, 0, 0, Purpose::Think), &mut Vec::new())
    }

    fn priorities(&self) -> [f32; 2] {
        [0, 1].map(|need| (self.1.priority(&self.0, need, Vec3::ZERO) * 1000.0).round() / 1000.0)
    }
}

/// Headings and paces.
const EAST: Option<(f32, f32)> = Some((-FRAC_PI_2, 1.0));
const WEST: Option<(f32, f32)> = Some((FRAC_PI_2, 1.0));

/// Figure 6, and equations 4 and 5.
#[test]
fn the_fox_of_the_worked_example_has_0_204_against_0_3() {
    let mut fox = Agent::new(animal(RABBIT, FOX));
    fox.think(0.0, 0.0, &[at(RABBIT, 4.896), at(GRASS, 6.326), at(ROCK, 10.191)]);
    assert_eq!(fox.priorities(), [0.204, 0.3]);
    assert_eq!((fox.1.motive(&fox.0), fox.1.target()), (Some("safety"), None), "it goes on looking for a threat");
}

/// Figure 7, and equations 6 and 7.
#[test]
fn the_rabbit_of_the_worked_example_has_0_204_against_0_408_and_flees() {
    let mut rabbit = Agent::new(animal(GRASS, FOX));
    let intent = rabbit.think(0.0, 0.0, &[at(FOX, 4.896), at(GRASS, 5.046), at(ROCK, 6.352)]);
    assert_eq!(rabbit.priorities(), [0.204, 0.408]);
    assert_eq!(
        (intent.movement.walk(), rabbit.1.motive(&rabbit.0), rabbit.1.target()),
        (WEST, Some("safety"), Some(10))
    );
}

/// Equation 1: scores of 0.8 and −0.5 make 1.3, which beats 1.
#[test]
fn attention_keeps_the_most_relevant_then_the_newer_then_the_nearer() {
    let mut spec = AgentSpec { attention: 1, ..animal(RABBIT, FOX) };
    spec.needs[0].relevance.push(rule(FOX, 0.8));
    spec.needs[1].relevance = vec![rule(FOX, -0.5)];
    spec.needs.iter_mut().for_each(|need| need.plan = None);
    let mut agent = Agent::new(spec);
    let mut attends_to = |time: f64, percepts: &[Percept]| {
        agent.think(time, 0.0, percepts);
        agent.1.working_memory().iter().map(|thought| thought.percept.source).collect::<Vec<_>>()
    };
    assert_eq!(attends_to(0.0, &[at(ROCK, 3.0), at(GRASS, 2.0)]), [12]);
    assert_eq!(attends_to(0.1, &[at(ROCK, 3.0)]), [13]);
    assert_eq!(attends_to(0.2, &[at(RABBIT, 1.0), at(FOX, 9.0)]), [10]);
    assert_eq!(attends_to(2.1, &[at(RABBIT, 1.0)]), [10]);
    assert_eq!(attends_to(2.3, &[at(RABBIT, 1.0)]), [11], "the fox has slipped its mind");
}

/// Irvine, 4.1.1.
#[test]
fn the_sensory_store_lasts_a_quarter_of_a_second() {
    let mut fox = Agent::new(animal(RABBIT, FOX));
    fox.think(0.0, 0.0, &[at(ROCK, 1.0)]);
    let held = [0.25, 0.26].map(|time| (fox.think(time, 0.0, &[]), fox.1.sensory_store().len()).1);
    assert_eq!(held, [1, 0]);
}

#[test]
fn sight_and_hearing_of_one_source_are_merged() {
    let seen = at(RABBIT, 4.896);
    let heard = Percept::new(11, KindId(RABBIT), Vec3::X * 7.0, Senses::HEARING);
    for percepts in [[seen, heard], [heard, seen]] {
        let mut fox = Agent::new(animal(RABBIT, FOX));
        fox.think(0.0, 0.0, &percepts);
        assert_eq!((fox.1.working_memory().len(), fox.priorities()[0]), (1, 0.204));
        assert_eq!(fox.1.working_memory()[0].percept.senses, Senses::SIGHT | Senses::HEARING);
        fox.think(1.0, 0.0, &[heard]);
        assert_eq!(fox.1.working_memory()[0].percept, Percept { known: Senses::SIGHT | Senses::HEARING, ..heard });
    }
}

/// Section 4.5.
#[test]
fn a_rate_of_0_2_a_minute_takes_five_minutes() {
    let mut spec = animal(RABBIT, FOX);
    (spec.needs[0].intensity, spec.needs[0].rate) = ([0.0; 2], 0.2 / 60.0);
    let mut fox = Agent::new(spec);
    for (minutes, intensity, need) in
        [(1.0, 0.2, "safety"), (2.0, 0.4, "hunger"), (5.0, 1.0, "hunger"), (9.0, 1.0, "hunger")]
    {
        fox.think(60.0 * minutes, 0.0, &[]);
        assert!((fox.1.variables()[0] - intensity).abs() < 1e-5 && fox.1.motive(&fox.0) == Some(need));
    }
}

fn hungry_rabbit() -> Agent {
    let mut rabbit = Agent::new(animal(GRASS, FOX));
    rabbit.1.set_intensity(0, 0.9);
    rabbit
}

/// Section 4.4.
#[test]
fn a_chain_hands_on_its_target_and_falls_back_when_a_prerequisite_lapses() {
    let mut rabbit = hungry_rabbit();
    let mut reports = Vec::new();
    assert_eq!(rabbit.think(0.0, 0.0, &[at(GRASS, 5.0), at(ROCK, 1.0)]).movement.walk(), EAST);
    assert_eq!(rabbit.think(1.0, 4.5, &[]), Intent::default(), "it has arrived, and starts to eat");
    assert_eq!(rabbit.think(1.5, 8.0, &[]).movement.walk(), WEST, "pushed away, it walks back");
    assert_eq!([2.5, 3.0].map(|time| rabbit.think(time, 5.5, &[]).act), [None; 2], "and starts again");
    assert_eq!(rabbit.think(3.5, 5.5, &[]).act, Some(Act::Use { target: 12, reach: 1.5, removes: false }));
    rabbit.1.settle(&rabbit.0, true, Some(12), &mut reports);
    assert_eq!((reports, rabbit.1.variables()[0]), (vec![EventRecord { event: 7, target: Some(12) }], 0.0));
}

#[test]
fn it_remembers_only_what_matters_and_gives_up_on_what_it_cannot_reach() {
    let mut rabbit = hungry_rabbit();
    rabbit.think(0.0, 0.0, &[at(GRASS, 5.0), at(ROCK, 1.0)]);
    rabbit.think(4.9, 0.0, &[]);
    assert!(rabbit.1.memory().knows(12) && !rabbit.1.memory().knows(13));
    rabbit.think(5.1, 0.0, &[]);
    assert!(!rabbit.1.memory().knows(12) && rabbit.1.target().is_none());
}
