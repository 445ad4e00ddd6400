// The structs and bindings of all vision kernels. The constants come from src/vision.rs.

struct Record {
    centre: vec3f,
    id: u32,
    rotation: vec4f,
    // A box's half extents. Any other shape has a frame of its own, in which its radius is 1, and this is that frame's scale.
    size: vec3f,
    shape: u32,
    // The entity lies within `rounding` of the box with these half extents.
    bounds: vec3f,
    rounding: f32,
    velocity: vec3f,
    // The id of its body.
    whole: u32,
    spin: vec3f,
    // The parts of a body are neighbours in `order`; this many come before this one.
    parts_before: u32,
    color: u32,
    checker_color: u32,
    // 0 for no pattern.
    checker_size: f32,
    // A mesh's index, or the bits of a capsule's half height in radii.
    detail: u32,
    glow: f32,
    // Negative where the sun and the ambient light apply.
    light: f32,
    flags: u32,
    moves: u32,
}

// These two go up for everything that moves, so they are arrays, which need no padding.
struct Pose {
    centre: array<f32, 3>,
    rotation: array<f32, 4>,
}

struct Twist {
    velocity: array<f32, 3>,
    spin: array<f32, 3>,
}

// These three lie in `assets`. Colours are packed, and textures are indices or NONE.
struct Finish {
    texture: u32,
    emission_texture: u32,
    flags: u32,
    emission: u32,
    repeat: vec2f,
    offset: vec2f,
    specular: f32,
    shininess: f32,
    opacity: f32,
    cutoff: f32,
    // At the time of the look.
    glow: f32,
    // What a flash adds to a pixel's `shift`, from 0 to 1.
    flicker: f32,
    unused: vec2u,
}

struct Source {
    position: vec3f,
    flags: u32,
    // The way that it shines, at unit length; zero for a point.
    direction: vec3f,
    // Of the angle from a spot's axis; below −1 for a point.
    min_cosine: f32,
    diffuse: vec3f,
    exponent: f32,
    specular: vec3f,
    // The three coefficients of its attenuation.
    constant: f32,
    ambient: vec3f,
    linear: f32,
    unused: vec3u,
    quadratic: f32,
}

struct Ambience {
    ambient: f32,
    extinction: f32,
    fog_color: u32,
    fixed_pipeline: u32,
    zenith: u32,
    horizon: u32,
    nadir: u32,
    skybox: u32,
    first_source: u32,
    source_count: u32,
    unused: vec2u,
}

struct View {
    position: vec3f,
    // The id of the body that it does not see, or 0.
    owner: u32,
    rotation: vec4f,
    // Bright, dark, red, green, yellow, blue, motion.
    weights: array<f32, 7>,
    // The index of its Ambience.
    lighting: u32,
    first_span: u32,
    span_count: u32,
    // Where its room in `projections` and `candidates` starts; it has one of each per slot of its spans.
    first_candidate: u32,
    // Where its table starts: the number of candidates, the bands' masks, and then the tallies.
    first_word: u32,
}

struct Probe {
    // A rectangle of the image, in pixels, that holds the target.
    min: vec2f,
    max: vec2f,
    view: u32,
    whole: u32,
}

struct Finding {
    pixels: f32,
    unoccluded: f32,
    salience: f32,
    rank: u32,
}

struct Seen {
    // The mean of the points seen, in the eye's frame.
    point: vec3f,
    id: u32,
    salience: f32,
    pixels: u32,
    // Corners of the box around it, as x + (y << 16).
    first_pixel: u32,
    last_pixel: u32,
}

struct Batch {
    towards_sun: vec3f,
    sun: f32,
    size: vec2u,
    // These two and `projection` are the lens by which things are culled. Where there is a table of `rays`, that lens is
    // a stand-in whose view holds them all.
    pixel_size: vec2f,
    // The point of the image that lies on the line of gaze.
    centre: vec2f,
    near: f32,
    far: f32,
    projection: u32,
    // Pixels added around each candidate's rectangle. Probes look between pixel centres, and need half a pixel.
    margin: f32,
    ambient: f32,
    extinction: f32,
    sky: u32,
    fog_color: u32,
    // Where each plane starts in `planes`, or NONE. A plane holds all views of the chunk.
    color: u32,
    depth: u32,
    id: u32,
    // The tally that a pixel counts towards.
    slot: u32,
    // How far the pixel's surface moves in MOTION_SECONDS along x and y: a byte each, 255 for 1/MAX_SIDE of the view or more.
    shift: u32,
    // Three words a pixel.
    normal: u32,
    // Two words a pixel.
    flow: u32,
    // The colours of the frame before.
    previous: u32,
    // `color` and `shift` on the grid of cells; the same planes where a pixel is a cell.
    cell_color: u32,
    cell_shift: u32,
    // Per cell for `contrast`, per pixel for `ava`.
    response: u32,
    map: u32,
    context: u32,
    ava: u32,
    threshold: f32,
    max_sightings: u32,
    // The scale of the tallies' integer sums.
    units_per_metre: f32,
    // Where the probes' findings and the lists of visible bodies start in `results`.
    findings: u32,
    visible: u32,
    two: u32,
    counts_tests: u32,
    // Whether that model runs. Where a pixel is a cell it does the tallies too, and needs `response` only for the map.
    contrast: u32,
    // The greatest distance to a point in view.
    reach: f32,
    // Rays along each side of a pixel.
    samples: u32,
    // The index of its table of rays, or NONE.
    rays: u32,
    // If not 0, what is out of sight is a candidate too, without a footprint.
    shadows: u32,
    // Where the tensors of `learned` start in `planes`, or NONE. It replaces the response of `contrast` by its own.
    network: u32,
    unused: u32,
    unused_pair: vec2u,
}

// The pixels that an entity may cover. Each range is first + (last << 16), and empty if first is above last.
struct Footprint {
    columns: u32,
    // A panorama's seam can cut an entity in two.
    wrapped_columns: u32,
    rows: u32,
    nearest: f32,
}

struct Projection {
    footprint: Footprint,
    // Its step of depth, plus DEPTH_STEPS times its place among the view's candidates of that step; or NONE if it is out
    // of sight. Other invocations read it, and a barrier does not make them see a plain write to a buffer.
    ticket: atomic<u32>,
}

struct Candidate {
    // Turns a direction in the eye's frame into the shape's own, scale included.
    x_axis: vec3f,
    nearest: f32,
    y_axis: vec3f,
    // No later candidate is nearer than this.
    nearest_of_rest: f32,
    z_axis: vec3f,
    id: u32,
    // The eye, in the shape's frame.
    origin: vec3f,
    record: u32,
    size: vec3f,
    shape: u32,
    slot: u32,
    whole: u32,
    mesh: u32,
    flags: u32,
}

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var<storage> records: array<Record>;
@group(0) @binding(1) var<storage, read_write> records_to_place: array<Record>;
// The record in each slot of the grid.
@group(0) @binding(2) var<storage> order: array<u32>;
// perception/src/gpu/assets.rs gives their layout.
@group(0) @binding(3) var<storage> assets: array<vec4u>;
@group(0) @binding(4) var<storage> views: array<View>;
// Runs of slots, as start and end.
@group(0) @binding(5) var<storage> spans: array<vec2u>;
@group(0) @binding(6) var<storage> probes: array<Probe>;
@group(0) @binding(7) var<storage, read_write> projections: array<Projection>;
@group(0) @binding(8) var<storage, read_write> candidates: array<Candidate>;
// A kernel uses the tables through one of these two names.
@group(0) @binding(9) var<storage> tables: array<u32>;
@group(0) @binding(9) var<storage, read_write> shared_tables: array<atomic<u32>>;
@group(0) @binding(10) var<storage, read_write> planes: array<u32>;
@group(0) @binding(11) var<storage, read_write> results: array<atomic<u32>>;
@group(0) @binding(12) var<storage> poses: array<Pose>;
@group(0) @binding(13) var<storage> twists: array<Twist>;

const HUGE = 1e30;
const PI = 3.14159265;

// The words of a tally. The first counts its pixels.
const TALLY_PEAK = 1u;
// The x and then the y of each corner of its box.
const TALLY_FIRST = 2u;
const TALLY_LAST = 4u;
// The sums of its points' coordinates: a low word, and then a high one.
const TALLY_SUM_X = 6u;
const TALLY_SUM_Y = 8u;
const TALLY_SUM_Z = 10u;

fn axes(q: vec4f) -> mat3x3f {
    let d = 2.0 * q.xyz;
    return mat3x3f(
        1.0 - q.y * d.y - q.z * d.z, q.x * d.y + q.w * d.z, q.x * d.z - q.w * d.y,
        q.x * d.y - q.w * d.z, 1.0 - q.x * d.x - q.z * d.z, q.y * d.z + q.w * d.x,
        q.x * d.z + q.w * d.y, q.y * d.z - q.w * d.x, 1.0 - q.x * d.x - q.y * d.y,
    );
}

// The metres in one unit of a shape's frame.
fn scale_of(record: u32) -> vec3f {
    return select(records[record].size, vec3f(1.0), records[record].shape == BOX);
}

fn pixel_count() -> u32 {
    return batch.size.x * batch.size.y;
}

// The ray through a point of a pinhole's or a panorama's image, in the eye's frame.
fn ray_through(point: vec2f) -> vec3f {
    let at = (point - batch.centre) * batch.pixel_size * vec2f(1.0, -1.0);
    if batch.projection != PANORAMIC {
        return vec3f(at, -1.0);
    }
    return vec3f(sin(at.x) * cos(at.y), sin(at.y), -cos(at.x) * cos(at.y));
}

// The bands of two pixels, along axes of these sizes. In a small view each pixel has its own. A larger one is halved
// until it has no more than BANDS, and stretched by 2 − size / BANDS, which uses three bands in four or more without a division.
fn band_of(pixels: vec2u, sizes: vec2u) -> vec2u {
    let last = max(sizes, vec2u(BANDS)) - 1u;
    let halvings = firstLeadingBit(last) - firstLeadingBit(BANDS - 1u);
    let halved = (last >> halvings) + 1u;
    return (pixels * (2u * BANDS - halved) / BANDS) >> halvings;
}

fn mask_words(candidate_count: u32) -> u32 {
    return (candidate_count + 31u) / 32u;
}

// Where a tally starts, from the start of its view's table.
fn tally_offset(candidate_count: u32, slot: u32) -> u32 {
    return 1u + 2u * BANDS * mask_words(candidate_count) + slot * TALLY_WORDS;
}

fn header(view: u32) -> u32 {
    return view * (HEADER_WORDS + SEEN_WORDS * batch.max_sightings);
}

fn mark(view: u32, bits: u32) {
    atomicOr(&results[header(view)], bits);
}

fn mark_if_cut_short(view: u32) {
    if !loops_still_run(batch.two) {
        mark(view, CUT_SHORT);
    }
}
