// One invocation per thing and scene: works out from its new pose how fast it goes and turns, and moves its gait on.

struct Pose {
    centre: array<f32, 3>,
    rotation: array<f32, 4>,
}

@group(0) @binding(0) var<uniform> tick: Tick;
@group(0) @binding(1) var<storage> groups: array<Group>;
@group(0) @binding(2) var<storage> things: array<Thing>;
@group(0) @binding(3) var<storage> colors: array<u32>;
@group(0) @binding(4) var<storage> earlier: array<State>;
@group(0) @binding(5) var<storage, read_write> later: array<State>;
// Shaped (trail_length, things), and from the world's origin.
@group(0) @binding(6) var<storage, read_write> trails: array<vec4f>;
@group(0) @binding(7) var<storage> poses: array<Pose>;

// What goes faster than this, in metres a second, was put there.
const MAX_SPEED = 100.0;
// Limbs and roll follow a change over about this many seconds.
const EASING = 0.2;
const GRAVITY = 9.81;

// A bird rolls until its lift pulls it round the turn.
fn bank_of(before: vec4f, now: vec4f, speed: f32) -> f32 {
    let turn = cross(rotate(before, vec3f(0.0, 0.0, -1.0)), rotate(now, vec3f(0.0, 0.0, -1.0))).y;
    return clamp(atan(speed * turn / tick.seconds / GRAVITY), -1.0, 1.0);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let row = thread.x;
    if row >= tick.things {
        return;
    }
    let pose = poses[row];
    let group = groups[things[row].group];
    let before = earlier[row];
    let chance = chances(row);
    let position = vec3f(pose.centre[0], pose.centre[1], pose.centre[2]);
    let rotation = vec4f(pose.rotation[0], pose.rotation[1], pose.rotation[2], pose.rotation[3]);
    let flies = (group.flags & FLIES) != 0u;
    var state = State(position, chance.x, rotation, f32(flies), 0.0, colors[row] & SHOWN, 1u);

    let way = position - before.position;
    if before.is_shown != 0u && length(way) <= MAX_SPEED * tick.seconds {
        state.is_new = 0u;
        let easing = 1.0 - exp(-tick.seconds / EASING);
        let speed = length(way.xz) / tick.seconds;
        if flies {
            state.bank = mix(before.bank, bank_of(before.rotation, rotation, speed), easing);
            // It glides as it sinks.
            state.effort = mix(before.effort, clamp(1.0 + 3.0 * way.y / max(length(way), 1e-6), 0.2, 1.0), easing);
            state.phase = fract(before.phase) + tick.seconds / (group.stride * (0.85 + 0.3 * chance.y));
        } else if group.stride > 0.0 {
            // A faster walker takes both longer and quicker steps.
            let effort = min(sqrt(speed / group.usual_speed), 1.5) * smoothstep(0.03, 0.15, speed / group.usual_speed);
            state.effort = mix(before.effort, effort, easing);
            state.phase = fract(before.phase) + length(way.xz) / (group.stride * things[row].size.y * max(effort, 0.3));
        }
    }
    later[row] = state;

    if (group.flags & IS_AGENT) == 0u {
        return;
    }
    if state.is_new != 0u {
        for (var point = 0u; point < tick.trail_length; point++) {
            trails[point * tick.things + row] = vec4f(position, 0.0);
        }
    } else if tick.trail_head < tick.trail_length {
        // No frame shows a thing before its earlier state, so a trail never runs ahead of it.
        trails[tick.trail_head * tick.things + row] = vec4f(before.position, 0.0);
    }
}
