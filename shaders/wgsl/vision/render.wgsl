// One invocation per pixel: looks through its centre, and writes the planes that are wanted.

fn put(plane: u32, index: u32, value: u32) {
    if plane != NONE {
        planes[plane + index] = value;
    }
}

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(workgroup_id) group: vec3u) {
    let view = group.z;
    if any(thread.xy >= batch.size) {
        return;
    }
    let seen = look(view, thread.xy, vec2f(thread.xy) + 0.5, batch.samples, 0u);
    var id = 0u;
    var slot = NONE;
    if seen.candidate != NONE {
        id = candidates[seen.candidate].id;
        slot = candidates[seen.candidate].slot;
    }
    let pixel = view * pixel_count() + thread.y * batch.size.x + thread.x;
    put(batch.color, pixel, seen.color);
    put(batch.depth, pixel, bitcast<u32>(seen.depth));
    put(batch.id, pixel, id);
    put(batch.slot, pixel, slot);
    put(batch.normal, 3u * pixel, bitcast<u32>(seen.normal.x));
    put(batch.normal, 3u * pixel + 1u, bitcast<u32>(seen.normal.y));
    put(batch.normal, 3u * pixel + 2u, bitcast<u32>(seen.normal.z));
    if WITH_MOTION {
        put(batch.shift, pixel, seen.shift);
        put(batch.flow, 2u * pixel, bitcast<u32>(seen.flow.x));
        put(batch.flow, 2u * pixel + 1u, bitcast<u32>(seen.flow.y));
    }
    if batch.counts_tests != 0u {
        atomicAdd(&results[header(view) + HEADER_SHAPE_TESTS], shape_tests);
    }
    mark_if_cut_short(view);
}
