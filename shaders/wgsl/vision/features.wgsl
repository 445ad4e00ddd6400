// One invocation per cell: lays its colour and `contrast`'s map out as the input of the `learned` model.

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let cell = thread.z * CELLS + thread.y * SIDE + thread.x;
    let values = 4.0 * vec4f(rgb_of(planes[batch.cell_color + cell]), number(batch.map + cell)) - 2.0;
    let place = thread.y / 2u * (SIDE / 2u) + thread.x / 2u;
    let first = batch.network + thread.z * NETWORK_WORDS + 16u * place + 2u * (thread.y % 2u) + thread.x % 2u;
    for (var channel = 0u; channel < 4u; channel++) {
        planes[first + 4u * channel] = bitcast<u32>(values[channel]);
    }
}
