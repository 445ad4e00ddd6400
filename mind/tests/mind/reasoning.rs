use glam::Vec3;
use mindseye_mind::{Goal, Mind, Nature, Need, Report, Situation, Task};
use mindseye_types::{Intent, KindId, Movement, Percept, Purpose, Stream};
use std::f32::consts::FRAC_PI_2;

const FOX: u16 = 0;
const RABBIT: u16 = 1;
const GRASS: u16 = 2;
const ROCK: u16 = 3;

fn need(name: &str, intensity: f32, cares_for: Option<u16>, then: &[Task]) -> Need {
    let what: Vec<bool> = (0..4).map(|kind| Some(kind) == cares_for).collect();
    let relevance = what.iter().map(|cares| f32::from(*cares)).collect();
    let tasks = [Task::Find { what, recall: true }].into_iter().chain(then.iter().cloned());
    let goal = |task: Task| {
        let eats = matches!(task, Task::Use { .. });
        Goal { task, pace: 1.0, satisfies: f32::from(eats), event: eats.then_some(7) }
    };
    Need { name: name.into(), intensity: [intensity; 2], rate: 0.0, relevance, goals: tasks.map(goal).collect() }
}

/// An animal of the paper's experiment.
fn animal(eats: u16, fears: Option<u16>) -> Nature {
    let feed = [Task::GoTo { within: 1.0, patience: 5.0 }, Task::Use { seconds: 1.0, within: 1.5, removes: false }];
    let needs =
        vec![need("hunger", 0.15, Some(eats), &feed), need("safety", 0.3, fears, &[Task::Flee { distance: 20.0 }])];
    Nature { needs, attention: 4, retention: 2.0, memory: 8 }
}

fn at(kind: u16, x: f32) -> Percept {
    Percept { source: 10 + u32::from(kind), kind: KindId(kind), position: Vec3::X * x }
}

struct Agent(Nature, Mind);

impl Agent {
    fn new(nature: Nature) -> Self {
        let mind = Mind::new(&nature, &mut Stream::new(0, 0, 0, Purpose::Temperament));
        Self(nature, mind)
    }

    fn think(&mut self, time: f64, x: f32, percepts: &[Percept]) -> Intent {
        let now = Situation { time, position: Vec3::X * x, heading: 0.0, blocked: false };
        self.1.think(&self.0, percepts, now, &mut Stream::new(0, 0, 0, Purpose::Think)).0
    }

    fn priorities(&self) -> Vec<f32> {
        self.1.priorities(&self.0, Vec3::ZERO).map(|priority| (priority * 1000.0).round() / 1000.0).collect()
    }

    fn in_mind(&self) -> Vec<u32> {
        self.1.working_memory().iter().map(|thought| thought.percept.source).collect()
    }
}

const EAST: Movement = Movement::Go { heading: -FRAC_PI_2, pace: 1.0 };
const WEST: Movement = Movement::Go { heading: FRAC_PI_2, pace: 1.0 };

/// Vieira et al., figure 6 and equations 4 and 5.
#[test]
fn the_fox_of_the_worked_example_has_0_204_against_0_3() {
    let mut fox = Agent::new(animal(RABBIT, None));
    fox.think(0.0, 0.0, &[at(RABBIT, 4.896), at(GRASS, 6.326), at(ROCK, 10.191)]);
    assert_eq!(fox.priorities(), [0.204, 0.3]);
    assert_eq!(fox.1.goal(), Some((1, 0, None)), "it goes on looking for a threat");
}

/// Figure 7 and equations 6 and 7.
#[test]
fn the_rabbit_of_the_worked_example_has_0_204_against_0_408_and_flees() {
    let mut rabbit = Agent::new(animal(GRASS, Some(FOX)));
    let intent = rabbit.think(0.0, 0.0, &[at(FOX, 4.896), at(GRASS, 5.046), at(ROCK, 6.352)]);
    assert_eq!(rabbit.priorities(), [0.204, 0.408]);
    assert_eq!((intent.movement, rabbit.1.goal()), (WEST, Some((1, 1, Some(at(FOX, 4.896))))));
}

/// Equation 1: scores of 0.8 and −0.5 make 1.3, which beats 1.
#[test]
fn attention_keeps_the_most_relevant_then_the_newer_then_the_nearer() {
    let mut nature = Nature { attention: 1, ..animal(RABBIT, None) };
    (nature.needs[0].relevance[FOX as usize], nature.needs[1].relevance[FOX as usize]) = (0.8, -0.5);
    let mut agent = Agent::new(nature);
    let mut attends_to = |time: f64, percepts: &[Percept]| {
        agent.think(time, 0.0, percepts);
        agent.in_mind()
    };
    assert_eq!(attends_to(0.0, &[at(ROCK, 3.0), at(GRASS, 2.0)]), [12]);
    assert_eq!(attends_to(0.1, &[at(ROCK, 3.0)]), [13]);
    assert_eq!(attends_to(0.2, &[at(RABBIT, 1.0), at(FOX, 9.0)]), [10]);
    assert_eq!(attends_to(2.1, &[at(RABBIT, 1.0)]), [10]);
    assert_eq!(attends_to(2.3, &[at(RABBIT, 1.0)]), [11], "the fox has slipped its mind");
}

#[test]
fn percepts_of_one_source_are_merged() {
    let mut fox = Agent::new(animal(RABBIT, None));
    fox.think(0.0, 0.0, &[at(RABBIT, 2.0)]);
    fox.think(0.1, 0.0, &[at(RABBIT, 4.896), at(RABBIT, 4.896)]);
    assert_eq!((fox.in_mind(), fox.priorities()[0]), (vec![11], 0.204));
}

/// Section 4.5.
#[test]
fn a_rate_of_0_2_a_minute_takes_five_minutes() {
    let mut nature = animal(RABBIT, None);
    (nature.needs[0].intensity, nature.needs[0].rate) = ([0.0; 2], 0.2 / 60.0);
    let mut fox = Agent::new(nature);
    for (minutes, intensity, need) in [(1.0, 0.2, 1), (2.0, 0.4, 0), (5.0, 1.0, 0), (9.0, 1.0, 0)] {
        fox.think(60.0 * minutes, 0.0, &[]);
        assert!((fox.1.intensities()[0] - intensity).abs() < 1e-5 && fox.1.goal().unwrap().0 == need);
    }
}

fn hungry_rabbit() -> Agent {
    let mut nature = animal(GRASS, None);
    nature.needs[0].intensity = [0.9; 2];
    Agent::new(nature)
}

/// Section 4.4.
#[test]
fn a_chain_hands_on_its_target_and_falls_back_when_a_prerequisite_lapses() {
    let mut rabbit = hungry_rabbit();
    assert_eq!(rabbit.think(0.0, 0.0, &[at(GRASS, 5.0), at(ROCK, 1.0)]).movement, EAST);
    assert_eq!(rabbit.think(1.0, 4.5, &[]), Intent::default(), "it has arrived, and starts to eat");
    assert_eq!(rabbit.think(1.5, 8.0, &[]).movement, WEST, "pushed away, it walks back");
    assert_eq!(rabbit.think(2.5, 5.5, &[]).act, None, "and starts again");
    assert_eq!(rabbit.think(3.5, 5.5, &[]).act.map(|act| act.target), Some(12));
    assert_eq!(rabbit.1.succeed(&rabbit.0, Some(12)), Some(Report { event: 7, target: Some(12) }));
    assert_eq!(rabbit.1.intensities()[0], 0.0);
}

#[test]
fn it_returns_to_what_it_saw_earlier_and_gives_up_on_what_it_cannot_reach() {
    let mut rabbit = hungry_rabbit();
    rabbit.think(0.0, 0.0, &[at(GRASS, 5.0), at(ROCK, 1.0)]);
    rabbit.1.succeed(&rabbit.0, None);
    rabbit.1.succeed(&rabbit.0, None);
    rabbit.0.needs[0].rate = 0.1;
    assert_eq!(rabbit.think(60.0, 40.0, &[]).movement, WEST);
    assert!(
        rabbit.in_mind().is_empty() && rabbit.1.memory().records().len() == 1,
        "the rock was not worth remembering"
    );
    rabbit.think(66.0, 40.0, &[]);
    assert!(rabbit.1.memory().records().is_empty() && rabbit.1.goal() == Some((0, 0, None)));
}
