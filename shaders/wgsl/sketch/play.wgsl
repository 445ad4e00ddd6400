// One invocation per mover; a workgroup holds as many whole playouts as fit. Each dispatch goes on where the last ended.

var<workgroup> places: array<vec3f, MAX_MOVERS>;
// Each mover's groups.
var<workgroup> labels: array<u32, MAX_MOVERS>;
// Velocity, and 1 for a boid.
var<workgroup> motions: array<vec4f, MAX_MOVERS>;
// By a playout's first invocation: whether one of its movers has left the range of numbers.
var<workgroup> broken: array<atomic<u32>, MAX_MOVERS>;

var<private> job: Job;
var<private> me: Mover;
var<private> state: State;

fn is_clear(start: vec3f, end: vec3f) -> bool {
    var clear = true;
    for (var i = 0u; clear && i < job.obstacles; i++) {
        clear = !hides(obstacles[job.first_obstacle + i], start, end);
    }
    return clear;
}

// The first mover that this one heeds, and the one after the last. Most heed only one or two.
fn span_of_heeded(agent: u32) -> vec2u {
    var span = vec2u(job.movers, 0u);
    for (var other = 0u; other < job.movers; other++) {
        if (labels[agent + other] & me.heeds) != 0u {
            span = vec2u(min(span.x, other), other + 1u);
        }
    }
    return span;
}

// The nearest mover that this one heeds and sees, and 1 in w if there is one.
// `agent` is where this playout's movers start in the workgroup, and `mover` is this one among them.
fn spot(agent: u32, mover: u32, heeded: vec2u) -> vec4f {
    var nearest = vec4f(0.0);
    var squared = me.view_distance * me.view_distance;
    for (var other = heeded.x; other < heeded.y; other++) {
        if (labels[agent + other] & me.heeds) != 0u && other != mover {
            let offset = places[agent + other] - state.position;
            if dot(offset, offset) < squared && is_clear(state.position, places[agent + other]) {
                nearest = vec4f(places[agent + other], 1.0);
                squared = dot(offset, offset);
            }
        }
    }
    return nearest;
}

fn pursue(quarry: vec4f) {
    let change = level_direction(quarry.xyz - state.position) * me.speed - state.velocity;
    state.velocity += quarry.w * limited(change, me.agility * job.step_seconds);
}

fn steer(agent: u32, mover: u32, threat: vec4f) {
    var company = Company();
    for (var other = 1u; other < job.movers; other++) {
        let motion = motions[agent + other];
        let counts = select(motion.w, 0.0, other == mover);
        join(&company, me, places[agent + other] - state.position, motion.xyz - state.velocity, counts);
    }
    state.velocity = fly(me, state.position, state.velocity, company, threat, job.step_seconds);
}

fn drive(first_action: u32) {
    let slot = state.moment / job.steps_per_action;
    let action = words[first_action + slot / 4u] >> (8u * (slot % 4u));
    if (action & (LEFT | RIGHT)) != 0u {
        let sine = select(-job.turn.y, job.turn.y, (action & LEFT) != 0u);
        state.facing = state.facing * job.turn.x + vec2f(state.facing.y, -state.facing.x) * sine;
    }
    if state.grounded != 0u {
        let level = state.facing * select(0.0, job.speed, (action & RUN) != 0u);
        state.velocity = vec3f(level.x, select(state.velocity.y, job.jump_speed, (action & JUMP) != 0u), level.y);
    }
}

fn travel(is_agent: bool) {
    if !is_agent && (me.model == DRIFTS || me.model == FOLLOWS) {
        state.position += state.velocity * job.step_seconds;
        return;
    }
    let fall = select(0.0, job.gravity * job.step_seconds, is_agent);
    state.velocity.y -= EARLY_FALL * fall;
    var footing = false;
    for (var part = 0u; part < job.substeps; part++) {
        state.position += state.velocity * (job.step_seconds / f32(job.substeps));
        footing = false;
        for (var i = 0u; i < job.obstacles; i++) {
            let touch = contact(obstacles[job.first_obstacle + i], state.position);
            let gap = touch.w - me.radius;
            footing |= gap < FOOTING_GAP && touch.y > FOOTING_SLOPE;
            if gap < 0.0 {
                state.position -= gap * touch.xyz;
                state.velocity -= min(dot(state.velocity, touch.xyz), 0.0) * touch.xyz;
            }
        }
    }
    state.velocity.y -= (1.0 - EARLY_FALL) * fall;
    state.grounded = u32(footing && state.velocity.y < FOOTING_RISE);
}

struct Measure {
    // The least distance between the term's movers, or NOWHERE.
    gap: f32,
    // The mover that best meets the term, or NOBODY.
    witness: u32,
}

fn measure(agent: u32, term: Term) -> Measure {
    var min_squared = NOWHERE;
    var best = term.within * term.within;
    var witness = NOBODY;
    for (var other = term.span_of_to.x; other < term.span_of_to.y; other++) {
        for (var mover = 0u; mover < job.movers && (labels[agent + other] & term.to) != 0u; mover++) {
            let offset = places[agent + mover] - places[agent + other];
            if (labels[agent + mover] & term.what) != 0u && mover != other {
                min_squared = min(min_squared, dot(offset, offset));
                if dot(offset, offset) < best
                    && (term.in_sight == 0u || is_clear(places[agent + mover], places[agent + other])) {
                    best = dot(offset, offset);
                    witness = mover;
                }
            }
        }
    }
    return Measure(select(NOWHERE, sqrt(min_squared), min_squared < NOWHERE), witness);
}

fn judge(agent: u32, is_last: bool, ending: ptr<function, Ending>) {
    if atomicLoad(&broken[agent]) != 0u {
        (*ending).reached = BROKEN;
        return;
    }
    (*ending).position = state.position;
    (*ending).steps = state.moment;
    var distance = 0.0;
    var cost = 0.0;
    for (var i = 0u; i < job.terms; i++) {
        let term = term_at(job.first_term + TERM_WORDS * i);
        let found = measure(agent, term);
        if term.role == AIM {
            distance = found.gap;
            (*ending).reached = found.witness;
        } else if term.role == GUIDE {
            distance += select(0.0, term.weight * found.gap, found.gap < NOWHERE);
        } else if found.witness != NOBODY {
            cost += term.weight;
            (*ending).reached = select((*ending).reached, FOULED, term.role == FOUL);
        }
    }
    (*ending).closest = min((*ending).closest, distance);
    (*ending).cost += select(cost * job.step_seconds, 0.0, is_last || (*ending).reached != NOBODY);
}

fn trace(playout: u32, mover: u32) {
    if job.frames != 0u && state.moment % job.trace_every == 0u {
        let at = job.first_trace + 3u * ((playout * job.frames + state.moment / job.trace_every) * job.movers + mover);
        traces[at] = state.position.x;
        traces[at + 1u] = state.position.y;
        traces[at + 2u] = state.position.z;
    }
}

@compute @workgroup_size(MAX_MOVERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    job = jobs[groups[group.x]];
    let per_group = MAX_MOVERS / job.movers;
    let mover = thread % job.movers;
    let wanted = (group.x - job.first_group) * per_group + thread / job.movers;
    let exists = thread / job.movers < per_group && wanted < job.playouts;
    let playout = min(wanted, job.playouts - 1u);
    let steps = words[job.first_playout + 2u * playout];
    let first_action = words[job.first_playout + 2u * playout + 1u];
    me = movers[job.first_mover + mover];
    labels[thread] = me.groups;
    atomicStore(&broken[thread], 0u);
    state = states[group.x * MAX_MOVERS + thread];
    var ending = Ending(vec3f(0.0), NOWHERE, 0u, NOBODY, 0u, 0.0);
    if exists && state.moment == 0u {
        state = State(me.position, 0u, me.velocity, job.grounded, job.facing);
        if job.varies != 0u {
            state.velocity = vector_at(first_action - 3u * (job.movers - mover));
        }
    } else if exists && mover == 0u {
        ending = endings[job.first_ending + playout];
    }

    workgroupBarrier();
    let heeded = span_of_heeded(thread - mover);

    for (var turn = 0u; turn < pace.steps_per_dispatch; turn++) {
        workgroupBarrier();
        places[thread] = state.position;
        motions[thread] = vec4f(state.velocity, f32(me.model == FLOCKS));
        if !all(abs(state.position) <= vec3f(LARGEST)) {
            atomicStore(&broken[thread - mover], 1u);
        }
        workgroupBarrier();
        if exists && state.moment <= steps {
            trace(playout, mover);
            if mover == 0u && ending.reached == NOBODY {
                judge(thread, state.moment == steps, &ending);
            }
            if state.moment < steps {
                if mover == 0u {
                    drive(first_action);
                } else if me.model == FOLLOWS {
                    state.velocity = vector_at(job.first_track + 3u * (me.heeds * job.steps + state.moment));
                } else if me.model != DRIFTS {
                    let spotted = spot(thread - mover, mover, heeded);
                    if me.model == FLOCKS {
                        steer(thread - mover, mover, spotted);
                    } else {
                        pursue(spotted);
                    }
                }
                travel(mover == 0u);
            }
            state.moment++;
        }
    }

    // A mover that was cut short spoils its playout for good.
    if !loops_still_run(pace.two) {
        state.moment = NOBODY;
    }
    workgroupBarrier();
    labels[thread] = state.moment;
    workgroupBarrier();
    states[group.x * MAX_MOVERS + thread] = state;
    if exists && mover == 0u {
        ending.moments = state.moment;
        for (var other = 1u; other < job.movers; other++) {
            ending.moments = max(ending.moments, labels[thread + other]);
        }
        endings[job.first_ending + playout] = ending;
    }
}
