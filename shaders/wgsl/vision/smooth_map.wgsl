// One workgroup per view: turns the response of `contrast` into a map of where gaze goes.
// Peaks are widened, blurred with a tent, and squashed into 0..1.

const THREADS = 256u;
const EACH = CELLS / THREADS;
const PEAK_SIDE = 2 * PEAK_RADIUS + 1;

var<workgroup> image: array<f32, CELLS>;

fn neighbour(cell: u32, offset: vec2i) -> u32 {
    let at = vec2u(clamp(vec2i(vec2u(cell % SIDE, cell / SIDE)) + offset, vec2i(0), vec2i(LAST_CELL)));
    return at.y * SIDE + at.x;
}

fn blurred(cell: u32, axis: vec2i) -> f32 {
    var sum = 0.0;
    for (var step = 1 - TENT_RADIUS; step < TENT_RADIUS; step++) {
        sum += f32(TENT_RADIUS - abs(step)) * image[neighbour(cell, step * axis)];
    }
    // The weights add up to this.
    return sum / f32(TENT_RADIUS * TENT_RADIUS);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = group.x * CELLS;
    for (var cell = thread; cell < CELLS; cell += THREADS) {
        var peak = 0.0;
        for (var i = 0; i < PEAK_SIDE * PEAK_SIDE; i++) {
            let offset = vec2i(i % PEAK_SIDE, i / PEAK_SIDE) - PEAK_RADIUS;
            peak = max(peak, number(batch.response + first + neighbour(cell, offset)));
        }
        image[cell] = peak;
    }
    workgroupBarrier();
    var across: array<f32, EACH>;
    for (var i = 0u; i < EACH; i++) {
        across[i] = blurred(thread + i * THREADS, vec2i(1, 0));
    }
    workgroupBarrier();
    for (var i = 0u; i < EACH; i++) {
        image[thread + i * THREADS] = across[i];
    }
    workgroupBarrier();
    for (var cell = thread; cell < CELLS; cell += THREADS) {
        planes[batch.map + first + cell] = bitcast<u32>(squash(blurred(cell, vec2i(0, 1)), MAP_MIDPOINT));
    }
    mark_if_cut_short(group.x);
}
