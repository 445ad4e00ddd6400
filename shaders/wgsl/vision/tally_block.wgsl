// Where a pixel is a cell, responses go from registers straight into the tallies: once for each body in the block.

// What one body has of a block.
struct Share {
    // A bit for each cell, row by row.
    cells: u32,
    peak: f32,
    // Of its points, in the eye's frame.
    sum: vec3f,
    // How many slots lie between its own and the next higher one in the block. NONE counts as the highest.
    to_next: u32,
}

// A ray of the block is (`sideways` × its row's `level`, its row's `rise`, −`forwards` × its row's `level`).
struct Rays {
    sideways: vec4f,
    forwards: vec4f,
    rise: vec4f,
    level: vec4f,
}

// The same rays as `ray_through` gives.
fn rays_of_block() -> Rays {
    const CENTRES = vec4f(0.5, 1.5, 2.5, 3.5);
    let x = (f32(BLOCK_SIDE * block.x) - batch.centre.x + CENTRES) * batch.pixel_size.x;
    let y = (f32(BLOCK_SIDE * block.y) - batch.centre.y + CENTRES) * -batch.pixel_size.y;
    if batch.projection != PANORAMIC {
        return Rays(x, ONES, y, ONES);
    }
    return Rays(sin(x), cos(x), sin(y), cos(y));
}

// `others` are the slots of the row's cells, less the body's own.
fn add_row(share: ptr<function, Share>, y: u32, others: vec4u, depths: vec4u, response: vec4f, rays: Rays) {
    let is_own = others == vec4u(0u);
    let bits = select(vec4u(0u), vec4u(1u, 2u, 4u, 8u) << vec4u(BLOCK_SIDE * y), is_own);
    let peaks = select(vec4f(0.0), response, is_own);
    let depth = select(vec4f(0.0), bitcast<vec4f>(depths), is_own);
    let sums = vec3f(dot(depth, rays.sideways), dot(depth, ONES), -dot(depth, rays.forwards));
    // Slots that are done wrap around to large numbers.
    let gaps = others - 1u;
    (*share).cells |= bits.x | bits.y | bits.z | bits.w;
    (*share).peak = max(max((*share).peak, max(peaks.x, peaks.y)), max(peaks.z, peaks.w));
    (*share).sum += sums * vec3f(rays.level[y], rays.rise[y], rays.level[y]);
    (*share).to_next = min(min((*share).to_next, min(gaps.x, gaps.y)), min(gaps.z, gaps.w));
}

fn tally_block(view: u32, response: mat4x4f) {
    let slots = read_block(batch.slot, view);
    let least = min(min(slots[0], slots[1]), min(slots[2], slots[3]));
    var slot = min(min(least.x, least.y), min(least.z, least.w));
    if slot == NONE {
        return;
    }
    let depths = read_block(batch.depth, view);
    let rays = rays_of_block();
    let tallies = first_tally(view);
    while slot != NONE {
        var share = Share(0u, 0.0, vec3f(0.0), NONE - slot - 1u);
        add_row(&share, 0u, slots[0] - slot, depths[0], response[0], rays);
        add_row(&share, 1u, slots[1] - slot, depths[1], response[1], rays);
        add_row(&share, 2u, slots[2] - slot, depths[2], response[2], rays);
        add_row(&share, 3u, slots[3] - slot, depths[3], response[3], rays);
        let columns = (share.cells | (share.cells >> 4u) | (share.cells >> 8u) | (share.cells >> 12u)) & 0xfu;
        let first = BLOCK_SIDE * block + vec2u(firstTrailingBit(columns), firstTrailingBit(share.cells) / BLOCK_SIDE);
        let last = BLOCK_SIDE * block + vec2u(firstLeadingBit(columns), firstLeadingBit(share.cells) / BLOCK_SIDE);
        let sum = vec3i(round(share.sum * batch.units_per_metre));
        flush(tallies + slot * TALLY_WORDS, first, last, countOneBits(share.cells), share.peak, sum);
        slot += share.to_next + 1u;
    }
}
