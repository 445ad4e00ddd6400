// Adding pixels to the tallies of the bodies that they show.
// All sums are of integers, so the order in which invocations arrive does not matter.

fn first_tally(view: u32) -> u32 {
    let table = views[view].first_word;
    return table + tally_offset(atomicLoad(&shared_tables[table]), 0u);
}

fn add_wide(low_word: u32, value: i32) {
    let before = atomicAdd(&shared_tables[low_word], bitcast<u32>(value));
    let carry = i32(before + bitcast<u32>(value) < before) + (value >> 31u);
    if carry != 0 {
        atomicAdd(&shared_tables[low_word + 1u], bitcast<u32>(carry));
    }
}

fn flush(tally: u32, first: vec2u, last: vec2u, count: u32, peak: f32, sum: vec3i) {
    atomicAdd(&shared_tables[tally], count);
    // Floats that are not negative are ordered as their bits are.
    atomicMax(&shared_tables[tally + TALLY_PEAK], bitcast<u32>(peak));
    // Tallies start at 0, so the first x and y are kept inverted.
    atomicMax(&shared_tables[tally + TALLY_FIRST], ~first.x);
    atomicMax(&shared_tables[tally + TALLY_FIRST + 1u], ~first.y);
    atomicMax(&shared_tables[tally + TALLY_LAST], last.x);
    atomicMax(&shared_tables[tally + TALLY_LAST + 1u], last.y);
    add_wide(tally + TALLY_SUM_X, sum.x);
    add_wide(tally + TALLY_SUM_Y, sum.y);
    add_wide(tally + TALLY_SUM_Z, sum.z);
}
