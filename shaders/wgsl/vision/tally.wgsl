// One invocation per run of pixels: adds them to the tallies of the bodies that they show.
// A run goes down a column, so that neighbouring invocations read neighbouring words, and an upright body is flushed once.

// The response that a pixel can claim for its entity. One that cannot exceed `peak` need not be exact.
fn claim(view: u32, at: vec2u, pixel: u32, peak: f32) -> f32 {
    if batch.response == NONE {
        return 0.0;
    }
    if batch.ava != 0u {
        return number(batch.response + pixel);
    }
    let cell = cell_of(at);
    let response = number(batch.response + view * CELLS + cell.y * SIDE + cell.x);
    let moves = batch.shift != NONE && planes[batch.shift + pixel] != 0u;
    if moves || response <= peak || batch.network != NONE {
        return response;
    }
    // Where entities share a cell, a wall must not claim the response to the sign on it.
    return min(response, response_to(view, cell, planes[batch.color + pixel], 0u));
}

// The point that a pixel shows, in the eye's frame and the tallies' units.
fn point_at(at: vec2u, pixel: u32) -> vec3i {
    let beam = beam_through(vec2f(at) + 0.5);
    return vec3i(round((beam.origin + beam.direction * number(batch.depth + pixel)) * batch.units_per_metre));
}

@compute @workgroup_size(TILE * TILE)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(workgroup_id) group: vec3u) {
    let view = group.z;
    let x = thread.x % batch.size.x;
    let top = thread.x / batch.size.x * TALLY_RUN;
    let end = min(top + TALLY_RUN, batch.size.y);
    let tallies = first_tally(view);
    var count = 0u;
    var peak = 0.0;
    var sum = vec3i(0);
    for (var y = top; y < end; y++) {
        let pixel = view * pixel_count() + y * batch.size.x + x;
        let slot = planes[batch.slot + pixel];
        if slot == NONE {
            continue;
        }
        let at = vec2u(x, y);
        count++;
        peak = max(peak, claim(view, at, pixel, peak));
        sum += point_at(at, pixel);
        if y + 1u == end || planes[batch.slot + pixel + batch.size.x] != slot {
            flush(tallies + slot * TALLY_WORDS, vec2u(x, y + 1u - count), at, count, peak, sum);
            count = 0u;
            peak = 0.0;
            sum = vec3i(0);
        }
    }
}
