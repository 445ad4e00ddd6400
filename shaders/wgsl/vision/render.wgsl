// One invocation per pixel: traces its ray, shades it once, and writes the planes that are wanted.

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
    let ray = ray_through(vec2f(thread.xy) + 0.5);
    let traced = trace(view, thread.xy, ray, 0u);
    let shaded = shade(view, ray, traced);
    var id = 0u;
    var slot = NONE;
    var depth = 0.0;
    if traced.candidate != NONE {
        id = candidates[traced.candidate].id;
        slot = candidates[traced.candidate].slot;
        depth = traced.hit.depth;
    }
    let pixel = view * pixel_count() + thread.y * batch.size.x + thread.x;
    put(batch.color, pixel, shaded.color);
    put(batch.depth, pixel, bitcast<u32>(depth));
    put(batch.id, pixel, id);
    put(batch.slot, pixel, slot);
    put(batch.normal, 3u * pixel, bitcast<u32>(shaded.normal.x));
    put(batch.normal, 3u * pixel + 1u, bitcast<u32>(shaded.normal.y));
    put(batch.normal, 3u * pixel + 2u, bitcast<u32>(shaded.normal.z));
    if WITH_MOTION {
        put(batch.shift, pixel, shift_of(shaded.flow));
        put(batch.flow, 2u * pixel, bitcast<u32>(shaded.flow.x));
        put(batch.flow, 2u * pixel + 1u, bitcast<u32>(shaded.flow.y));
    }
    if batch.counts_tests != 0u {
        atomicAdd(&results[header(view) + HEADER_SHAPE_TESTS], shape_tests);
    }
    mark_if_cut_short(view);
}
