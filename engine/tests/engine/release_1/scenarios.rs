//! FROZEN: `mindseye` as release 0.1.0 had it. Never edit this file.

use super::{Result, assert_near};
use mindseye::imagination::{Behaviour, Judgement, Rehearsal, State};
use mindseye::output::{Film, Folder, Recording};
use mindseye::perception::World;
use mindseye::{
    Action, Backend, Device, Error, Extensions, Noticed, Progress, Relevance, Scenario, Sense, Simulation, Step,
};

const GUARD: u32 = 1;
const SIGN: u32 = 2;
const BIRD: u32 = 4;
const YARD: &str = r##"
description = "A guard rings a bell, and looks at a sign."
seconds = 2
ticks_per_second = 20
[parameters]
pause = { default = 1.0, least = 0.1, most = 10, help = "seconds before the bell" }
paint = { default = "#ffffff", choices = ["#ffffff", "#dc1e1e"] }

[kinds.guard]
shape = "sphere"
radius = 0.3
eyes = {}
needs.duty = { intensity = 0.5, goals = [{ do = "wait", seconds = "$pause", event = "ring" }, { do = "wait", seconds = 99 }] }
needs.hunger = { intensity = 0, rate = 0.1 }
concepts.calm = { input = 0.25 }
[kinds.sign]
shape = "box"
half_extents = [1, 1, 1]
color = "$paint"
target = true
[kinds.stone]
shape = "sphere"
radius = 0.5
rigid = {}
[kinds.bird]
shape = "sphere"
radius = 0.1
flyer = { speed = 2, home = [0, 50, 0], home_radius = 1000 }

[[spawn]]
kind = "guard"
position = [0, 1, 0]
[[spawn]]
kind = "sign"
position = [0, 1, -5]
[[spawn]]
kind = "stone"
position = [50, 100, 0]
velocity = [2, 0, 0]
[[spawn]]
kind = "bird"
position = [0, 50, 0]
velocity = [2, 0, 0]
"##;

fn yard() -> Result<Simulation> {
    let scenario = Scenario::parse(YARD, "yard.toml", &[("pause", "0.5"), ("paint", "#dc1e1e")])?;
    Ok(Simulation::new(scenario, &Device::new(Backend::Cpu)?, 7)?)
}

fn advance(simulation: &mut Simulation, ticks: u64) -> Result {
    for _ in 0..ticks {
        simulation.tick()?;
    }
    Ok(())
}

#[test]
fn a_scenario_tells_what_it_declares() -> Result {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("yard.toml");
    std::fs::write(&path, YARD)?;
    let scenario = Scenario::load(&path, &[("pause", "0.5")])?;
    assert_eq!(scenario.name(), "yard");
    assert_eq!(scenario.description(), "A guard rings a bell, and looks at a sign.");
    assert_eq!([scenario.seconds(), scenario.ticks_per_second()], [2.0, 20.0]);
    assert_eq!(scenario.plan_origin(), [0.0, 0.0]);
    assert_eq!(scenario.things(), 4);
    assert!(scenario.files().eq([path.as_path()]));
    let [pause, paint] = scenario.parameters() else { panic!("there are two parameters") };
    assert_eq!([pause.name(), &pause.value(), pause.help()], ["pause", "0.5", "seconds before the bell"]);
    assert_eq!(paint.choices(), ["#ffffff", "#dc1e1e"]);

    let error = Scenario::parse("seconds = 1\ngravty = 2", "typo.toml", &[]).unwrap_err();
    assert!(error.is_bad_input());
    assert!(matches!(error, Error::File(file) if file.place() == Some((2, 1))));
    Ok(())
}

#[test]
fn a_run_can_be_read() -> Result {
    let mut simulation = yard()?;
    let mut rings = Vec::new();
    while simulation.time() < simulation.scenario().seconds() {
        simulation.tick()?;
        for event in simulation.events() {
            assert_eq!((event.name, event.agent, event.target), ("ring", GUARD, None));
            assert_eq!(event.position, [0.0, 1.0, 0.0]);
            rings.push(simulation.time());
        }
    }
    assert!(matches!(rings[..], [0.5..=0.6]), "{rings:?}");
    assert_eq!([simulation.ticks(), simulation.seed()], [40, 7]);
    assert!(simulation.event_counts().eq([("ring", 1)]));
    assert!(simulation.tallies().any(|tally| tally == ("looks", 40)));
    assert!(simulation.stage_times().any(|(stage, _)| stage == "think"));
    assert_eq!(simulation.kind_of(SIGN), Some("sign"));
    assert_near(simulation.world().positions()[2], [54.0, 100.0 - 9.81 * 2.0, 0.0], 0.2);
    assert_near(simulation.agent(BIRD).ok_or("no bird")?.position(), [4.0, 50.0, 0.0], 0.01);

    let guard = simulation.agents().next().ok_or("no guard")?;
    assert_eq!((guard.id(), guard.kind(), guard.motive()), (GUARD, "guard", Some("duty")));
    assert_eq!(guard.heading(), 0.0);
    assert_eq!(guard.eye().ok_or("no eye")?.position, [0.0, 1.0, 0.0]);
    assert!(guard.needs().map(|(name, _)| name).eq(["duty", "hunger"]));
    assert!(guard.feelings().eq([("calm", 0.25)]));
    assert_near([guard.level("hunger").ok_or("no hunger")?], [0.2], 0.01);
    let explanation = guard.explain().ok_or("no mind")?;
    assert!(explanation.sections.iter().any(|(title, lines)| title == "needs" && !lines.is_empty()));
    assert!(explanation.to_string().contains("duty"));

    let (looker, sightings) = simulation.sightings().next().ok_or("nobody looked")?;
    assert_eq!([looker, sightings[0].id, sightings[0].pixels], [GUARD, SIGN, 256]);
    assert_eq!(simulation.targets(), [SIGN]);
    let exposure = simulation.exposures().next().ok_or("no exposure")?;
    assert_eq!([exposure.agent, exposure.target], [GUARD, SIGN]);
    assert_eq!([exposure.first_visible, Some(exposure.dwell)], [Some(0.0), Some(2.0)]);
    assert_eq!(exposure.distance, Some(5.0));
    Ok(())
}

#[test]
fn a_run_can_be_interfered_with() -> Result {
    let mut simulation = yard()?;
    simulation.set_need(GUARD, "duty", 0.75)?;
    simulation.tell(GUARD, BIRD, [1.0, 2.0, 3.0])?;
    let mut flocking = simulation.flocking("bird")?;
    flocking.speed = 4.0;
    simulation.set_flocking("bird", flocking)?;

    let guard = simulation.agent(GUARD).ok_or("no guard")?;
    let belief = guard.memories().find(|memory| memory.id == BIRD).ok_or("it was told")?;
    assert_eq!((belief.kind, belief.position), ("bird", [1.0, 2.0, 3.0]));
    assert_eq!(guard.level("duty"), Some(0.75));
    assert_eq!(simulation.flocking("bird")?.speed, 4.0);
    assert_eq!(simulation.set_need(GUARD, "thirst", 1.0).unwrap_err().field(), "need");
    Ok(())
}

#[test]
fn a_run_is_recorded_filmed_saved_and_resumed() -> Result {
    let folder = tempfile::tempdir()?;
    let out = folder.path();
    let mut simulation = yard()?;
    let inputs: Vec<_> = simulation.scenario().files().collect();
    let mut recording = Recording::start(Folder::create(out, &inputs)?, &simulation, 0.5)?.with_pedpy(&simulation)?;
    let mut film = Film::start(out.join("yard.gif"), &simulation, 4)?;
    for _ in 0..4 {
        simulation.tick()?;
        recording.add(&simulation)?;
        film.add(&simulation)?;
    }
    recording.finish(&simulation)?;
    film.finish()?;
    for name in ["trajectories.csv", "events.csv", "noticed.csv", "pedpy.txt", "overview.png", "report.html"] {
        assert!(out.join(name).is_file(), "{name}");
    }
    assert!(std::fs::read(out.join("yard.gif"))?.starts_with(b"GIF89a"));

    simulation.save(out.join("saved"))?;
    let mut resumed = Simulation::resume(out.join("saved"), simulation.device())?;
    assert!(resumed.notices().is_empty());
    advance(&mut simulation, 16)?;
    advance(&mut resumed, 16)?;
    assert_eq!(resumed.ticks(), 20);
    assert!(resumed.event_counts().eq([("ring", 1)]));
    assert_eq!(resumed.state_hash(), simulation.state_hash());
    Ok(())
}

/// Senses everything else, where it is.
struct Radar;

impl Sense for Radar {
    fn sense(&self, world: &World, agent: u32) -> Vec<(u32, [f32; 3])> {
        let things = world.roles().iter().zip(world.positions());
        things.filter(|(role, _)| role.id != agent).map(|(role, position)| (role.id, *position)).collect()
    }
}

struct Eastern;

impl Relevance for Eastern {
    fn score(&self, thing: &Noticed<'_>) -> f32 {
        f32::from(thing.kind == "post" && thing.position[0] > 0.0)
    }
}

/// Walks west until the target is 7 m away.
struct BackAway;

impl Action for BackAway {
    fn step(&self, step: &Step<'_>) -> Progress {
        match step.target {
            Some(target) if target.distance > 7.0 => Progress::Done,
            Some(_) if step.seconds < 20.0 => Progress::Go { heading: std::f32::consts::FRAC_PI_2, pace: 1.0 },
            _ => Progress::Failed,
        }
    }
}

#[test]
fn a_sense_a_relevance_rule_and_an_action_of_ones_own_outlast_a_checkpoint() -> Result {
    let toml = "
        seconds = 10
        kinds.post = { shape = 'sphere', radius = 0.1, solid = false }
        spawn = [
            { kind = 'person', position = [0, 0.3, 0] },
            { kind = 'post', position = [-1, 0.3, 2] },
            { kind = 'post', position = [5, 0.3, 0] },
        ]
        [kinds.person]
        shape = 'sphere'
        radius = 0.3
        walker.speed = 1
        senses = ['radar']
        [kinds.person.needs.shyness]
        intensity = 1
        relevance = [{ of = 'post', score = 'eastern' }]
        goals = [{ do = 'find', what = 'eastern > 0' }, { do = 'back_away', event = 'clear' }, { do = 'wait', seconds = 99 }]";
    let extensions = Extensions::new()
        .with_sense("radar", Radar)
        .with_relevance("eastern", Eastern)
        .with_action("back_away", BackAway);
    let device = Device::new(Backend::Cpu)?;
    let mut simulation = Simulation::new(Scenario::parse_with(toml, "shy.toml", &[], &extensions)?, &device, 1)?;
    advance(&mut simulation, 10)?;
    assert_eq!(simulation.agent(1).ok_or("no person")?.target(), Some(3));
    assert!(simulation.event_counts().eq([("clear", 0)]), "2 m take at least 2 s");

    let folder = tempfile::tempdir()?;
    simulation.save(folder.path().join("saved"))?;
    let mut resumed = Simulation::resume_with(folder.path().join("saved"), &device, &extensions)?;
    advance(&mut resumed, 90)?;
    assert!(resumed.event_counts().eq([("clear", 1)]));
    assert!(resumed.agent(1).ok_or("no person")?.position()[0] < -1.5);
    Ok(())
}

struct Balloon;

impl Behaviour for Balloon {
    fn acceleration(&self, _: &State, _: &Rehearsal) -> [f32; 3] {
        [0.0, 8.0, 0.0]
    }
}

#[test]
fn an_agent_imagines_with_a_model_and_a_judge_of_ones_own() -> Result {
    let toml = "
        seconds = 10
        ticks_per_second = 20
        kinds.ground = { shape = 'plane' }
        kinds.flag = { shape = 'sphere', radius = 0.2, solid = false }
        spawn = [
            { kind = 'dog', position = [0, 0.5, 0] },
            { kind = 'ground', position = [0, 0, 0] },
            { kind = 'flag', position = [0, 0.5, -12] },
        ]
        [kinds.dog]
        shape = 'sphere'
        radius = 0.5
        rigid.gait = { speed = 4, jump_speed = 0 }
        needs.play = { intensity = 1, goals = [{ do = 'pursue', what = 'flag', within = 1, judge = 'toll' }] }
        [kinds.dog.imagination]
        playouts = 32
        horizon = 4
        models.lifted = { of = 'flag', model = 'balloon' }
        models.still = { of = 'flag', model = 'constant_velocity' }";
    let extensions = Extensions::new().with_model("balloon", Balloon).with_judge("toll", |_| Judgement::Costs(3.0));
    let scenario = Scenario::parse_with(toml, "dog.toml", &[], &extensions)?;
    let mut simulation = Simulation::new(scenario, &Device::new(Backend::Cpu)?, 1)?;
    advance(&mut simulation, 20)?;

    let dog = simulation.agent(1).ok_or("no dog")?;
    let flag = dog.imagined().into_iter().find(|thing| thing.id == 3).ok_or("the flag is not imagined")?;
    assert_eq!((flag.model, flag.position, flag.uncertainty), ("still", [0.0, 0.5, -12.0], 0.0));
    // Ten steps of 0.05 s at 8 m/s² come to 1.1 m.
    assert_near([flag.deviations[0].1, flag.deviations[1].1], [1.1, 0.0], 1e-4);
    let future = dog.futures().next().ok_or("no playout was confirmed")?;
    assert_near([future.cost / future.seconds], [3.0], 0.1);
    assert!(dog.actions().any(|action| action.runs()));
    Ok(())
}
