//! Drives, costs, solid meshes and finishes in scenario files.

use crate::checkpoints::assert_resumes_exactly;
use crate::{count, device, edited, run, start};
use glam::Vec3;
use mindseye::{Backend, Scenario, Simulation};

/// A robot that must go round a wall to a gate, among more posts than an image holds.
const YARD: &str = r#"
seconds = 30
ticks_per_second = 20
[kinds.floor]
shape = "plane"
[kinds.gate]
shape = "box"
half_extents = [2, 1, 0.2]
[kinds.wall]
shape = "box"
half_extents = [1.5, 1, 0.1]
[kinds.post]
shape = "cylinder"
radius = 0.1
half_height = 0.6
[kinds.robot]
shape = "box"
half_extents = [0.3, 0.2, 0.5]
rigid.gait = { drive = "unicycle", speed = 2, acceleration = 3 }
imagination = { planner = "mppi", every = 0.4, horizon = 6, playouts = 512, nearest = 4 }
[kinds.robot.needs.go]
intensity = 1
[[kinds.robot.needs.go.goals]]
do = "pursue"
what = "gate"
within = 0.3
surfaces = true
unless = [{ touching = "wall" }, { near = "post", within = 0.1, surfaces = true }]
running = [{ cost = "clearance", to = "wall", falloff = 0.2 }, { cost = "smoothness", weight = 0.05 }]
[[kinds.robot.needs.go.goals]]
do = "leave"
event = "arrive"

[[spawn]]
kind = "robot"
position = [0, 0.2, 0]
[[spawn]]
kind = "floor"
position = [0, 0, 0]
[[spawn]]
kind = "wall"
position = [0, 1, -4]
[[spawn]]
kind = "gate"
position = [0, 1, -10]
[[spawn]]
kind = "post"
count = 30
area = [[-4, 2], [4, 6]]
"#;

fn position(simulation: &Simulation, id: u32) -> Vec3 {
    simulation.agent(id).unwrap().position().into()
}

#[test]
fn every_drive_goes_round_a_wall_to_a_gate_that_is_further_than_all_posts() {
    for (backend, drive) in [
        (Backend::Cpu, r#""unicycle""#),
        (Backend::Gpu, r#""unicycle""#),
        (Backend::Cpu, r#""car", turn_radius = 1.5"#),
        (Backend::Cpu, r#""holonomic""#),
        (Backend::Cpu, r#""flyer""#),
    ] {
        let mut simulation = start(&edited(YARD, r#""unicycle""#, drive), &[], &device(backend, 2), 1);
        let mut last = Vec3::ZERO;
        while count(&simulation, "arrive") == 0 {
            last = position(&simulation, 1);
            let beyond_wall = (last - Vec3::new(0.0, 1.0, -4.0)).abs() - Vec3::new(1.5, 1.0, 0.1);
            assert!(
                beyond_wall.x.max(beyond_wall.z) > 0.3 || beyond_wall.y > 0.2,
                "{drive} touched the wall at {last}"
            );
            assert!(simulation.time() < 14.0, "{drive} on {backend} is still at {last}");
            simulation.tick().unwrap();
        }
        assert!(last.z < -8.8, "{drive} arrived at {last}");
    }
}

#[test]
fn continuous_plans_resume_exactly() {
    assert_resumes_exactly(YARD, &[], Backend::Cpu, [45, 40]);
}

#[test]
fn keys_that_do_not_fit_are_refused_by_name() {
    for (from, to, message) in [
        (r#""unicycle""#, r#""car""#, "`kinds.robot.rigid.gait.turn_radius` is missing"),
        (", falloff = 0.2", "", "running[0].falloff` is missing; `clearance` needs it"),
        (r#""smoothness""#, r#""smoothnes""#, "did you mean `smoothness`?"),
        (r#""smoothness""#, r#""effort", to = "wall""#, "running[1].to` does not apply to this `effort`"),
        (r#"touching = "wall""#, r#"touching = "wall", within = 1"#, "unless[0].within` does not apply"),
        ("nearest = 4", "samples = 0", "imagination.samples` must be from 1 to 1024"),
        ("[kinds.robot]", "[kinds.robot]\nfriction = 1", "`kinds.robot.friction` does not apply to a kind that moves"),
        ("[kinds.wall]", "[kinds.wall]\nbounce = 2", "`kinds.wall.bounce` must be from 0 to 1"),
    ] {
        let error = Scenario::parse(&edited(YARD, from, to), "yard.toml", &[]).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

const BOWL: &str = r#"
seconds = 20
ticks_per_second = 30
[kinds.ground]
shape = "height_field"
heights = [[3, 3, 3], [3, 1, 3], [3, 3, 3]]
size = [8, 8]
[kinds.ball]
shape = "sphere"
radius = 0.25
rigid = { damping = 1 }
needs.idle.intensity = 0
[[spawn]]
kind = "ball"
position = [2, 4, 1]
[[spawn]]
kind = "ground"
position = [0, 0, 0]
"#;

#[test]
fn a_ball_rolls_to_the_bottom_of_a_height_field_that_walkers_cannot_have() {
    let mut simulation = start(BOWL, &[], &device(Backend::Cpu, 2), 1);
    run(&mut simulation, 20.0);
    assert!(position(&simulation, 1).distance(Vec3::new(0.0, 1.3, 0.0)) < 0.06, "{}", position(&simulation, 1));
    assert_resumes_exactly(BOWL, &[], Backend::Cpu, [30, 30]);
    let walking = edited(BOWL, "rigid = { damping = 1 }", "walker = {}");
    assert!(
        Scenario::parse(&walking, "bowl.toml", &[]).err().unwrap().to_string().contains("which walkers cannot touch")
    );
}

#[test]
fn a_flock_with_a_range_of_heights_fills_it() {
    let toml = r#"
        seconds = 10
        kinds.bird = { shape = "sphere", radius = 0.2, flyer = { home = [0, 20, 0], height_range = 8 } }
        spawn = [{ kind = "bird", count = 300, area = [[-15, -15], [15, 15]] }]
    "#;
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = start(toml, &[], &device(backend, 2), 1);
        run(&mut simulation, 10.0);
        let mut heights: Vec<f32> = (1..=300).map(|id| position(&simulation, id).y).collect();
        heights.sort_by(f32::total_cmp);
        assert!(heights[0] > 8.0 && heights[299] < 32.0 && heights[270] - heights[30] > 6.0, "{backend}: {heights:?}");
    }
}
