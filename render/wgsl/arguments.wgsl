// One invocation per draw: writes its arguments, from the length of its list.

@group(0) @binding(0) var<storage> draws: array<Draw>;
@group(0) @binding(1) var<storage> counts: array<u32>;
@group(0) @binding(2) var<storage, read_write> arguments: array<array<u32, 5>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= min(arrayLength(&draws), arrayLength(&arguments)) {
        return;
    }
    let draw = draws[thread.x];
    let count = counts[draw.list];
    if draw.is_pulled != 0u {
        // One long instance, since cards are slow on a million tiny ones.
        arguments[thread.x] = array(draw.elements * count, 1u, 0u, 0u, 0u);
    } else {
        arguments[thread.x] = array(draw.elements, count, draw.first_index, 0u, 0u);
    }
}
