// The structs and bindings of the sketch kernels. The constants come from src/sketch.rs.

struct Pace {
    steps_per_dispatch: u32,
    two: u32,
    // Of a search, from 0.
    round: u32,
    // Only so many of each job's playouts are played.
    most_playouts: u32,
}

struct Job {
    // What the actor did just before the start, if that is known.
    last_action: vec3f,
    has_last_action: u32,
    drive: u32,
    speed: f32,
    reverse_speed: f32,
    jump_speed: f32,
    // In one step: the most change of velocity, the most radians, and a car's radians for each metre a second.
    max_change: f32,
    max_turn: f32,
    turn_per_speed: f32,
    gravity: f32,
    // Whether the actor needs no ground, and whether it starts on some.
    floats: u32,
    grounded: u32,
    // A step that leaves the actor deeper than this in an obstacle is taken back.
    allowed_depth: f32,
    // No two things come nearer to each other by more than this in a step.
    max_closing: f32,
    // The cost of a second of running or jumping.
    effort: f32,
    step_seconds: f32,
    steps: u32,
    steps_per_action: u32,
    // A step's movement is cut into this many parts, so that nothing jumps over an obstacle.
    substeps: u32,
    // In `things`. The first `movers` of them are stepped in each playout, and the rest go the same way in all.
    first_thing: u32,
    movers: u32,
    // In `solids`: the shape of each thing, about its position, and the obstacles.
    first_solid: u32,
    first_obstacle: u32,
    obstacles: u32,
    first_group: u32,
    playouts: u32,
    // In `words`, shaped (playouts, actions, 3).
    first_action: u32,
    // In `words`: each playout's steps. NOBODY if all take the job's.
    first_length: u32,
    // In `words`, shaped (playouts, movers, 3). NOBODY if all playouts start alike.
    first_velocity: u32,
    // In `words`: a position and a velocity for each moment and each thing that FOLLOWS.
    first_track: u32,
    tracks: u32,
    // In `words`.
    first_term: u32,
    terms: u32,
    // In `words`: lists of things, by their numbers. The first `heeded` are those that some mover flees from or chases.
    first_member: u32,
    heeded: u32,
    // In `traces`, which are shaped (playouts, frames, movers, 3).
    first_trace: u32,
    first_ending: u32,
    // The steps between two frames of a trace, and 0 frames for no trace.
    trace_every: u32,
    frames: u32,
    padding: array<u32, 3>,
}

// imagination/src/cost.rs explains the measures.
struct Term {
    point: vec3f,
    role: u32,
    measure: u32,
    weight: f32,
    // The distance within which it holds, the falloff of a clearance, or the speed that is wanted.
    size: f32,
    // Terms with the same number here share one measurement.
    pairs: u32,
    // Two ranges of the job's members.
    what: vec2u,
    to: vec2u,
    surfaces: u32,
    in_sight: u32,
    // Of the angle between where one of `to` faces and one of `what`; below −1 if that does not matter.
    min_cosine: f32,
    padding: u32,
}

struct Obstacle {
    centre: vec3f,
    rounding: f32,
    half: vec3f,
    is_round: u32,
    axes: mat3x3f,
}

struct Ending {
    // The actor's, after `steps` steps.
    position: vec3f,
    closest: f32,
    steps: u32,
    // The thing that met the aim, or NOBODY, FOULED or BROKEN.
    reached: u32,
    // The completion mark: how many moments, the start included, have been gone through.
    moments: u32,
    cost: f32,
}

struct State {
    position: vec3f,
    // 0 before the first dispatch.
    moment: u32,
    velocity: vec3f,
    // The rest is only the actor's.
    grounded: u32,
    facing: vec2f,
    // One step ago.
    earlier_facing: vec2f,
    earlier_position: vec3f,
    padding: u32,
}

@group(0) @binding(0) var<uniform> pace: Pace;
// The job of each workgroup.
@group(0) @binding(1) var<storage> groups: array<u32>;
@group(0) @binding(2) var<storage> jobs: array<Job>;
@group(0) @binding(3) var<storage> things: array<Mover>;
@group(0) @binding(4) var<storage> solids: array<Obstacle>;
@group(0) @binding(6) var<storage, read_write> traces: array<f32>;
@group(0) @binding(7) var<storage, read_write> states: array<State>;
@group(0) @binding(8) var<storage, read_write> endings: array<Ending>;
