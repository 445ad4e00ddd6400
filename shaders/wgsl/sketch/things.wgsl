// Where the things of this invocation's playout are, and who sees whom. A thing is named by its number in its job.

@group(0) @binding(5) var<storage> words: array<u32>;

// By invocation. A motion is a velocity, with 1 in w for a boid.
var<workgroup> places: array<vec3f, MAX_MOVERS>;
var<workgroup> motions: array<vec4f, MAX_MOVERS>;

var<private> job_number: u32;
var<private> state: State;
// The invocation of this playout's actor. Its other movers have the next ones.
var<private> actor: u32;
// In `words`: this playout's actions.
var<private> first_action: u32;

// Each field is read where it is used. A copy of the whole job would not fit a card's scalar registers.
fn job() -> Job {
    return jobs[job_number];
}

fn vector_at(word: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(words[word], words[word + 1u], words[word + 2u]));
}

fn member(number: u32) -> u32 {
    return words[job().first_member + number];
}

fn action_at(step: u32) -> vec3f {
    return vector_at(first_action + 3u * (step / job().steps_per_action));
}

fn track_word(thing: u32) -> u32 {
    return job().first_track + 6u * (state.moment * job().tracks + things[job().first_thing + thing].heeds);
}

fn position_of(thing: u32) -> vec3f {
    if thing < job().movers {
        return places[actor + thing];
    }
    let at = job().first_thing + thing;
    if things[at].model == FOLLOWS {
        return vector_at(track_word(thing));
    }
    return things[at].position + things[at].velocity * (f32(state.moment) * job().step_seconds);
}

fn velocity_of(thing: u32) -> vec3f {
    if thing < job().movers {
        return motions[actor + thing].xyz;
    }
    if things[job().first_thing + thing].model == FOLLOWS {
        return vector_at(track_word(thing) + 3u);
    }
    return things[job().first_thing + thing].velocity;
}

// Whether no obstacle but the two themselves stands between two things.
fn is_clear(one: u32, other: u32) -> bool {
    let start = position_of(one);
    let end = position_of(other);
    let own = vec2u(things[job().first_thing + one].obstacle, things[job().first_thing + other].obstacle);
    var clear = true;
    for (var i = 0u; clear && i < job().obstacles; i++) {
        clear = any(own == vec2u(i)) || !hides(solids[job().first_obstacle + i], start, end);
    }
    return clear;
}

// The nearest thing that this mover heeds and sees, and 1 in w if there is one.
fn spot(me: Mover, mover: u32) -> vec4f {
    var nearest = vec4f(0.0);
    var squared = me.view_distance * me.view_distance;
    for (var i = 0u; i < job().heeded; i++) {
        let other = member(i);
        if (things[job().first_thing + other].groups & me.heeds) != 0u && other != mover {
            let there = position_of(other);
            let offset = there - state.position;
            if dot(offset, offset) < squared && is_clear(mover, other) {
                nearest = vec4f(there, 1.0);
                squared = dot(offset, offset);
            }
        }
    }
    return nearest;
}

fn axes_facing(facing: vec2f) -> mat3x3f {
    return mat3x3f(vec3f(-facing.y, 0.0, facing.x), vec3f(0.0, 1.0, 0.0), vec3f(-facing.x, 0.0, -facing.y));
}

// How far a corner of the actor's shape went in its last turn.
fn swing(shape: Obstacle) -> f32 {
    return select(distance(state.facing, state.earlier_facing) * length(shape.half.xz), 0.0, shape.is_round != 0u);
}
