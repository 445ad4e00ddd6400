//! Agents that act by playouts.

use crate::demos::source;
use crate::{count, device, edited, run, start};
use glam::Vec3;
use mindseye::imagination::{Action, Judgement, Rehearsal, State};
use mindseye::{Backend, Extensions, Scenario, Simulation};

fn after(seconds: f64, toml: &str, settings: &[(&str, &str)], seed: u64) -> Simulation {
    let mut simulation = start(toml, settings, &device(Backend::Cpu, 2), seed);
    run(&mut simulation, seconds);
    simulation
}

fn tally(simulation: &Simulation, name: &str) -> u64 {
    simulation.tallies().find(|(tally, _)| *tally == name).unwrap().1
}

#[test]
fn the_cat_catches_birds_by_playouts_alone() {
    for (backend, knowledge, seed) in [(Backend::Cpu, "all", 1), (Backend::Cpu, "beliefs", 2), (Backend::Gpu, "all", 3)]
    {
        let settings = [("playouts", "128"), ("knowledge", knowledge), ("view_distance", "0")];
        let mut simulation = start(source("cat-and-birds"), &settings, &device(backend, 2), seed);
        run(&mut simulation, 30.0);
        assert!(count(&simulation, "catch") >= 2, "{backend}, {knowledge}: {}", count(&simulation, "catch"));
    }
}

#[test]
fn the_papers_cat_rests_while_no_playout_reaches_a_bird() {
    // The birds see nothing, and circle either within a leap or far above one.
    let hunt = |planner: &str, height: f32| {
        let toml = edited(source("cat-and-birds"), "home = [0, 3.5, 0]", &format!("home = [0, {height}, 0]"));
        let settings = [("knowledge", "all"), ("planner", planner), ("playouts", "20"), ("view_distance", "0")];
        let mut simulation = after(0.0, &toml, &settings, 1);
        let mut furthest = 0.0_f32;
        while simulation.time() < 20.0 {
            simulation.tick().unwrap();
            furthest = furthest.max(Vec3::from(simulation.agent(2).unwrap().position()).distance(Vec3::Y));
        }
        (simulation, furthest)
    };
    let (end, furthest) = hunt("paper", 25.0);
    assert!(furthest < 0.01, "it went {furthest} m");
    let imagined = end.agent(2).unwrap().imagined();
    assert_eq!(imagined.iter().filter(|thing| end.kind_of(thing.id) == Some("bird")).count(), 10);
    assert_eq!(tally(&end, "playouts"), 20 * 39, "an image every half second, and 20 playouts from each");

    assert!(hunt("paper", 3.5).1 > 1.0, "it goes for birds that it can reach");
    assert!(hunt("ours", 25.0).1 > 1.0, "our planner follows the playout that came closest");
}

#[test]
fn the_cat_finds_out_how_far_the_birds_see_and_again_when_that_changes() {
    let mut simulation = after(0.0, source("cat-and-birds"), &[("playouts", "32"), ("cover", "false")], 1);
    for (view_distance, model) in [(50.0, "sees_50"), (0.0, "blind"), (100.0, "sees_100"), (50.0, "sees_50")] {
        let mut flocking = simulation.flocking("bird").unwrap();
        flocking.view_distance = view_distance;
        simulation.set_flocking("bird", flocking).unwrap();
        run(&mut simulation, 30.0);
        let birds: Vec<_> =
            simulation.agent(2).unwrap().imagined().into_iter().filter(|thing| thing.model != "fixed").collect();
        let right = birds.iter().filter(|bird| bird.model == model).count();
        assert!(right > 0 && 10 * right >= 9 * birds.len(), "{model}: {birds:?}");
    }
}

#[test]
fn a_pack_catches_prey_that_outruns_it() {
    let [thoughtful, thoughtless] =
        ["96", "1"].map(|playouts| after(20.0, source("pack"), &[("agents", "24"), ("playouts", playouts)], 1));
    assert!(count(&thoughtful, "catch") >= 10 + 2 * count(&thoughtless, "catch"), "{}", count(&thoughtful, "catch"));
    assert!(tally(&thoughtful, "plans_dropped") > 0 && tally(&thoughtful, "left_out_of_images") > 0);
}

#[test]
fn skittles_fall_only_to_a_ball() {
    assert!(count(&after(15.0, source("skittles"), &[], 1), "topple") >= 1);
    assert_eq!(count(&after(10.0, source("skittles"), &[("balls", "0"), ("playouts", "24")], 1), "topple"), 0);
}

/// A cat that faces −Z, a bird ahead that flies off behind a long wall, and one behind its back.
const YARD: &str = r#"
seconds = 1
ticks_per_second = 20
[parameters]
knowledge = { default = "beliefs" }
hidden_x = { default = 0 }
speed = { default = 4 }
[kinds.ground]
shape = "plane"
scenery = true
[kinds.wall]
shape = "box"
half_extents = [10, 3, 0.2]
scenery = true
[kinds.bird]
shape = "sphere"
radius = 0.5
color = [255, 0, 0]
flyer = { speed = 2, home = [0, 1, 0], home_radius = 1000, neighbour_radius = 1 }
[kinds.cat]
shape = "sphere"
radius = 0.5
rigid.gait = { speed = "$speed", jump_speed = 0, turn_degrees = "$20 * speed" }
eyes = { every = 0.1, camera = { width = 192, height = 64, fov_y_degrees = 50 } }
imagination = { knowledge = "$knowledge", playouts = 64, most_uncertainty = 4 }
[kinds.cat.needs.hunger]
intensity = 1
relevance = [{ of = "bird", score = 1 }]
goals = [{ do = "pursue", what = "bird", within = 1, event = "catch" }]

[[spawn]]
kind = "cat"
position = [0, 0.5, 0]
[[spawn]]
kind = "bird"
position = [-4, 1, -14]
velocity = [2, 0, 0]
[[spawn]]
kind = "bird"
position = ["$hidden_x", 1, 3]
velocity = [0, 0, 2]
[[spawn]]
kind = "ground"
position = [0, 0, 0]
[[spawn]]
kind = "wall"
position = [12, 0, -12]
"#;

#[test]
fn a_believing_cats_plan_does_not_change_when_a_bird_that_it_never_perceived_is_moved() {
    let plans = |knowledge: &str, hidden_x: &str| {
        let mut simulation = after(0.0, YARD, &[("knowledge", knowledge), ("hidden_x", hidden_x)], 1);
        let mut next_plan = |_| {
            run(&mut simulation, 0.5);
            let cat = simulation.agent(1).unwrap();
            assert_eq!(cat.imagined().iter().any(|thing| thing.id == 3), knowledge == "all");
            cat.actions().collect::<Vec<Action>>()
        };
        (0..6).map(&mut next_plan).collect::<Vec<_>>()
    };
    let believed = plans("beliefs", "0");
    assert!(believed.iter().any(|plan| !plan.is_empty()));
    assert_eq!(plans("beliefs", "60"), believed);
    assert_ne!(plans("all", "60"), plans("all", "0"));
}

#[test]
fn a_bird_that_is_out_of_sight_is_carried_forward_with_growing_uncertainty_and_then_dropped() {
    let mut simulation = after(0.05, YARD, &[("speed", "0")], 1);
    let mut belief_at = |seconds: f64| {
        while simulation.time() < seconds {
            simulation.tick().unwrap();
        }
        let bird = simulation.agent(1).unwrap().imagined().into_iter().find(|thing| thing.id == 2)?;
        Some((Vec3::from(bird.position), bird.uncertainty))
    };
    // It is at x = 2t − 4, and wholly behind the wall from x = 2.9 on.
    for (seconds, expected, max_miss) in [(2.0, 0.0..0.01, 0.3), (5.0, 1.3..2.1, 1.5), (7.0, 3.3..4.0, 3.0)] {
        let (position, uncertainty) = belief_at(seconds + 0.01).unwrap();
        let truth = Vec3::new(2.0 * seconds as f32 - 4.0, 1.0, -14.0);
        assert!(
            expected.contains(&uncertainty) && position.distance(truth) < max_miss,
            "at {seconds} s: {position} ± {uncertainty}"
        );
    }
    assert_eq!(belief_at(8.1), None);
}

const FIELD: &str = r#"
seconds = 1
ticks_per_second = 20
[kinds.ground]
shape = "plane"
[kinds.mark]
shape = "sphere"
radius = 0.2
solid = false
[kinds.flag]
is = "mark"
[kinds.puddle]
is = "mark"
[kinds.ball]
shape = "sphere"
radius = 0.5
rigid = { damping = 0.5 }
[kinds.dog]
shape = "sphere"
radius = 0.5
rigid.gait = { speed = 4, jump_speed = 0 }
imagination = { playouts = 128, horizon = 6 }
needs.play = { intensity = 1, goals = [{ do = "pursue", event = "done", what = "flag", within = 1 }] }

[[spawn]]
kind = "dog"
position = [0, 0.5, 0]
[[spawn]]
kind = "ground"
position = [0, 0, 0]
[[spawn]]
kind = "flag"
position = [0, 0.5, -12]
[[spawn]]
kind = "puddle"
position = [0, 0.5, -6]
[[spawn]]
kind = "ball"
count = 0
position = [0.5, 0.5, -3]
"#;

const PUDDLE: Vec3 = Vec3::new(0.0, 0.5, -6.0);

/// Runs until the dog has completed its goal, and tells how near it came to the puddle on its way.
fn play(toml: &str, extensions: &Extensions) -> (Simulation, f32) {
    let scenario = Scenario::parse_with(toml, "test.toml", &[], extensions).unwrap();
    let mut simulation = Simulation::new(scenario, &device(Backend::Cpu, 2), 1).unwrap();
    let mut clearance = f32::MAX;
    while count(&simulation, "done") == 0 {
        simulation.tick().unwrap();
        clearance = clearance.min(PUDDLE.distance(simulation.agent(1).unwrap().position().into()));
        assert!(simulation.time() < 40.0, "the goal is never met");
    }
    (simulation, clearance)
}

#[test]
fn costs_fouls_and_judges_keep_an_agent_out_of_a_puddle() {
    let dry = |world: &Rehearsal| {
        let is_wet = PUDDLE.distance(world.actor().position.into()) < 3.0;
        Judgement::Costs(if is_wet { 100.0 } else { 0.0 })
    };
    let extensions = Extensions::new().with_judge("dry", dry);
    let with = |keys: &str| play(&edited(FIELD, "within = 1", &format!("within = 1, {keys}")), &extensions).1;
    assert!(with("effort = 0.1") < 1.5);
    // A cost can be outweighed, and a foul cannot.
    for (keys, min) in [
        ("costs = [{ near = 'puddle', within = 3, weight = 100 }]", 2.5),
        ("judge = 'dry'", 2.5),
        ("unless = [{ seen_by = 'puddle', within = 3 }]", 2.99),
    ] {
        assert!(with(keys) > min, "{keys}: {}", with(keys));
    }
}

#[test]
fn an_agent_brings_one_thing_to_another() {
    let goal = "what = 'ball', to = 'flag', within = 2, guides = [{ near = 'ball' }]";
    let toml = edited(&edited(FIELD, "count = 0", ""), r#"what = "flag", within = 1"#, goal);
    let (end, _) = play(&toml, &Extensions::new());
    let [flag, ball] = [2, 4].map(|row| Vec3::from(end.world().positions()[row]));
    assert!(ball.distance(flag) < 2.0, "the ball started 9 m from the flag, and is at {ball}");
}

#[test]
fn a_programmers_model_competes_in_the_pool() {
    let models = "horizon = 6, models.lifted = { of = 'flag', model = 'balloon' }, models.still = { of = 'flag', model = 'constant_velocity' }";
    let extensions = Extensions::new().with_model("balloon", |_: &State, _: &Rehearsal| [0.0, 8.0, 0.0]);
    let scenario = Scenario::parse_with(&edited(FIELD, "horizon = 6", models), "test.toml", &[], &extensions).unwrap();
    let mut simulation = Simulation::new(scenario, &device(Backend::Cpu, 2), 1).unwrap();
    run(&mut simulation, 1.0);
    let flag = simulation.agent(1).unwrap().imagined().into_iter().find(|thing| thing.id == 3).unwrap();
    // Ten steps of 0.05 s at 8 m/s² come to 1.1 m.
    assert!(
        flag.model == "still" && (flag.deviations[0].1 - 1.1).abs() < 1e-4 && flag.deviations[1] == ("still", 0.0),
        "{flag:?}"
    );
}

#[test]
fn mistakes_in_goals_and_models_are_named() {
    for (from, to, cause) in [
        ("within = 1", "within = 1, tilted = 30", "goals[0].within` does not apply to a goal with `tilted`"),
        ("within = 1", "within = 1, costs = [{ near = 'puddle' }]", "costs[0].within` is missing"),
        (
            "within = 1",
            "within = 1, unless = [{ near = 'puddle', within = 1, weight = 2 }]",
            "unless[0].weight` does not apply",
        ),
        ("within = 1", "within = 1, judge = 'wise'", "no judge that the program has added"),
        (
            "horizon = 6",
            "models.a = { of = 'flag', model = 'boyd' }",
            "models.a.model` is `boyd`; did you mean `boid`?",
        ),
        ("horizon = 6", "models.a = { of = 'flag', model = 'boid', with.sped = 1 }", "did you mean `speed`?"),
        ("horizon = 6", "models.a = { of = 'true', model = 'learned' }", "takes in the plane `ground`"),
        ("horizon = 6", "planner = 'randon'", "did you mean `random`?"),
        (
            "jump_speed = 0 }",
            "jump_speed = 0 }\nrigid.bounce = 1",
            "rigid.bounce` does not apply to a body with a `gait`",
        ),
    ] {
        let error = Scenario::parse(&edited(FIELD, from, to), "test.toml", &[]).unwrap_err().to_string();
        assert!(error.contains(cause) && error.starts_with("test.toml:2"), "{error}");
    }
}
