// One layer of the `learned` model; see src/network.rs. An invocation has sixteen outputs at one place.
// A workgroup's invocations share their weights.

@group(0) @binding(14) var<storage> weights: array<mat4x4f>;
@group(0) @binding(10) var<storage, read_write> tensors: array<vec4f>;

fn rectified(values: vec4f) -> vec4f {
    if IS_LAST_LAYER {
        return exp(clamp(values, vec4f(LOG_RESPONSE.x), vec4f(LOG_RESPONSE.y)));
    }
    return max(values, vec4f(0.0));
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = 64u * group.x + thread;
    let at = vec2u(place % RESULT_SIDE, place / RESULT_SIDE);
    let view = batch.network + group.z * NETWORK_WORDS;
    let biases = FIRST_VECTOR + group.y * GROUP_VECTORS;
    var sums = weights[biases];
    for (var tap = 0u; tap < 9u; tap++) {
        // Below 0 this wraps round, and is out of range too.
        let read = at * (SOURCE_SIDE / RESULT_SIDE) + vec2u(tap % 3u, tap / 3u) * DILATION - DILATION;
        let is_within = all(read < vec2u(SOURCE_SIDE));
        let first = (view + SOURCE + select(0u, read.y * SOURCE_SIDE + read.x, is_within) * INPUTS) / 4u;
        for (var quad = 0u; quad < INPUTS / 4u; quad++) {
            let inputs = select(vec4f(0.0), tensors[first + quad], is_within);
            let row = biases + 1u + tap * INPUTS + 4u * quad;
            sums += inputs.x * weights[row];
            sums += inputs.y * weights[row + 1u];
            sums += inputs.z * weights[row + 2u];
            sums += inputs.w * weights[row + 3u];
        }
    }
    if COARSER != 0u {
        let first = (view + COARSER + (at.y / 2u * (RESULT_SIDE / 2u) + at.x / 2u) * OUTPUTS) / 4u + 4u * group.y;
        sums += mat4x4f(tensors[first], tensors[first + 1u], tensors[first + 2u], tensors[first + 3u]);
    }
    // The last layer's outputs are the rows of a block of cells.
    var first = (view + RESULT + place * OUTPUTS) / 4u + 4u * group.y;
    var stride = 1u;
    if IS_LAST_LAYER {
        first = (batch.response + group.z * CELLS + 4u * (at.y * SIDE + at.x)) / 4u;
        stride = SIDE / 4u;
    }
    tensors[first] = rectified(sums[0]);
    tensors[first + stride] = rectified(sums[1]);
    tensors[first + 2u * stride] = rectified(sums[2]);
    tensors[first + 3u * stride] = rectified(sums[3]);
}
