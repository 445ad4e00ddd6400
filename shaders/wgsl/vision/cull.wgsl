// One workgroup per view: finds what it may see, sorts that near to far, and notes which bands each thing covers.
// A pixel's candidates are then the bits that its column's band and its row's band have in common.

// Each invocation looks after the count of one step.
const THREADS = DEPTH_STEPS;
// The range from 1 to 0.
const EMPTY = 1u;

var<workgroup> step_sizes: array<atomic<u32>, DEPTH_STEPS>;
var<workgroup> step_starts: array<u32, DEPTH_STEPS>;
// The steps are counted up in runs of this many, and then the runs.
const RUN = 8u;
var<workgroup> run_sizes: array<u32, DEPTH_STEPS / RUN>;

// The pixels whose centres lie between two offsets, in pixels, from the line of gaze along an axis.
fn covered(low: f32, high: f32, axis: u32) -> u32 {
    let size = batch.size[axis];
    let middle = batch.centre[axis] - 0.5;
    let first = max(ceil(low + middle - batch.margin), 0.0);
    let last = min(floor(high + middle + batch.margin), f32(size - 1u));
    return select(EMPTY, u32(first) | (u32(last) << 16u), first <= last);
}

// Projects the box, aligned with the eye, that has this centre and these half extents, and edges rounded by this much.
fn project(centre: vec3f, half: vec3f, rounding: f32) -> Footprint {
    var found = Footprint(EMPTY, EMPTY, EMPTY, 0.0);
    let low = centre - half;
    let high = centre + half;
    if batch.projection != PANORAMIC {
        found.nearest = max(-high.z, batch.near);
        let farthest = min(-low.z, batch.far);
        if found.nearest <= farthest {
            var min_slope = min(low.xy / found.nearest, low.xy / farthest);
            var max_slope = max(high.xy / found.nearest, high.xy / farthest);
            let core = vec2f(-high.z + rounding, -low.z - rounding);
            if batch.projection == ORTHOGRAPHIC {
                min_slope = low.xy;
                max_slope = high.xy;
            } else if core.x > 1e-6 {
                // A ray of slope t that meets a ball passes its centre, sideways, by at most the radius × √(1 + t²).
                let edge = max(batch.centre, vec2f(batch.size) - batch.centre) * batch.pixel_size;
                let steepest = min(max(max_slope, -min_slope), edge);
                let growth = rounding * (sqrt(1.0 + steepest * steepest) - 1.0);
                min_slope = max(min_slope, min((low.xy - growth) / core.x, (low.xy - growth) / core.y));
                max_slope = min(max_slope, max((high.xy + growth) / core.x, (high.xy + growth) / core.y));
            }
            let low_offset = min_slope / batch.pixel_size;
            let high_offset = max_slope / batch.pixel_size;
            found.columns = covered(low_offset.x, high_offset.x, 0u);
            found.rows = covered(-high_offset.y, -low_offset.y, 1u);
        }
        return found;
    }
    let gap = max(abs(centre) - half, vec3f(0.0));
    found.nearest = max(length(gap), batch.near);
    if found.nearest > batch.far {
        return found;
    }
    // WGSL allows its inverse trigonometry an error of about this many radians.
    const SLACK = 1e-3;
    let level = max(vec2f(length(gap.xz), length(abs(centre.xz) + half.xz)), vec2f(1e-9));
    let lowest = min(atan2(low.y, level.x), atan2(low.y, level.y)) - SLACK;
    let highest = max(atan2(high.y, level.x), atan2(high.y, level.y)) + SLACK;
    found.rows = covered(-highest / batch.pixel_size.y, -lowest / batch.pixel_size.y, 1u);
    let sine = length(half.xz) / max(length(centre.xz), 1e-9);
    if sine >= 1.0 {
        found.columns = (batch.size.x - 1u) << 16u;
        return found;
    }
    let azimuth = atan2(centre.x, -centre.z + select(0.0, 1e-9, centre.z == 0.0));
    let edges = azimuth + vec2f(-1.0, 1.0) * (asin(sine) + SLACK);
    let columns = edges / batch.pixel_size.x;
    let wrapped = (edges - select(-2.0 * PI, 2.0 * PI, azimuth > 0.0)) / batch.pixel_size.x;
    found.columns = covered(columns.x, columns.y, 0u);
    found.wrapped_columns = covered(wrapped.x, wrapped.y, 0u);
    return found;
}

// Four steps to an octave, counted from the smallest float.
fn step_of(depth: f32) -> u32 {
    return bitcast<u32>(depth) >> DEPTH_STEP_SHIFT;
}

fn find(view: u32, record: u32, projection: u32) {
    let to_eye = transpose(axes(views[view].rotation));
    var centre = to_eye * (records[record].centre - views[view].position);
    let turn = to_eye * axes(records[record].rotation);
    var bounds = records[record].bounds;
    if records[record].shape == PLANE {
        bounds = vec3f(batch.reach, 1e-5 * length(centre), batch.reach);
        centre = turn[1] * dot(turn[1], centre);
    }
    let rounding = records[record].rounding;
    let half = mat3x3f(abs(turn[0]), abs(turn[1]), abs(turn[2])) * bounds + rounding;
    // With the padding, culling never changes a pixel.
    var found = project(centre, half + PADDING * (dot(abs(centre), vec3f(1.0)) + dot(half, vec3f(1.0))), rounding);
    let in_view = found.rows != EMPTY && (found.columns != EMPTY || found.wrapped_columns != EMPTY);
    var ticket = NONE;
    let is_seen = in_view && records[record].whole != views[view].owner;
    if !is_seen {
        found = Footprint(EMPTY, EMPTY, EMPTY, batch.far);
    }
    if (is_seen || batch.shadows != 0u) && (records[record].flags & HIDDEN) == 0u {
        let below_far = step_of(batch.far) - step_of(found.nearest);
        let depth_step = DEPTH_STEPS - 1u - min(below_far, DEPTH_STEPS - 1u);
        ticket = depth_step + DEPTH_STEPS * atomicAdd(&step_sizes[depth_step], 1u);
        projections[projection].footprint = found;
    }
    atomicStore(&projections[projection].ticket, ticket);
}

// Finds where each step's candidates start, and gives the number of them all.
fn count_steps(thread: u32) -> u32 {
    let size = atomicLoad(&step_sizes[thread]);
    step_starts[thread] = size;
    workgroupBarrier();
    var start = 0u;
    for (var i = 0u; i < RUN - 1u; i++) {
        start += select(0u, step_starts[thread / RUN * RUN + i], i < thread % RUN);
    }
    if thread % RUN == RUN - 1u {
        run_sizes[thread / RUN] = start + size;
    }
    workgroupBarrier();
    var count = 0u;
    for (var run = 0u; run < DEPTH_STEPS / RUN; run++) {
        start += select(0u, count, run == thread / RUN);
        count += run_sizes[run];
    }
    step_starts[thread] = start;
    return count;
}

fn place(ticket: u32) -> u32 {
    return step_starts[ticket % DEPTH_STEPS] + ticket / DEPTH_STEPS;
}

fn mark_bands(masks: u32, words: u32, range: u32, size: u32, candidate: u32) {
    if range != EMPTY {
        let bands = masks + candidate / 32u + words * band_of(vec2u(range & 0xffffu, range >> 16u), vec2u(size));
        for (var word = bands.x; word <= bands.y; word += words) {
            atomicOr(&shared_tables[word], 1u << (candidate % 32u));
        }
    }
}

fn enlist(view: u32, record: u32, projection: u32, ticket: u32, count: u32) {
    // This invocation wrote it.
    let found = projections[projection].footprint;
    let entity = records[record];
    let index = place(ticket);
    // All parts of a body count towards the tally of the first one that is in view.
    var first_ticket = NONE;
    for (var part = projection - entity.parts_before; part < projection && first_ticket == NONE; part++) {
        first_ticket = atomicLoad(&projections[part].ticket);
    }
    let slot = place(select(first_ticket, ticket, first_ticket == NONE));
    let scale = 1.0 / scale_of(record);
    let round_size = vec3f(1.0, select(1.0, bitcast<f32>(entity.detail), entity.shape == CAPSULE), 1.0);
    let to_shape = transpose(axes(entity.rotation));
    let turn = to_shape * axes(views[view].rotation);
    let step_start = bitcast<f32>(step_of(found.nearest) << DEPTH_STEP_SHIFT);
    candidates[views[view].first_candidate + index] = Candidate(
        turn[0] * scale, found.nearest,
        turn[1] * scale, select(step_start, 0.0, ticket % DEPTH_STEPS == 0u),
        turn[2] * scale, entity.id,
        to_shape * (views[view].position - entity.centre) * scale, record,
        select(round_size, entity.size, entity.shape == BOX), entity.shape,
        select(slot, NONE, (entity.flags & SCENERY) != 0u), entity.whole, entity.detail, entity.flags,
    );
    let words = mask_words(count);
    let masks = views[view].first_word + 1u;
    mark_bands(masks, words, found.columns, batch.size.x, index);
    mark_bands(masks, words, found.wrapped_columns, batch.size.x, index);
    mark_bands(masks + BANDS * words, words, found.rows, batch.size.y, index);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let view = group.x;
    let first_span = views[view].first_span;
    let last_span = first_span + views[view].span_count;
    atomicStore(&step_sizes[thread], 0u);
    workgroupBarrier();

    var first = views[view].first_candidate;
    for (var s = first_span; s < last_span; s++) {
        let span = spans[s];
        for (var i = thread; i < span.y - span.x; i += THREADS) {
            find(view, order[span.x + i], first + i);
        }
        first += span.y - span.x;
    }
    workgroupBarrier();

    let count = count_steps(thread);
    for (var i = thread; i < tally_offset(count, count); i += THREADS) {
        atomicStore(&shared_tables[views[view].first_word + i], select(0u, count, i == 0u));
    }
    workgroupBarrier();
    storageBarrier();

    first = views[view].first_candidate;
    for (var s = first_span; s < last_span; s++) {
        let span = spans[s];
        for (var i = thread; i < span.y - span.x; i += THREADS) {
            let ticket = atomicLoad(&projections[first + i].ticket);
            if ticket != NONE {
                enlist(view, order[span.x + i], first + i, ticket, count);
            }
        }
        first += span.y - span.x;
    }
    mark_if_cut_short(view);
    if thread == 0u {
        mark(view, CULLED);
    }
}
