// One invocation per run of eight pixels: adds them to the tallies of the bodies that they show.
// All sums are of integers, so the order in which invocations arrive does not matter.

const RUN = 8u;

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
    if batch.cell_color == batch.color || moves || response <= peak {
        return response;
    }
    // Where entities share a cell, a wall must not claim the response to the sign on it.
    return min(response, response_to(view, cell, planes[batch.color + pixel], 0u));
}

fn add_wide(low_word: u32, value: i32) {
    let before = atomicAdd(&shared_tables[low_word], bitcast<u32>(value));
    let carry = i32(before + bitcast<u32>(value) < before) + (value >> 31u);
    if carry != 0 {
        atomicAdd(&shared_tables[low_word + 1u], bitcast<u32>(carry));
    }
}

fn flush(tally: u32, first: vec2u, count: u32, peak: f32, sum: vec3i) {
    atomicAdd(&shared_tables[tally], count);
    // Floats that are not negative are ordered as their bits are.
    atomicMax(&shared_tables[tally + 1u], bitcast<u32>(peak));
    // Tallies start at 0, so the least x and y are kept inverted.
    atomicMax(&shared_tables[tally + 2u], ~first.x);
    atomicMax(&shared_tables[tally + 3u], ~first.y);
    atomicMax(&shared_tables[tally + 4u], first.x + count - 1u);
    atomicMax(&shared_tables[tally + 5u], first.y);
    add_wide(tally + 6u, sum.x);
    add_wide(tally + 8u, sum.y);
    add_wide(tally + 10u, sum.z);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(workgroup_id) group: vec3u) {
    let view = group.z;
    if thread.y >= batch.size.y {
        return;
    }
    let table = views[view].first_word;
    let tallies = table + tally_offset(atomicLoad(&shared_tables[table]), 0u);
    let row = view * pixel_count() + thread.y * batch.size.x;
    let end = min((thread.x + 1u) * RUN, batch.size.x);
    var count = 0u;
    var peak = 0.0;
    var sum = vec3i(0);
    for (var x = thread.x * RUN; x < end; x++) {
        let slot = planes[batch.slot + row + x];
        if slot == NONE {
            continue;
        }
        let at = vec2u(x, thread.y);
        count++;
        peak = max(peak, claim(view, at, row + x, peak));
        sum += vec3i(round(ray_through(vec2f(at) + 0.5) * number(batch.depth + row + x) * batch.units_per_metre));
        if x + 1u == end || planes[batch.slot + row + x + 1u] != slot {
            flush(tallies + slot * TALLY_WORDS, vec2u(x + 1u - count, thread.y), count, peak, sum);
            count = 0u;
            peak = 0.0;
            sum = vec3i(0);
        }
    }
}
