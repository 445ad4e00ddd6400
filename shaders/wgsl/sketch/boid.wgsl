// The boid model, for playouts and for the flocks of the real world.

// motion/src/boid.rs explains the model.
struct Mover {
    position: vec3f,
    radius: f32,
    velocity: vec3f,
    groups: u32,
    home: vec3f,
    home_radius: f32,
    // The actor's is DRIFTS.
    model: u32,
    speed: f32,
    flee_speed: f32,
    agility: f32,
    over_neighbour_squared: f32,
    over_separation_squared: f32,
    cohesion: f32,
    alignment: f32,
    separation: f32,
    view_distance: f32,
    circling: f32,
    // The groups that it flees from or chases; or, if it FOLLOWS, the number of its track.
    heeds: u32,
    // The X and Z of where it faces.
    facing: vec2f,
    // Above 0 if it moves in three dimensions.
    height_range: f32,
    // Its number among the obstacles, or NOBODY.
    obstacle: u32,
}

fn limited(vector: vec3f, limit: f32) -> vec3f {
    return vector * min(limit / max(length(vector), 1e-9), 1.0);
}

fn level_direction(vector: vec3f) -> vec3f {
    return vec3f(vector.x, 0.0, vector.z) / max(length(vector.xz), 1e-6);
}

// At unit length, and level unless the mover leaves its height.
fn direction_for(me: Mover, vector: vec3f) -> vec3f {
    let free = vec3f(vector.x, select(0.0, vector.y, me.height_range > 0.0), vector.z);
    return free / max(length(free), 1e-6);
}

// Sums over a boid's neighbours.
struct Company {
    pull: vec3f,
    push: vec3f,
    weight: f32,
}

// `offset` and `closing` are the neighbour's position and velocity relative to the boid. It `counts` 1 or 0.
fn join(company: ptr<function, Company>, me: Mover, offset: vec3f, closing: vec3f, counts: f32) {
    let nearness = counts * max(1.0 - dot(offset, offset) * me.over_neighbour_squared, 0.0);
    (*company).pull += nearness * (me.cohesion * offset + me.alignment * closing);
    (*company).push -= counts * max(1.0 - dot(offset, offset) * me.over_separation_squared, 0.0) * offset;
    (*company).weight += nearness;
}

// A boid's next velocity. `threat` has 1 in w if it sees one.
fn fly(me: Mover, position: vec3f, velocity: vec3f, company: Company, threat: vec4f, seconds: f32) -> vec3f {
    let home = me.home - position;
    let homewards = level_direction(home);
    let beyond = length(home.xz) - me.home_radius;
    let onto_circle = me.circling * (beyond - CIRCLING_DAMPING * dot(velocity, homewards));
    var force = company.pull / (1.0 + company.weight) + me.separation * company.push;
    force += homewards * (max(beyond, 0.0) + onto_circle);
    if abs(home.y) >= me.height_range {
        force.y += HEIGHT_SPRING * (home.y - sign(home.y) * me.height_range - velocity.y);
    }
    var speed = me.speed;
    if threat.w != 0.0 {
        let away = direction_for(me, position - threat.xyz);
        let aside = vec3f(-away.z, 0.0, away.x);
        let swerve = saturate(-dot(velocity, away)) * select(1.0, -1.0, dot(velocity, aside) < 0.0);
        force += 2.0 * me.agility * (away + swerve * aside);
        speed = me.flee_speed;
    }
    let next = velocity + limited(force, me.agility) * seconds;
    return next * (1.0 + min(SPEED_RECOVERY * seconds, 1.0) * (speed / max(length(next), 1e-6) - 1.0));
}
