// One invocation per mover; a workgroup holds as many whole playouts as fit. Each dispatch goes on where the last ended.

// Position, and 1 for a sought mover.
var<workgroup> places: array<vec4f, MOST_MOVERS>;
// Velocity, and 1 for a boid.
var<workgroup> motions: array<vec4f, MOST_MOVERS>;

var<private> job: Job;
var<private> me: Mover;
var<private> state: State;

fn limited(vector: vec3f, most: f32) -> vec3f {
    return vector * min(most / max(length(vector), 1e-9), 1.0);
}

fn level_direction(vector: vec3f) -> vec3f {
    return vec3f(vector.x, 0.0, vector.z) / max(length(vector.xz), 1e-6);
}

fn sees(threat: vec3f) -> bool {
    var seen = distance(threat, state.position) < me.view_distance;
    for (var i = 0u; seen && i < job.obstacles; i++) {
        seen = !hides(obstacles[job.first_obstacle + i], state.position, threat);
    }
    return seen;
}

// `agent` is where this playout's movers start in the workgroup, and `own` is this boid among them.
fn steer(agent: u32, own: u32) {
    var pull = vec3f(0.0);
    var push = vec3f(0.0);
    var company = 1.0;
    for (var other = 1u; other < job.movers; other++) {
        let offset = places[agent + other].xyz - state.position;
        let motion = motions[agent + other];
        let counts = select(motion.w, 0.0, other == own);
        let nearness = counts * max(1.0 - dot(offset, offset) * me.over_neighbour_squared, 0.0);
        pull += nearness * (me.cohesion * offset + me.alignment * (motion.xyz - state.velocity));
        push -= counts * max(1.0 - dot(offset, offset) * me.over_separation_squared, 0.0) * offset;
        company += nearness;
    }
    let home = me.home - state.position;
    var force = pull / company + me.separation * push + level_direction(home) * max(length(home.xz) - me.home_radius, 0.0);
    force.y += HEIGHT_SPRING * (home.y - state.velocity.y);
    var speed = me.speed;
    if sees(places[agent].xyz) {
        let away = level_direction(state.position - places[agent].xyz);
        let aside = vec3f(-away.z, 0.0, away.x);
        let swerve = saturate(-dot(state.velocity, away)) * select(1.0, -1.0, dot(state.velocity, aside) < 0.0);
        force += 2.0 * me.agility * (away + swerve * aside);
        speed = me.flee_speed;
    }
    let velocity = state.velocity + limited(force, me.agility) * job.step_seconds;
    let recovery = min(SPEED_RECOVERY * job.step_seconds, 1.0);
    state.velocity = velocity * (1.0 + recovery * (speed / max(length(velocity), 1e-6) - 1.0));
}

fn drive(playout: u32) {
    let byte = job.first_action + playout * job.actions + state.moment / job.steps_per_action;
    let action = actions[byte / 4u] >> (8u * (byte % 4u));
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
    if !is_agent && me.flocks == 0u {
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

fn judge(agent: u32, ending: ptr<function, Ending>) {
    (*ending).position = state.position;
    (*ending).steps = state.moment;
    for (var other = 1u; other < job.movers; other++) {
        let offset = places[agent + other].xyz - state.position;
        if places[agent + other].w != 0.0 && dot(offset, offset) < (*ending).closest_squared {
            (*ending).closest_squared = dot(offset, offset);
            (*ending).reached = select(NOBODY, other, dot(offset, offset) < job.within * job.within);
        }
    }
}

@compute @workgroup_size(MOST_MOVERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    job = jobs[groups[group.x]];
    let per_group = MOST_MOVERS / job.movers;
    let own = thread % job.movers;
    let playout = (group.x - job.first_group) * per_group + thread / job.movers;
    let exists = thread / job.movers < per_group && playout < job.playouts;
    me = movers[job.first_mover + own];
    state = states[group.x * MOST_MOVERS + thread];
    var ending = Ending(vec3f(0.0), 1e30, 0u, NOBODY, 0u, 0u);
    if exists && state.moment == 0u {
        state = State(me.position, 0u, me.velocity, job.grounded, job.facing);
        if job.varies != 0u {
            let at = job.first_velocity + 3u * (playout * job.movers + own);
            state.velocity = vec3f(velocities[at], velocities[at + 1u], velocities[at + 2u]);
        }
    } else if exists && own == 0u {
        ending = endings[job.first_ending + playout];
    }

    for (var turn = 0u; turn < pace.steps_per_dispatch; turn++) {
        workgroupBarrier();
        places[thread] = vec4f(state.position, f32(me.sought));
        motions[thread] = vec4f(state.velocity, f32(me.flocks));
        workgroupBarrier();
        if exists && state.moment <= job.steps {
            if own == 0u && ending.reached == NOBODY {
                judge(thread, &ending);
            }
            if state.moment < job.steps {
                if own == 0u {
                    drive(playout);
                } else if me.flocks != 0u {
                    steer(thread - own, own);
                }
                travel(own == 0u);
            }
            state.moment++;
        }
    }

    // A mover that was cut short spoils its playout for good.
    if !loops_still_run(pace.two) {
        state.moment = NOBODY;
    }
    workgroupBarrier();
    places[thread].w = f32(state.moment == NOBODY);
    workgroupBarrier();
    states[group.x * MOST_MOVERS + thread] = state;
    if exists && own == 0u {
        ending.moments = state.moment;
        for (var other = 1u; other < job.movers; other++) {
            ending.moments = select(ending.moments, NOBODY, places[thread + other].w != 0.0);
        }
        endings[job.first_ending + playout] = ending;
    }
}
