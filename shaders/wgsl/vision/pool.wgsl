// One invocation per cell: averages a view of any size onto the grid that `contrast` works on.
// Lengths are in 1/SIDE of a pixel, so the weights are whole numbers and both backends get the same bytes.

fn overlap(pixel: u32, cell: u32, size: u32) -> u32 {
    return min((pixel + 1u) * SIDE, (cell + 1u) * size) - max(pixel * SIDE, cell * size);
}

fn average(image: u32, cell: vec2u) -> u32 {
    let first = cell * batch.size / SIDE;
    let end = ((cell + 1u) * batch.size + SIDE - 1u) / SIDE;
    var sum = vec3u(pixel_count() / 2u);
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            let bytes = (vec3u(planes[image + y * batch.size.x + x]) >> vec3u(0u, 8u, 16u)) & vec3u(0xffu);
            sum += bytes * overlap(x, cell.x, batch.size.x) * overlap(y, cell.y, batch.size.y);
        }
    }
    let mean = sum / pixel_count();
    return mean.x | (mean.y << 8u) | (mean.z << 16u);
}

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let view = thread.z;
    let cell = view * CELLS + thread.y * SIDE + thread.x;
    planes[batch.cell_color + cell] = average(batch.color + view * pixel_count(), thread.xy);
    if batch.shift != NONE {
        planes[batch.cell_shift + cell] = average(batch.shift + view * pixel_count(), thread.xy);
    }
    mark_if_cut_short(view);
}
