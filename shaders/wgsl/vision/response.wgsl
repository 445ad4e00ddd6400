// What the saliency kernels share: the channels, and the way from a response to a salience.

fn rgb_of(color: u32) -> vec3f {
    return unpack4x8unorm(color).rgb;
}

fn brightness(color: u32) -> f32 {
    return dot(rgb_of(color), vec3f(1.0 / 3.0));
}

fn number(index: u32) -> f32 {
    return bitcast<f32>(planes[index]);
}

// The AVA paper's equations 1 to 6.
fn ava(color: u32, previous: u32) -> f32 {
    let c = rgb_of(color);
    let tuned = max(c - (c.gbr + c.brg) / 2.0, vec3f(0.0));
    let yellow = max(c.r + c.g - 2.0 * (abs(c.r - c.g) + c.b), 0.0);
    let change = abs(brightness(color) - brightness(previous));
    return (abs(tuned.r - tuned.g) + abs(tuned.b - yellow) + brightness(color) + change) / 4.0;
}

fn cell_of(pixel: vec2u) -> vec2u {
    return (2u * pixel + 1u) * SIDE / (2u * batch.size);
}

// Where a view's context has the gain of one map in one block.
fn gain_offset(map: u32, block: u32) -> u32 {
    return CONTEXT_GAINS + map * BLOCKS + block;
}

// How `contrast` would respond to this colour and shift in this cell, with the rest of the view as it is.
fn response_to(view: u32, cell: vec2u, color: u32, shift: u32) -> f32 {
    let context = batch.context + view * CONTEXT_WORDS;
    let block = cell.y / BLOCK_SIDE * BLOCKS_ACROSS + cell.x / BLOCK_SIDE;
    let moved = unpack4x8unorm(shift);
    var response = 0.0;
    for (var channel = 0u; channel < CHANNELS; channel++) {
        let row = context + 4u * channel;
        let whitening = vec3f(number(row), number(row + 1u), number(row + 2u));
        let value = dot(whitening, rgb_of(color)) + number(row + 3u);
        // A cell's own levels are capped by what it shows, so another colour there takes the best way out around it.
        var levels = vec2f(-HUGE);
        for (var i = 0; i < 9; i++) {
            let near = vec2u(clamp(vec2i(cell) + vec2i(i % 3, i / 3) - 1, vec2i(0), vec2i(LAST_CELL)));
            let packed = planes[context + CONTEXT_LEVELS + channel * CELLS + near.y * SIDE + near.x];
            levels = max(levels, unpack2x16float(packed));
        }
        let above = max(vec2f(value, -value) - levels, vec2f(0.0));
        let high_gain = number(context + gain_offset(2u * channel, block));
        let low_gain = number(context + gain_offset(2u * channel + 1u, block));
        response += above.x * high_gain + above.y * low_gain;
        if channel == 0u {
            // The first row is brightness over its spread, so this is plain brightness contrast.
            let edge = max(above.x, above.y) / (3.0 * whitening.x);
            response += (moved.x + moved.y) * edge / MOTION_FLOOR * number(context + gain_offset(MOTION_MAP, block));
        }
    }
    return response;
}

fn squash(response: f32, midpoint: f32) -> f32 {
    return response * response / (response * response + midpoint * midpoint);
}

// An entity's salience, from its strongest response and the pixels that it covers.
fn salience(peak: f32, pixels: f32) -> f32 {
    if batch.ava != 0u {
        return peak * min(pixels, 1.0);
    }
    let cells = pixels * f32(MAX_CELLS) / f32(pixel_count());
    return squash(peak * sqrt(cells / (cells + HALF_SEEN_CELLS)), SALIENCE_MIDPOINT);
}

fn tally_at(view: u32, slot: u32) -> u32 {
    return views[view].first_word + tally_offset(tables[views[view].first_word], slot);
}

fn salience_of(tally: u32) -> f32 {
    return salience(bitcast<f32>(tables[tally + TALLY_PEAK]), f32(tables[tally]));
}
