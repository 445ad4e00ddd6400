// One workgroup per view: the `contrast` model, fused. docs/saliency.md describes it.
//
// Each invocation keeps a block of 4×4 cells in registers, as a matrix whose vectors are its rows.
// Only summaries of blocks pass through workgroup memory.

const ZERO = mat4x4f();
const ONES = vec4f(1.0);

// Room for three vectors from each block.
var<workgroup> board: array<vec4f, 3u * BLOCKS>;
var<private> thread: u32;
var<private> block: vec2u;

// Shows one value per block to the whole workgroup.
fn post(value: vec4f) {
    workgroupBarrier();
    board[thread] = value;
    workgroupBarrier();
}

// What a neighbouring block posted. The border repeats outwards.
fn posted(offset: vec2i) -> vec4f {
    let at = vec2u(clamp(vec2i(block) + offset, vec2i(0), vec2i(LAST_BLOCK)));
    return board[at.y * BLOCKS_ACROSS + at.x];
}

fn mean_over_view(value: vec4f) -> vec4f {
    post(value);
    if thread < BLOCKS_ACROSS {
        var row = vec4f(0.0);
        for (var x = 0u; x < BLOCKS_ACROSS; x++) {
            row += board[x * BLOCKS_ACROSS + thread];
        }
        board[BLOCKS + thread] = row;
    }
    workgroupBarrier();
    var total = vec4f(0.0);
    for (var y = 0u; y < BLOCKS_ACROSS; y++) {
        total += board[BLOCKS + y];
    }
    return total / f32(BLOCKS);
}

fn mean_product(a: mat4x4f, b: mat4x4f) -> f32 {
    return (dot(a[0], b[0]) + dot(a[1], b[1]) + dot(a[2], b[2]) + dot(a[3], b[3])) / f32(BLOCK_CELLS);
}

fn filled(value: f32) -> mat4x4f {
    return mat4x4f(vec4f(value), vec4f(value), vec4f(value), vec4f(value));
}

fn greater(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4f(max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3]));
}

fn cell_index(view: u32, offset: vec2i) -> u32 {
    let at = vec2u(clamp(vec2i(BLOCK_SIDE * block) + offset, vec2i(0), vec2i(LAST_CELL)));
    return view * CELLS + at.y * SIDE + at.x;
}

// The weights of a block, `offset` blocks away, in the surround of each of four cells in a line.
fn surround_weights(offset: i32) -> vec4f {
    let distance = abs(f32(offset) - vec4f(-0.375, -0.125, 0.125, 0.375));
    return max(2.0 - distance, vec4f(0.0)) / 4.0;
}

fn surround_of(values: mat4x4f) -> mat4x4f {
    post(vec4f(mean_product(values, filled(1.0))));
    var surround = ZERO;
    for (var y = -2; y <= 2; y++) {
        var row = vec4f(0.0);
        for (var x = -2; x <= 2; x++) {
            row += surround_weights(x) * posted(vec2i(x, y)).x;
        }
        let weights = surround_weights(y);
        surround += mat4x4f(row * weights.x, row * weights.y, row * weights.z, row * weights.w);
    }
    return surround;
}

// Carries a level along four lines of a block: it can never exceed a cell's value, and picks up what is known there.
fn carry(level: vec4f, values: mat4x4f, known: mat4x4f) -> mat4x4f {
    let a = max(known[0], min(level, values[0]));
    let b = max(known[1], min(a, values[1]));
    let c = max(known[2], min(b, values[2]));
    return mat4x4f(a, b, c, max(known[3], min(c, values[3])));
}

fn reversed(m: mat4x4f) -> mat4x4f {
    return mat4x4f(m[3], m[2], m[1], m[0]);
}

// The highest level at which each cell reaches the border along one axis, or a cell whose level is `known`.
// A block turns an incoming level into max(what it yields alone, min(incoming, its lowest value)), so three vectors
// sum it up, and every block finds what comes in from each side without waiting for its neighbours.
fn sweep(values: mat4x4f, known: mat4x4f, surround: mat4x4f, along: u32, stride: u32) -> mat4x4f {
    var before = select(vec4f(-HUGE), surround[0], along == 0u);
    var after = select(vec4f(-HUGE), surround[3], along == BLOCKS_ACROSS - 1u);
    workgroupBarrier();
    board[thread] = min(min(values[0], values[1]), min(values[2], values[3]));
    board[BLOCKS + thread] = carry(before, values, known)[3];
    board[2u * BLOCKS + thread] = carry(after, reversed(values), reversed(known))[3];
    workgroupBarrier();
    let first = thread - along * stride;
    for (var step = 0u; step < BLOCKS_ACROSS - 1u; step++) {
        let is_before = step < along;
        let other = first + select(BLOCKS_ACROSS - 1u - (step - along), step, is_before) * stride;
        let alone = board[other + select(2u * BLOCKS, BLOCKS, is_before)];
        let level = max(alone, min(select(after, before, is_before), board[other]));
        before = select(before, level, is_before);
        after = select(level, after, is_before);
    }
    return greater(carry(before, values, known), reversed(carry(after, reversed(values), reversed(known))));
}

// The level above which a cell stands out: its easiest way to the border, drawn a little towards its surround.
fn level_of(values: mat4x4f, surround: mat4x4f) -> mat4x4f {
    let by_column = sweep(values, filled(-HUGE), surround, block.y, BLOCKS_ACROSS);
    let level = transpose(sweep(transpose(values), transpose(by_column), transpose(surround), block.x, 1u));
    return level - SURROUND_SHARE * greater(level - surround, ZERO);
}

// The gains of two maps in this block: low where the ring around it, or the whole view, is full of the same.
fn gains_of(energies: vec2f, spread: f32) -> vec2f {
    post(vec4f(energies, 0.0, 0.0));
    var sums = vec4f(0.0);
    for (var x = -3; x <= 3; x++) {
        sums += posted(vec2i(x, 0)).xyxy * select(vec4f(1.0, 1.0, 0.0, 0.0), ONES, abs(x) <= 1);
    }
    post(sums);
    var ring = vec2f(0.0);
    for (var y = -3; y <= 3; y++) {
        let row = posted(vec2i(0, y));
        ring += row.xy - select(vec2f(0.0), row.zw, abs(y) <= 1);
    }
    let squared = 1.0 / (1.0 + CLUTTER / RING_BLOCKS * max(ring, vec2f(0.0)));
    let energy = mean_over_view(vec4f(energies * squared, 0.0, 0.0)).xy;
    return sqrt(squared / (energy + ENERGY_FLOOR * ENERGY_FLOOR)) + VIVIDNESS * spread;
}

fn brightness_at(view: u32, offset: vec2i) -> f32 {
    return brightness(planes[batch.cell_color + cell_index(view, offset)]);
}

// The change of brightness: since a film's last frame, or what a still eye would have seen.
fn change_at(view: u32, at: vec2i) -> f32 {
    let here = brightness_at(view, at);
    if batch.previous != NONE {
        return abs(here - brightness(planes[batch.previous + cell_index(view, at)]));
    }
    let shift = planes[batch.cell_shift + cell_index(view, at)];
    if shift == 0u {
        return 0.0;
    }
    let back = vec2f(brightness_at(view, at - vec2i(1, 0)), brightness_at(view, at - vec2i(0, 1)));
    let ahead = vec2f(brightness_at(view, at + vec2i(1, 0)), brightness_at(view, at + vec2i(0, 1)));
    return dot(unpack4x8unorm(shift).xy, max(abs(back - here), abs(ahead - here)));
}

fn keep(view: u32, offset: u32, value: u32) {
    if batch.context != NONE {
        planes[batch.context + view * CONTEXT_WORDS + offset] = value;
    }
}

// Rows that turn (r, g, b, 1) into brightness, red-green and yellow-blue, each rid of the ones before and divided by
// its spread; and those spreads.
fn whitening(colors: ptr<function, array<u32, BLOCK_CELLS>>) -> mat4x4f {
    var sum = vec3f(0.0);
    var squares = vec3f(0.0);
    var products = vec3f(0.0);
    for (var i = 0u; i < BLOCK_CELLS; i++) {
        let c = rgb_of((*colors)[i]);
        sum += c;
        squares += c * c;
        products += c * c.gbr;
    }
    let mean = mean_over_view(vec4f(sum / f32(BLOCK_CELLS), 0.0)).xyz;
    let variances = mean_over_view(vec4f(squares / f32(BLOCK_CELLS), 0.0)).xyz - mean * mean;
    let covariances = mean_over_view(vec4f(products / f32(BLOCK_CELLS), 0.0)).xyz - mean * mean.gbr;
    let covariance = mat3x3f(
        variances.x, covariances.x, covariances.z,
        covariances.x, variances.y, covariances.y,
        covariances.z, covariances.y, variances.z,
    );
    var rows = mat4x4f(vec4f(1.0, 1.0, 1.0, 0.0) / 3.0, vec4f(1.0, -1.0, 0.0, 0.0), vec4f(0.5, 0.5, -1.0, 0.0), ONES);
    for (var channel = 0u; channel < CHANNELS; channel++) {
        var row = rows[channel].xyz;
        for (var earlier = 0u; earlier < channel; earlier++) {
            row -= dot(row, covariance * rows[earlier].xyz) * rows[earlier].xyz;
        }
        let spread = sqrt(dot(row, covariance * row) + COLOR_FLOOR * COLOR_FLOOR);
        rows[channel] = vec4f(row, -dot(row, mean)) / spread;
        rows[3][channel] = spread;
    }
    return rows;
}

// The column and row, within a block, of its cell with this index.
fn offset_of(index: u32) -> vec2i {
    return vec2i(vec2u(index % BLOCK_SIDE, index / BLOCK_SIDE));
}

// Where a pixel is a cell, responses go from registers straight into the tallies: once for each body in the block.
fn tally_block(view: u32, response: mat4x4f) {
    var waiting = 0u;
    for (var i = 0u; i < BLOCK_CELLS; i++) {
        waiting |= u32(planes[batch.slot + cell_index(view, offset_of(i))] != NONE) << i;
    }
    while waiting != 0u {
        let slot = planes[batch.slot + cell_index(view, offset_of(firstTrailingBit(waiting)))];
        var first = vec2u(SIDE);
        var last = vec2u(0u);
        var count = 0u;
        var peak = 0.0;
        var sum = vec3i(0);
        for (var rest = waiting; rest != 0u; rest &= rest - 1u) {
            let i = firstTrailingBit(rest);
            let pixel = cell_index(view, offset_of(i));
            if planes[batch.slot + pixel] == slot {
                let at = BLOCK_SIDE * block + vec2u(offset_of(i));
                waiting ^= 1u << i;
                first = min(first, at);
                last = max(last, at);
                count++;
                // Picking by products keeps the matrix in registers, where an index would spill it.
                let row = response * vec4f(vec4u(i / BLOCK_SIDE) == vec4u(0u, 1u, 2u, 3u));
                peak = max(peak, dot(row, vec4f(vec4u(i % BLOCK_SIDE) == vec4u(0u, 1u, 2u, 3u))));
                sum += point_at(at, pixel);
            }
        }
        flush(first_tally(view) + slot * TALLY_WORDS, first, last, count, peak, sum);
    }
}

@compute @workgroup_size(BLOCKS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    let view = group.x;
    thread = index;
    block = vec2u(index % BLOCKS_ACROSS, index / BLOCKS_ACROSS);
    var colors: array<u32, BLOCK_CELLS>;
    for (var i = 0u; i < BLOCK_CELLS; i++) {
        colors[i] = planes[batch.cell_color + cell_index(view, offset_of(i))];
    }
    var rows = whitening(&colors);
    if thread < CONTEXT_GAINS {
        keep(view, thread, bitcast<u32>(rows[thread / 4u][thread % 4u]));
    }

    var response = ZERO;
    var values = ZERO;
    for (var channel = 0u; channel < CHANNELS; channel++) {
        for (var i = 0u; i < BLOCK_CELLS; i++) {
            values[i / BLOCK_SIDE][i % BLOCK_SIDE] = dot(rows[channel], vec4f(rgb_of(colors[i]), 1.0));
        }
        let surround = surround_of(values);
        var high = level_of(values, surround);
        var low = level_of(-1.0 * values, -1.0 * surround);
        let above = values - high;
        let below = -1.0 * values - low;
        let weights = vec2f(views[view].weights[2u * channel], views[view].weights[2u * channel + 1u]);
        let gains = weights * gains_of(vec2f(mean_product(above, above), mean_product(below, below)), rows[3][channel]);
        response += gains.x * above + gains.y * below;
        if batch.context != NONE {
            keep(view, gain_offset(2u * channel, thread), bitcast<u32>(gains.x));
            keep(view, gain_offset(2u * channel + 1u, thread), bitcast<u32>(gains.y));
            for (var i = 0u; i < BLOCK_CELLS; i++) {
                let y = i / BLOCK_SIDE;
                let x = i % BLOCK_SIDE;
                let levels = pack2x16float(vec2f(high[y][x], low[y][x]));
                keep(view, CONTEXT_LEVELS + channel * CELLS + cell_index(0u, offset_of(i)), levels);
            }
        }
    }

    values = ZERO;
    if batch.previous != NONE || batch.cell_shift != NONE {
        for (var i = 0u; i < BLOCK_CELLS; i++) {
            values[i / BLOCK_SIDE][i % BLOCK_SIDE] = change_at(view, offset_of(i)) / MOTION_FLOOR;
        }
    }
    let gain = views[view].weights[MOTION_MAP] * gains_of(vec2f(mean_product(values, values)), MOTION_FLOOR).x;
    keep(view, gain_offset(MOTION_MAP, thread), bitcast<u32>(gain));
    response += gain * values;

    if batch.response != NONE {
        for (var i = 0u; i < BLOCK_CELLS; i++) {
            let value = max(response[i / BLOCK_SIDE][i % BLOCK_SIDE], 0.0);
            planes[batch.response + cell_index(view, offset_of(i))] = bitcast<u32>(value);
        }
    }
    if batch.slot != NONE && batch.cell_color == batch.color {
        tally_block(view, response);
    }
    if thread == 0u {
        mark(view, SURVEYED);
    }
}
