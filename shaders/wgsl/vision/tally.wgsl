// One invocation per run of pixels: adds them to the tallies of the bodies that they show.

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
    if moves || response <= peak {
        return response;
    }
    // Where entities share a cell, a wall must not claim the response to the sign on it.
    return min(response, response_to(view, cell, planes[batch.color + pixel], 0u));
}

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(workgroup_id) group: vec3u) {
    let view = group.z;
    if thread.y >= batch.size.y {
        return;
    }
    let tallies = first_tally(view);
    let row = view * pixel_count() + thread.y * batch.size.x;
    let end = min((thread.x + 1u) * TALLY_RUN, batch.size.x);
    var count = 0u;
    var peak = 0.0;
    var sum = vec3i(0);
    for (var x = thread.x * TALLY_RUN; x < end; x++) {
        let slot = planes[batch.slot + row + x];
        if slot == NONE {
            continue;
        }
        let at = vec2u(x, thread.y);
        count++;
        peak = max(peak, claim(view, at, row + x, peak));
        sum += point_at(at, row + x);
        if x + 1u == end || planes[batch.slot + row + x + 1u] != slot {
            flush(tallies + slot * TALLY_WORDS, vec2u(x + 1u - count, thread.y), at, count, peak, sum);
            count = 0u;
            peak = 0.0;
            sum = vec3i(0);
        }
    }
}
