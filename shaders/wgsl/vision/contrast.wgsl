// One workgroup per view: the `contrast` model, fused. docs/saliency.md describes it.
//
// Each invocation has a block of cells. Only summaries of blocks pass through workgroup memory, and what a whole line of
// blocks needs is worked out by one invocation.

// A sheet has a vector for each block. The spare one in each row puts the blocks of a column in different banks.
alias Sheet = array<array<vec4f, BLOCKS_ACROSS + 1u>, BLOCKS_ACROSS>;
const SHEETS = 3u;

// An invocation may write its own places at any time, so whatever reads those of others ends with a barrier.
var<workgroup> board: array<Sheet, SHEETS>;
// A vector for each line of blocks of each sheet.
var<workgroup> margin: array<array<vec4f, BLOCKS_ACROSS>, SHEETS>;
// For each channel, the row that turns (r, g, b, 1) into it; and then the channels' spreads.
var<workgroup> whitening_rows: array<vec4f, CHANNELS + 1u>;
var<workgroup> total_energy: vec2f;

var<private> thread: u32;

// Shows one value per block to the whole workgroup.
fn post(value: vec4f) {
    board[0][block.y][block.x] = value;
    workgroupBarrier();
}

// What a neighbouring block posted. The border repeats outwards.
fn posted(x: i32, y: i32) -> vec4f {
    let at = clamp(vec2i(block) + vec2i(x, y), vec2i(0), vec2i(LAST_BLOCK));
    return board[0][at.y][at.x];
}

// Adds up each column of the first few sheets, into the margin. The order is fixed, so the sums repeat.
fn sum_columns(sheets: u32) {
    if block.y < sheets {
        var sum = vec4f(0.0);
        for (var y = 0u; y < BLOCKS_ACROSS; y++) {
            sum += board[block.y][y][block.x];
        }
        margin[block.y][block.x] = sum;
    }
    workgroupBarrier();
}

fn sum_of_sheet(sheet: u32) -> vec4f {
    var sum = vec4f(0.0);
    for (var x = 0u; x < BLOCKS_ACROSS; x++) {
        sum += margin[sheet][x];
    }
    return sum;
}

fn keep(view: u32, offset: u32, value: f32) {
    planes[batch.context + view * CONTEXT_WORDS + offset] = bitcast<u32>(value);
}

// A row over its spread, and that spread.
fn whitened(row: vec3f, covariance: mat3x3f) -> vec4f {
    let spread = sqrt(dot(row, covariance * row) + COLOR_FLOOR * COLOR_FLOOR);
    return vec4f(row / spread, spread);
}

fn rid_of(row: vec3f, earlier: vec4f, covariance: mat3x3f) -> vec3f {
    return row - dot(row, covariance * earlier.xyz) * earlier.xyz;
}

// Finds `whitening_rows`: brightness, red-green and yellow-blue, each rid of the ones before and divided by its spread.
fn whiten(colors: Words) {
    let r = bytes(colors, 0u);
    let g = bytes(colors, 1u);
    let b = bytes(colors, 2u);
    board[1][block.y][block.x] = vec4f(sum_of_products(r, r), sum_of_products(g, g), sum_of_products(b, b), 0.0);
    board[2][block.y][block.x] = vec4f(sum_of_products(r, g), sum_of_products(g, b), sum_of_products(b, r), 0.0);
    post(vec4f(sum_of(r), sum_of(g), sum_of(b), 0.0));
    sum_columns(SHEETS);
    if thread == 0u {
        let mean = sum_of_sheet(0u).xyz / (255.0 * f32(CELLS));
        let variances = sum_of_sheet(1u).xyz / (255.0 * 255.0 * f32(CELLS)) - mean * mean;
        let covariances = sum_of_sheet(2u).xyz / (255.0 * 255.0 * f32(CELLS)) - mean * mean.gbr;
        let covariance = mat3x3f(
            variances.x, covariances.x, covariances.z,
            covariances.x, variances.y, covariances.y,
            covariances.z, covariances.y, variances.z,
        );
        let bright = whitened(vec3f(1.0 / 3.0), covariance);
        let red = whitened(rid_of(vec3f(1.0, -1.0, 0.0), bright, covariance), covariance);
        let yellow = whitened(rid_of(rid_of(vec3f(0.5, 0.5, -1.0), bright, covariance), red, covariance), covariance);
        whitening_rows[0] = vec4f(bright.xyz, -dot(bright.xyz, mean));
        whitening_rows[1] = vec4f(red.xyz, -dot(red.xyz, mean));
        whitening_rows[2] = vec4f(yellow.xyz, -dot(yellow.xyz, mean));
        whitening_rows[CHANNELS] = vec4f(bright.w, red.w, yellow.w, 0.0);
    }
    workgroupBarrier();
}

// A tent two blocks in radius, at four cells in a line, over the values of the five blocks about theirs.
fn tent(a: f32, b: f32, c: f32, d: f32, e: f32) -> vec4f {
    const NEAR = vec4f(11.0, 9.0, 7.0, 5.0) / 32.0;
    const OWN = vec4f(13.0, 15.0, 15.0, 13.0) / 32.0;
    const FAR = vec2f(3.0, 1.0) / 32.0;
    return vec4f(a * FAR, e * FAR.yx) + b * NEAR + c * OWN + d * NEAR.wzyx;
}

fn surround_of(values: mat4x4f) -> mat4x4f {
    post(vec4f(sum_of(values) / f32(BLOCK_CELLS)));
    let across = tent(posted(-2, 0).x, posted(-1, 0).x, posted(0, 0).x, posted(1, 0).x, posted(2, 0).x);
    workgroupBarrier();
    post(across);
    let a = posted(0, -2);
    let b = posted(0, -1);
    let d = posted(0, 1);
    let e = posted(0, 2);
    workgroupBarrier();
    return transpose(mat4x4f(
        tent(a.x, b.x, across.x, d.x, e.x),
        tent(a.y, b.y, across.y, d.y, e.y),
        tent(a.z, b.z, across.z, d.z, e.z),
        tent(a.w, b.w, across.w, d.w, e.w),
    ));
}

// Carries a level along four lines of a block: it can never exceed a cell's value, and picks up what is known there.
fn carry(level: vec4f, values: mat4x4f, known: mat4x4f) -> mat4x4f {
    let a = max(known[0], min(level, values[0]));
    let b = max(known[1], min(a, values[1]));
    let c = max(known[2], min(b, values[2]));
    return mat4x4f(a, b, c, max(known[3], min(c, values[3])));
}

// The levels that come into a block's four lines from each side. They start as the surround at the border.
//
// A block turns an incoming level into max(what it yields alone, min(incoming, its lowest value)), so one invocation for
// each line of blocks and each direction can pass them on. Along rows, the second and third sheets hold what the blocks
// yield, forwards and backwards; along columns they yield nothing.
fn incoming(values: mat4x4f, surround: mat4x4f, along_rows: bool) -> mat2x4f {
    // The block's line, and its place in that.
    let own = select(block, block.yx, along_rows);
    if own.y == 0u {
        margin[0][own.x] = surround[0];
    }
    if own.y == BLOCKS_ACROSS - 1u {
        margin[1][own.x] = surround[3];
    }
    post(min(min(values[0], values[1]), min(values[2], values[3])));
    if block.y < 2u {
        let backwards = block.y;
        var level = margin[backwards][block.x];
        for (var step = 0u; step < BLOCKS_ACROSS; step++) {
            // BLOCKS_ACROSS is a power of two, so this counts down for those that go backwards.
            let place = step ^ (backwards * (BLOCKS_ACROSS - 1u));
            let at = select(vec2u(block.x, place), vec2u(place, block.x), along_rows);
            var passed = min(level, board[0][at.y][at.x]);
            if along_rows {
                passed = max(passed, board[1u + backwards][at.y][at.x]);
            }
            board[1u + backwards][at.y][at.x] = level;
            level = passed;
        }
    }
    workgroupBarrier();
    return mat2x4f(board[1][block.y][block.x], board[2][block.y][block.x]);
}

// The highest level at which each cell reaches the top or the bottom.
fn level_by_column(values: mat4x4f, surround: mat4x4f) -> mat4x4f {
    let sides = incoming(values, surround, false);
    let a = min(sides[0], values[0]);
    let b = min(a, values[1]);
    let c = min(b, values[2]);
    return reversed(carry(sides[1], reversed(values), mat4x4f(min(c, values[3]), c, b, a)));
}

// The highest level at which each cell reaches a side, or a cell of its row whose level is `known`. The vectors are columns.
fn level_by_row(values: mat4x4f, surround: mat4x4f, known: mat4x4f) -> mat4x4f {
    board[1][block.y][block.x] = carry(known[0], values, known)[3];
    board[2][block.y][block.x] = carry(known[3], reversed(values), reversed(known))[3];
    let sides = incoming(values, surround, true);
    return reversed(carry(sides[1], reversed(values), reversed(carry(sides[0], values, known))));
}

// How far each cell stands above its level: its easiest way to the border, drawn a little towards its surround.
fn excess_of(values: mat4x4f, surround: mat4x4f) -> mat4x4f {
    let by_column = level_by_column(values, surround);
    let level = transpose(level_by_row(transpose(values), transpose(surround), transpose(by_column)));
    return values - level + SURROUND_SHARE * greater(level - surround, ZERO);
}

fn energy_of(map: mat4x4f) -> f32 {
    return sum_of_products(map, map) / f32(BLOCK_CELLS);
}

// The gains of two maps in this block: low where the ring around it, or the whole view, is full of the same.
fn gains_of(energies: vec2f, spread: f32) -> vec2f {
    post(energies.xyxy);
    let inner = posted(-1, 0).xy + energies + posted(1, 0).xy;
    let outer = posted(-3, 0).xy + posted(-2, 0).xy + posted(2, 0).xy + posted(3, 0).xy;
    workgroupBarrier();
    post(vec4f(outer, outer + inner));
    let beside = posted(0, -1).xy + outer + posted(0, 1).xy;
    let ring = beside + posted(0, -3).zw + posted(0, -2).zw + posted(0, 2).zw + posted(0, 3).zw;
    workgroupBarrier();
    let squared = 1.0 / (1.0 + CLUTTER / RING_BLOCKS * ring);
    post((energies * squared).xyxy);
    sum_columns(1u);
    if thread == 0u {
        total_energy = sum_of_sheet(0u).xy;
    }
    workgroupBarrier();
    return sqrt(squared / (total_energy / f32(BLOCKS) + ENERGY_FLOOR * ENERGY_FLOOR)) + VIVIDNESS * spread;
}

// The greater step from each cell to a neighbour, across the vectors of a block that lies between two further lines.
fn steepest(before: vec4f, light: mat4x4f, after: vec4f) -> mat4x4f {
    let back = light - mat4x4f(before, light[0], light[1], light[2]);
    let ahead = mat4x4f(light[1], light[2], light[3], after) - light;
    return greater(absolute(back), absolute(ahead));
}

// The change of brightness, in units of MOTION_FLOOR: since a film's last frame, or what a still eye would have seen.
fn change_of(view: u32) -> mat4x4f {
    const LIGHT = vec4f(vec3f(1.0 / (3.0 * 255.0 * MOTION_FLOOR)), 0.0);
    let light = channel_of(read_block(batch.cell_color, view), LIGHT);
    if batch.previous != NONE {
        return absolute(light - channel_of(read_block(batch.previous, view), LIGHT));
    }
    let shifts = read_block(batch.cell_shift, view);
    if all((shifts[0] | shifts[1] | shifts[2] | shifts[3]) == vec4u(0u)) {
        return ZERO;
    }
    // The border repeats outwards.
    let at = corner(batch.cell_color + view * CELLS);
    let back = min(block, vec2u(1u));
    let ahead = select(vec2u(BLOCK_SIDE), vec2u(BLOCK_SIDE - 1u), block == vec2u(BLOCKS_ACROSS - 1u));
    let left = line_channel(read_line(at - back.x, SIDE), LIGHT);
    let right = line_channel(read_line(at + ahead.x, SIDE), LIGHT);
    let above = line_channel(read_line(at - back.y * SIDE, 1u), LIGHT);
    let below = line_channel(read_line(at + ahead.y * SIDE, 1u), LIGHT);
    let across = times(bytes(shifts, 0u), transpose(steepest(left, transpose(light), right)));
    return (across + times(bytes(shifts, 1u), steepest(above, light, below))) * (1.0 / 255.0);
}

fn paired(high: vec4f, low: vec4f) -> vec4u {
    return vec4u(
        pack2x16float(vec2f(high[0], low[0])),
        pack2x16float(vec2f(high[1], low[1])),
        pack2x16float(vec2f(high[2], low[2])),
        pack2x16float(vec2f(high[3], low[3])),
    );
}

fn keep_levels(view: u32, channel: u32, high: mat4x4f, low: mat4x4f) {
    let levels = Words(
        paired(high[0], low[0]),
        paired(high[1], low[1]),
        paired(high[2], low[2]),
        paired(high[3], low[3]),
    );
    write_block(batch.context + view * CONTEXT_WORDS + CONTEXT_LEVELS + channel * CELLS, levels);
}

@compute @workgroup_size(BLOCKS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    let view = group.x;
    let keeps_context = batch.context != NONE;
    thread = index;
    block = vec2u(index % BLOCKS_ACROSS, index / BLOCKS_ACROSS);
    whiten(read_block(batch.cell_color, view));
    if keeps_context && thread < CONTEXT_GAINS {
        keep(view, thread, whitening_rows[thread / 4u][thread % 4u]);
    }

    var response = ZERO;
    for (var channel = 0u; channel < CHANNELS; channel++) {
        // Colours that were kept would be kept unpacked, in 48 registers.
        let colors = read_block(batch.cell_color, view);
        let values = channel_of(colors, whitening_rows[channel] * vec4f(vec3f(1.0 / 255.0), 1.0));
        let surround = surround_of(values);
        let above = excess_of(values, surround);
        let below = excess_of(-1.0 * values, -1.0 * surround);
        let weights = vec2f(views[view].weights[2u * channel], views[view].weights[2u * channel + 1u]);
        let gains = weights * gains_of(vec2f(energy_of(above), energy_of(below)), whitening_rows[CHANNELS][channel]);
        response = response + gains.x * above + gains.y * below;
        if keeps_context {
            keep(view, gain_offset(2u * channel, thread), gains.x);
            keep(view, gain_offset(2u * channel + 1u, thread), gains.y);
            keep_levels(view, channel, values - above, -1.0 * values - below);
        }
    }

    var change = ZERO;
    if batch.previous != NONE || batch.cell_shift != NONE {
        change = change_of(view);
    }
    let gain = views[view].weights[MOTION_MAP] * gains_of(vec2f(energy_of(change)), MOTION_FLOOR).x;
    response += gain * change;
    if keeps_context {
        keep(view, gain_offset(MOTION_MAP, thread), gain);
    }

    if batch.response != NONE {
        write_block(batch.response + view * CELLS, bits_of(greater(response, ZERO)));
    }
    if batch.slot != NONE && batch.cell_color == batch.color && batch.network == NONE {
        tally_block(view, response);
    }
    if thread == 0u {
        mark(view, SURVEYED);
    }
}
