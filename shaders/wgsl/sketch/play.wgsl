// One invocation per mover; a workgroup holds as many whole playouts as fit. Each dispatch goes on where the last ended.

// By the invocation of a playout's actor: whether one of its movers has left the range of numbers, and whether it is over.
var<workgroup> broken: array<atomic<u32>, MAX_MOVERS>;
var<workgroup> over: array<u32, MAX_MOVERS>;

fn trace(playout: u32, mover: u32) {
    if job().frames != 0u && state.moment % job().trace_every == 0u {
        let at = job().first_trace + 3u * ((playout * job().frames + state.moment / job().trace_every) * job().movers + mover);
        traces[at] = state.position.x;
        traces[at + 1u] = state.position.y;
        traces[at + 2u] = state.position.z;
    }
}

fn start(playout: u32, mover: u32) {
    let me = things[job().first_thing + mover];
    state = State(me.position, 0u, me.velocity, job().grounded, me.facing, me.facing, me.position, 0u);
    if job().first_velocity != NOBODY {
        state.velocity = vector_at(job().first_velocity + 3u * (playout * job().movers + mover));
    }
}

@compute @workgroup_size(MAX_MOVERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    job_number = groups[group.x];
    let per_group = MAX_MOVERS / job().movers;
    let mover = thread % job().movers;
    let wanted = (group.x - job().first_group) * per_group + thread / job().movers;
    let exists = thread / job().movers < per_group && wanted < min(job().playouts, pace.most_playouts);
    let playout = min(wanted, job().playouts - 1u);
    motions[thread].w = f32(things[job().first_thing + mover].model == FLOCKS);
    actor = thread - mover;
    first_action = job().first_action + 3u * playout * (job().steps / job().steps_per_action);
    var steps = job().steps;
    if job().first_length != NOBODY {
        steps = words[job().first_length + playout];
    }

    let slot = group.x * MAX_MOVERS + thread;
    if exists {
        state = states[slot];
    }
    var ending = Ending(vec3f(0.0), NOWHERE, 0u, NOBODY, 0u, 0.0);
    if exists && state.moment == 0u {
        start(playout, mover);
    } else if exists && mover == 0u {
        ending = endings[job().first_ending + playout];
    }
    atomicStore(&broken[thread], 0u);
    over[thread] = u32(ending.reached != NOBODY);
    workgroupBarrier();
    var is_over = over[actor] != 0u;

    for (var turn = 0u; turn < pace.steps_per_dispatch; turn++) {
        places[thread] = state.position;
        motions[thread] = vec4f(state.velocity, motions[thread].w);
        if !all(abs(state.position) <= vec3f(LARGEST)) {
            atomicStore(&broken[actor], 1u);
        }
        workgroupBarrier();
        let is_due = exists && state.moment <= steps;
        // These conditions are not nested, since each level would hold two more scalar registers throughout `judge`.
        let is_playing = is_due && !is_over;
        if is_playing {
            trace(playout, mover);
        }
        if is_playing && mover == 0u && atomicLoad(&broken[actor]) != 0u {
            ending.reached = BROKEN;
        }
        if is_playing && mover == 0u && ending.reached == NOBODY {
            judge(state.moment == steps, &ending);
        }
        over[thread] = u32(ending.reached != NOBODY);
        if is_playing && state.moment < steps && ending.reached == NOBODY {
            advance(mover);
        }
        state.moment += u32(is_due);
        workgroupBarrier();
        // The others learn only now that the playout has ended, and take their step back.
        is_over = over[actor] != 0u;
        if is_over {
            state.position = places[thread];
            state.velocity = motions[thread].xyz;
        }
    }

    // A mover that was cut short spoils its playout for good.
    if !loops_still_run(pace.two) {
        state.moment = NOBODY;
    }
    workgroupBarrier();
    over[thread] = state.moment;
    workgroupBarrier();
    states[slot] = state;
    if exists && mover == 0u {
        ending.moments = state.moment;
        for (var other = 1u; other < job().movers; other++) {
            ending.moments = max(ending.moments, over[thread + other]);
        }
        endings[job().first_ending + playout] = ending;
    }
}
