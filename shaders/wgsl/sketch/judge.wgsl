// How a playout stands against its goal. The actor's invocation works it out.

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

fn solid_of(thing: u32) -> Obstacle {
    var solid = solids[job.first_solid + thing];
    solid.centre += position_of(thing);
    if thing == 0u {
        solid.axes = axes_facing(state.facing);
    }
    return solid;
}

// How far a thing went in the last step.
fn travelled(thing: u32) -> vec3f {
    return select(velocity_of(thing) * job.step_seconds, state.position - state.earlier_position, thing == 0u);
}

fn is_in_view(watcher: u32, offset: vec3f, min_cosine: f32) -> bool {
    let velocity = velocity_of(watcher).xz;
    var facing = things[job.first_thing + watcher].facing;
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

fn measure(term: Term) -> Measurement {
    var found = Measurement(NOWHERE, select(NOWHERE, term.size, term.in_sight != 0u), NOBODY);
    for (var j = term.to.x; j < term.to.y; j++) {
        let other = member(j);
        for (var i = term.what.x; i < term.what.y; i++) {
            let thing = member(i);
            let offset = position_of(thing) - position_of(other);
            var gap = length(offset);
            if term.surfaces != 0u {
                gap = separation(solid_of(min(thing, other)), solid_of(max(thing, other))).w;
            }
            gap = select(gap, NOWHERE, thing == other);
            found.gap = min(found.gap, gap);
            if gap < found.witness_gap
                && (term.in_sight == 0u || (is_in_view(other, offset, term.min_cosine) && is_clear(thing, other))) {
                found.witness_gap = gap;
                found.witness = thing;
            }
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

fn held_between_steps(term: Term) -> bool {
    var held = false;
    for (var j = term.to.x; j < term.to.y; j++) {
        for (var i = term.what.x; i < term.what.y && !held; i++) {
            let thing = min(member(i), member(j));
            let other = max(member(i), member(j));
            held = thing != other && met_on_the_way(thing, other, term.size);
        }
    }
    return held;
}

// The action of the last step, and before the first, the job's.
fn last_action(moment: u32) -> vec3f {
    return select(action_at(max(moment, 1u) - 1u), job.last_action, moment == 0u);
}

fn value_of(term: Term, found: Measurement) -> f32 {
    let action = last_action(state.moment);
    switch term.measure {
        case HOLDS: {
            return f32(found.witness_gap < term.size);
        }
        case DISTANCE: {
            return select(0.0, max(found.gap, 0.0), found.gap < NOWHERE);
        }
        case CLEARANCE: {
            return exp(-clamp(min(found.gap, LARGEST) / term.size, -DEEPEST_FALLOFF, 60.0));
        }
        case TO_POINT: {
            return distance(state.position, term.point);
        }
        case SPEED: {
            let excess = select(length(state.velocity.xz), length(state.velocity), job.drive == FLYER) - term.size;
            return excess * excess;
        }
        case EFFORT: {
            return dot(action, action);
        }
        default: {
            let change = action - last_action(max(state.moment, 1u) - 1u);
            return select(0.0, dot(change, change) / job.step_seconds, state.moment > 1u || job.has_last_action != 0u);
        }
    }
}

fn judge(is_last: bool, ending: ptr<function, Ending>) {
    (*ending).position = state.position;
    (*ending).steps = state.moment;
    var distance = 0.0;
    var found = Measurement();
    var measured = NOBODY;
    for (var i = 0u; i < job.terms; i++) {
        let term = term_at(job.first_term + TERM_WORDS * i);
        let is_over = is_last || (*ending).reached != NOBODY;
        if (term.role == TERMINAL && !is_over) || (term.role == RUNNING && state.moment == 0u) {
            continue;
        }
        if term.measure <= CLEARANCE && term.pairs != measured {
            found = measure(term);
            measured = term.pairs;
        }
        let value = value_of(term, found);
        if term.role == AIM {
            distance = max(found.gap, 0.0);
            (*ending).reached = select(NOBODY, found.witness, value != 0.0);
        } else if term.role == FOUL {
            let is_swept = term.surfaces != 0u && term.in_sight == 0u && state.moment != 0u;
            if value != 0.0 || (is_swept && found.gap < term.size + job.max_closing && held_between_steps(term)) {
                (*ending).reached = FOULED;
            }
        } else if term.role == GUIDE {
            distance += term.weight * value;
        } else if term.role != COST || !is_over {
            (*ending).cost += term.weight * value * select(job.step_seconds, 1.0, term.role == TERMINAL);
        }
    }
    (*ending).closest = min((*ending).closest, distance);
    if state.moment != 0u && job.effort != 0.0 {
        let action = last_action(state.moment);
        (*ending).cost += job.effort * job.step_seconds * max(abs(action.x), f32(action.z > JUMP_THRESHOLD));
    }
}
