// One invocation per pixel: this look's colours become the frame before, for the next look of `ava`.

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    // A view that was cut short is done again on the CPU, which needs the old frame.
    let is_whole = (atomicLoad(&results[header(thread.z)]) & CUT_SHORT) == 0u;
    if is_whole && all(thread.xy < batch.size) {
        let pixel = thread.z * pixel_count() + thread.y * batch.size.x + thread.x;
        planes[batch.previous + pixel] = planes[batch.color + pixel];
    }
}
