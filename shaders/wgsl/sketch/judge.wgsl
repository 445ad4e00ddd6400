// How a playout stands against its goal. The actor's invocation works it out.

// A term is passed about as its first word, and read where it is used, for the same reason as a job.
fn term_at(word: u32) -> Term {
    return Term(
        vector_at(word),
        words[word + 3u],
        words[word + 4u],
        bitcast<f32>(words[word + 5u]),
        bitcast<f32>(words[word + 6u]),
        words[word + 7u],
        vec2u(words[word + 8u], words[word + 9u]),
        vec2u(words[word + 10u], words[word + 11u]),
        words[word + 12u],
        words[word + 13u],
        bitcast<f32>(words[word + 14u]),
        0u,
    );
}

fn pair_count(term: u32) -> u32 {
    let fields = term_at(term);
    return (fields.what.y - fields.what.x) * (fields.to.y - fields.to.x);
}

// A thing of `what` and one of `to`. One loop over pairs takes fewer scalar registers than two.
fn pair(term: u32, number: u32) -> vec2u {
    let fields = term_at(term);
    let width = fields.what.y - fields.what.x;
    return vec2u(member(fields.what.x + number % width), member(fields.to.x + number / width));
}

fn solid_of(thing: u32) -> Obstacle {
    var solid = solids[job().first_solid + thing];
    solid.centre += position_of(thing);
    if thing == 0u {
        solid.axes = axes_facing(state.facing);
    }
    return solid;
}

// How far a thing went in the last step.
fn travelled(thing: u32) -> vec3f {
    return select(velocity_of(thing) * job().step_seconds, state.position - state.earlier_position, thing == 0u);
}

fn is_in_view(watcher: u32, offset: vec3f, min_cosine: f32) -> bool {
    let velocity = velocity_of(watcher).xz;
    var facing = things[job().first_thing + watcher].facing;
    facing = select(facing, velocity / max(length(velocity), 1e-6), length(velocity) > HEADING_SPEED);
    facing = select(facing, state.facing, watcher == 0u);
    return dot(facing, offset.xz) >= min_cosine * length(offset.xz);
}

struct Measurement {
    // The least distance between a term's things, or NOWHERE.
    gap: f32,
    // The same among those that are in sight, where that matters, and the one of `what` that has it.
    witness_gap: f32,
    witness: u32,
}

fn measure(term: u32) -> Measurement {
    var found = Measurement(NOWHERE, select(NOWHERE, term_at(term).size, term_at(term).in_sight != 0u), NOBODY);
    for (var i = 0u; i < pair_count(term); i++) {
        let thing = pair(term, i).x;
        let other = pair(term, i).y;
        let offset = position_of(thing) - position_of(other);
        var gap = length(offset);
        if term_at(term).surfaces != 0u {
            gap = separation(solid_of(min(thing, other)), solid_of(max(thing, other))).w;
        }
        gap = select(gap, NOWHERE, thing == other);
        found.gap = min(found.gap, gap);
        let needs_sight = term_at(term).in_sight != 0u;
        if gap < found.witness_gap
            && (!needs_sight || (is_in_view(other, offset, term_at(term).min_cosine) && is_clear(thing, other))) {
            found.witness_gap = gap;
            found.witness = thing;
        }
    }
    return found;
}

// The twin of `met_on_the_way` in imagination/src/sketch/in_lanes/sweep.rs. If one is the actor, it comes first.
fn met_on_the_way(thing: u32, other: u32, within: f32) -> bool {
    var own = solid_of(thing);
    let fixed = solid_of(other);
    let end = own.centre;
    let way = travelled(thing) - travelled(other);
    let turning = select(0.0, swing(own), thing == 0u);
    var share = 0.0;
    for (var i = 0u; i < SWEEPS; i++) {
        own.centre = end - (1.0 - share) * way;
        if thing == 0u {
            let facing = mix(state.earlier_facing, state.facing, share);
            own.axes = axes_facing(facing / max(length(facing), 1e-6));
        }
        let touch = separation(own, fixed);
        let room = touch.w - within;
        let closing = turning - dot(way, touch.xyz);
        if room < 0.0 || room >= closing * (1.0 - share) {
            return room < 0.0;
        }
        share += room / closing;
    }
    return true;
}

fn held_between_steps(term: u32) -> bool {
    var held = false;
    for (var i = 0u; i < pair_count(term); i++) {
        let both = pair(term, i);
        if both.x != both.y {
            held |= met_on_the_way(min(both.x, both.y), max(both.x, both.y), term_at(term).size);
        }
    }
    return held;
}

// The action of the last step, and before the first, the job's.
fn last_action(moment: u32) -> vec3f {
    return select(action_at(max(moment, 1u) - 1u), job().last_action, moment == 0u);
}

fn value_of(term: u32, found: Measurement) -> f32 {
    let action = last_action(state.moment);
    switch term_at(term).measure {
        case HOLDS: {
            return f32(found.witness_gap < term_at(term).size);
        }
        case DISTANCE: {
            return select(0.0, max(found.gap, 0.0), found.gap < NOWHERE);
        }
        case CLEARANCE: {
            return exp(-clamp(min(found.gap, LARGEST) / term_at(term).size, -DEEPEST_FALLOFF, 60.0));
        }
        case TO_POINT: {
            return distance(state.position, term_at(term).point);
        }
        case SPEED: {
            let excess = select(length(state.velocity.xz), length(state.velocity), job().drive == FLYER) - term_at(term).size;
            return excess * excess;
        }
        case EFFORT: {
            return dot(action, action);
        }
        default: {
            let change = action - last_action(max(state.moment, 1u) - 1u);
            return select(0.0, dot(change, change) / job().step_seconds, state.moment > 1u || job().has_last_action != 0u);
        }
    }
}

fn judge(is_last: bool, ending: ptr<function, Ending>) {
    (*ending).position = state.position;
    (*ending).steps = state.moment;
    var distance = 0.0;
    var found = Measurement();
    var measured = NOBODY;
    for (var i = 0u; i < job().terms; i++) {
        let term = job().first_term + TERM_WORDS * i;
        let is_over = is_last || (*ending).reached != NOBODY;
        if (term_at(term).role == TERMINAL && !is_over) || (term_at(term).role == RUNNING && state.moment == 0u) {
            continue;
        }
        if term_at(term).measure <= CLEARANCE && term_at(term).pairs != measured {
            found = measure(term);
            measured = term_at(term).pairs;
        }
        let value = value_of(term, found);
        if term_at(term).role == AIM {
            distance = max(found.gap, 0.0);
            (*ending).reached = select(NOBODY, found.witness, value != 0.0);
        } else if term_at(term).role == FOUL {
            let is_swept = term_at(term).surfaces != 0u && term_at(term).in_sight == 0u && state.moment != 0u;
            if value != 0.0 || (is_swept && found.gap < term_at(term).size + job().max_closing && held_between_steps(term)) {
                (*ending).reached = FOULED;
            }
        } else if term_at(term).role == GUIDE {
            distance += term_at(term).weight * value;
        } else if term_at(term).role != COST || !is_over {
            (*ending).cost += term_at(term).weight * value * select(job().step_seconds, 1.0, term_at(term).role == TERMINAL);
        }
    }
    (*ending).closest = min((*ending).closest, distance);
    if state.moment != 0u && job().effort != 0.0 {
        let action = last_action(state.moment);
        (*ending).cost += job().effort * job().step_seconds * max(abs(action.x), f32(action.z > JUMP_THRESHOLD));
    }
}
