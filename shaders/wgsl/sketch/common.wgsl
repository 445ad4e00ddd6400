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
    // The steps between two frames of a trace.
    trace_every: u32,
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
    // In `words`. Each playout has two there: its steps, and the word at which its actions start, a byte each. If the job
    // `varies`, the movers' starting velocities come just before those actions.
    first_playout: u32,
    // In `words`: for each mover that FOLLOWS, its velocity at each of the job's `steps`.
    first_track: u32,
    // In `words`; the aim comes first.
    first_term: u32,
    terms: u32,
    // In `traces`, which are shaped (playouts, frames, movers, 3).
    first_trace: u32,
    first_ending: u32,
    grounded: u32,
    varies: u32,
    // 0 for no trace.
    frames: u32,
    padding: u32,
}

// It holds if a mover of `what` is nearer than `within` to another, of `to`.
struct Term {
    role: u32,
    what: u32,
    to: u32,
    in_sight: u32,
    within: f32,
    weight: f32,
    // The first mover of `to`, and the one after the last.
    span_of_to: vec2u,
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
    closest: f32,
    steps: u32,
    // The mover that met the aim, or NOBODY, FOULED or BROKEN.
    reached: u32,
    // The completion mark: how many moments, the start included, have been gone through.
    moments: u32,
    cost: f32,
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
@group(0) @binding(5) var<storage> words: array<u32>;
@group(0) @binding(6) var<storage, read_write> traces: array<f32>;
@group(0) @binding(7) var<storage, read_write> states: array<State>;
@group(0) @binding(8) var<storage, read_write> endings: array<Ending>;

fn vector_at(word: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(words[word], words[word + 1u], words[word + 2u]));
}

fn term_at(word: u32) -> Term {
    let within = bitcast<f32>(words[word + 4u]);
    let weight = bitcast<f32>(words[word + 5u]);
    let span_of_to = vec2u(words[word + 6u], words[word + 7u]);
    return Term(words[word], words[word + 1u], words[word + 2u], words[word + 3u], within, weight, span_of_to);
}
