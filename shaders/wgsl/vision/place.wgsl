// One invocation per entity: gives its record the pose and the twist that the host has sent.

fn vector(numbers: array<f32, 3>) -> vec3f {
    return vec3f(numbers[0], numbers[1], numbers[2]);
}

@compute @workgroup_size(PLACE_GROUP)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let row = thread.y * groups.x * PLACE_GROUP + thread.x;
    // Rows beyond the world's own are in no slot, so it does no harm to place them.
    if row >= min(arrayLength(&records_to_place), min(arrayLength(&poses), arrayLength(&twists))) {
        return;
    }
    let rotation = poses[row].rotation;
    let velocity = vector(twists[row].velocity);
    let spin = vector(twists[row].spin);
    records_to_place[row].centre = vector(poses[row].centre);
    records_to_place[row].rotation = vec4f(rotation[0], rotation[1], rotation[2], rotation[3]);
    records_to_place[row].velocity = velocity;
    records_to_place[row].spin = spin;
    records_to_place[row].moves = u32(any(velocity != vec3f(0.0)) || any(spin != vec3f(0.0)));
}
