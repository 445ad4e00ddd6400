// The structs and bindings of the sketch kernel. The constants come from src/sketch.rs.

struct Pace {
    steps_per_dispatch: u32,
    two: u32,
}

struct Job {
    // The agent's level direction as X and Z, and the cosine and sine of one step's turn.
    facing: vec2f,
    turn: vec2f,
    speed: f32,
    jump_speed: f32,
    gravity: f32,
    // A sought mover whose centre is nearer than this has been reached.
    within: f32,
    step_seconds: f32,
    steps: u32,
    steps_per_action: u32,
    // A step's movement is cut into this many parts, so that nothing jumps over an obstacle.
    substeps: u32,
    first_mover: u32,
    movers: u32,
    first_obstacle: u32,
    obstacles: u32,
    first_group: u32,
    playouts: u32,
    // In bytes; each playout has `actions` of them.
    first_action: u32,
    actions: u32,
    // In floats; each playout has three per mover, if the job `varies`.
    first_velocity: u32,
    first_ending: u32,
    grounded: u32,
    varies: u32,
}

// imagination/src/models.rs explains the flocking.
struct Mover {
    position: vec3f,
    radius: f32,
    velocity: vec3f,
    sought: u32,
    home: vec3f,
    home_radius: f32,
    // 0 for the agent, and for things that keep their velocity.
    flocks: u32,
    speed: f32,
    flee_speed: f32,
    agility: f32,
    over_neighbour_squared: f32,
    over_separation_squared: f32,
    cohesion: f32,
    alignment: f32,
    separation: f32,
    view_distance: f32,
    padding: vec2u,
}

struct Obstacle {
    centre: vec3f,
    rounding: f32,
    half: vec3f,
    is_round: u32,
    axes: mat3x3f,
}

struct Ending {
    // The agent's, after `steps` steps.
    position: vec3f,
    closest_squared: f32,
    steps: u32,
    // The mover that was reached, or NOBODY.
    reached: u32,
    // The completion mark: how many moments, the start included, have been gone through.
    moments: u32,
    padding: u32,
}

// One mover of one playout, between dispatches.
struct State {
    position: vec3f,
    // 0 before the first dispatch.
    moment: u32,
    velocity: vec3f,
    grounded: u32,
    facing: vec2f,
}

@group(0) @binding(0) var<uniform> pace: Pace;
// The job of each workgroup.
@group(0) @binding(1) var<storage> groups: array<u32>;
@group(0) @binding(2) var<storage> jobs: array<Job>;
@group(0) @binding(3) var<storage> movers: array<Mover>;
@group(0) @binding(4) var<storage> obstacles: array<Obstacle>;
@group(0) @binding(5) var<storage> actions: array<u32>;
@group(0) @binding(6) var<storage> velocities: array<f32>;
@group(0) @binding(7) var<storage, read_write> states: array<State>;
@group(0) @binding(8) var<storage, read_write> endings: array<Ending>;
