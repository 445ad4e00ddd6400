// One invocation per pixel: the `ava` model, which needs no context.

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if all(thread.xy < batch.size) {
        let pixel = thread.z * pixel_count() + thread.y * batch.size.x + thread.x;
        let color = planes[batch.color + pixel];
        var previous = color;
        // A top byte that is set marks a view that has no frame before.
        if batch.previous != NONE && planes[batch.previous + pixel] >> 24u == 0u {
            previous = planes[batch.previous + pixel];
        }
        planes[batch.response + pixel] = bitcast<u32>(ava(color, previous));
    }
}
