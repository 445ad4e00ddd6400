// One step of this invocation's mover.

fn turn(radians: f32) {
    state.facing = normalize(state.facing * cos(radians) + vec2f(state.facing.y, -state.facing.x) * sin(radians));
}

// The twin of `Driver::drive` in motion/src/gait.rs.
fn drive(action: vec3f) {
    let is_flyer = job().drive == FLYER;
    var velocity = vec3f(state.velocity.x, select(0.0, state.velocity.y, is_flyer), state.velocity.z);
    if job().drive >= HOLONOMIC {
        let level = state.facing * action.x + vec2f(state.facing.y, -state.facing.x) * action.y;
        let wanted = limited(vec3f(level.x, select(0.0, action.z, is_flyer), level.y), 1.0) * job().speed;
        velocity += limited(wanted - velocity, job().max_change);
    } else {
        let wanted = action.x * select(job().speed, job().reverse_speed, action.x < 0.0);
        let before = dot(velocity.xz, state.facing);
        let speed = clamp(wanted, before - job().max_change, before + job().max_change);
        let rate = select(job().max_turn, clamp(speed * job().turn_per_speed, -job().max_turn, job().max_turn), job().drive == CAR);
        if action.y != 0.0 {
            turn(action.y * rate);
        }
        velocity = vec3f(state.facing.x, 0.0, state.facing.y) * speed;
    }
    if job().floats == 0u {
        velocity.y = select(state.velocity.y, job().jump_speed, job().drive == WALKER && action.z > JUMP_THRESHOLD);
    }
    state.velocity = select(state.velocity, velocity, (state.grounded | job().floats) != 0u);
}

fn pursue(me: Mover, quarry: vec4f) {
    let change = direction_for(me, quarry.xyz - state.position) * me.speed - state.velocity;
    state.velocity += quarry.w * limited(change, me.agility * job().step_seconds);
}

fn steer(me: Mover, mover: u32, threat: vec4f) {
    var company = Company();
    for (var other = 1u; other < job().movers; other++) {
        let motion = motions[actor + other];
        let counts = select(motion.w, 0.0, other == mover);
        join(&company, me, places[actor + other] - state.position, motion.xyz - state.velocity, counts);
    }
    state.velocity = fly(me, state.position, state.velocity, company, threat, job().step_seconds);
}

// How a body stands among the obstacles.
struct Nearest {
    // The way out of the one that it is deepest in, and the gap to it. All zero if it is in none.
    deepest: vec4f,
    // The gap to the next.
    next_gap: f32,
    has_footing: bool,
}

fn nearest_obstacles(body: Obstacle) -> Nearest {
    var least = vec4f(0.0, 0.0, 0.0, CONTACT_RANGE);
    var next_gap = CONTACT_RANGE;
    var has_footing = false;
    let reach = length(body.half) + body.rounding + CONTACT_RANGE;
    for (var i = 0u; i < job().obstacles; i++) {
        let obstacle = solids[job().first_obstacle + i];
        if all(abs((body.centre - obstacle.centre) * obstacle.axes) - obstacle.half < vec3f(reach + obstacle.rounding)) {
            let touch = separation(body, obstacle);
            has_footing |= touch.w < FOOTING_GAP && touch.y > FOOTING_SLOPE;
            next_gap = min(next_gap, max(touch.w, least.w));
            least = select(least, touch, touch.w < least.w);
        }
    }
    return Nearest(select(vec4f(0.0), least, least.w < 0.0), next_gap, has_footing);
}

// The twin of `travel` in imagination/src/sketch/in_lanes/travel.rs, which gives the reasons.
fn travel(radius: f32, is_actor: bool) {
    var body = Obstacle(state.position, radius, vec3f(0.0), 1u, axes_facing(state.facing));
    if is_actor {
        let shape = solids[job().first_solid];
        body = Obstacle(state.position, shape.rounding, shape.half, shape.is_round, body.axes);
    }
    let fall = select(0.0, job().gravity * job().step_seconds, is_actor);
    state.velocity.y -= EARLY_FALL * fall;
    var has_footing = false;
    var is_stuck = false;
    var support = vec3f(0.0);
    for (var part = 0u; part < job().substeps; part++) {
        let start = body.centre;
        body.centre += state.velocity * (job().step_seconds / f32(job().substeps));
        has_footing = false;
        support = vec3f(0.0);
        var is_settled = false;
        var depth = 0.0;
        for (var push = 0u; push < PUSHES && !is_settled; push++) {
            let nearest = nearest_obstacles(body);
            let normal = nearest.deepest.xyz;
            depth = -nearest.deepest.w;
            let entered = dot(start - body.centre, normal) + swing(body) * length(normal.xz);
            is_stuck |= body.rounding == 0.0 && normal.y > FOOTING_SLOPE && depth > entered + job().allowed_depth;
            has_footing |= nearest.has_footing;
            support = select(support, normal, normal.y > FOOTING_SLOPE);
            body.centre += depth * normal;
            state.velocity -= min(dot(state.velocity, normal), 0.0) * normal;
            is_settled = depth <= max(nearest.next_gap, SETTLED);
        }
        is_stuck |= !is_settled && depth > job().allowed_depth;
    }
    if is_actor && is_stuck {
        state.velocity = vec3f(0.0);
        state.facing = select(state.earlier_facing, state.facing, body.is_round != 0u);
        state.grounded |= u32(has_footing);
        return;
    }
    state.position = body.centre;
    state.velocity.y -= (1.0 - EARLY_FALL) * fall;
    state.velocity -= min(dot(state.velocity, support), 0.0) * support;
    state.grounded = u32(has_footing && state.velocity.y < FOOTING_RISE);
}

fn advance(mover: u32) {
    let me = things[job().first_thing + mover];
    state.earlier_position = state.position;
    state.earlier_facing = state.facing;
    if mover == 0u {
        drive(action_at(state.moment));
    } else if me.model == DRIFTS {
        state.position += state.velocity * job().step_seconds;
        return;
    } else {
        let spotted = spot(me, mover);
        if me.model == PURSUES {
            pursue(me, spotted);
        } else {
            steer(me, mover, spotted);
        }
    }
    travel(me.radius, mover == 0u);
}
