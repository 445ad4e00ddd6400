// One step of a whole flock: an invocation per bird, with its neighbours from a grid over X and Z.
// A bird with very many goes through them in rounds, a dispatch each. Their order is the same, and so are its sums.

struct Sky {
    origin: vec2f,
    cells: vec2u,
    cells_per_metre: f32,
    seconds: f32,
    birds: u32,
    two: u32,
    // Where this dispatch starts, and how many rounds its birds have behind them.
    first_bird: u32,
    round: u32,
}

struct Bird {
    position: vec3f,
    // Its index in `kinds`.
    kind: u32,
    velocity: vec3f,
    // The distance within which it has neighbours.
    reach: f32,
    // 1 in w if it sees one.
    threat: vec4f,
}

@group(0) @binding(0) var<uniform> sky: Sky;
// Sorted by cell, row after row.
@group(0) @binding(1) var<storage> birds: array<Bird>;
// The first bird of each cell, and the number of birds at the end.
@group(0) @binding(2) var<storage> starts: array<u32>;
@group(0) @binding(3) var<storage> kinds: array<Mover>;
// The completion mark is in w: 1 when the bird is done, and -1 if it was cut short.
@group(0) @binding(4) var<storage, read_write> velocities: array<vec4f>;
// The sums of the birds that need another round.
@group(0) @binding(5) var<storage, read_write> companies: array<Company>;

// Strays are in the border cells.
fn cell_of(point: vec2f) -> vec2u {
    return vec2u(clamp((point - sky.origin) * sky.cells_per_metre, vec2f(0.0), vec2f(sky.cells - 1u)));
}

@compute @workgroup_size(FLOCK_GROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = sky.first_bird + id.x;
    if index >= sky.birds || velocities[index].w != 0.0 {
        return;
    }
    let bird = birds[index];
    let me = kinds[bird.kind];
    let first = cell_of(bird.position.xz - bird.reach);
    let last = cell_of(bird.position.xz + bird.reach);
    var company = Company();
    if sky.round > 0u {
        company = companies[index];
    }
    // Counted over all rows, this round's neighbours are those between these two.
    let window = vec2u(sky.round, sky.round + 1u) * NEIGHBOURS_PER_ROUND;
    var before = 0u;
    for (var row = first.y; row <= last.y && before <= window.y; row++) {
        let start = starts[row * sky.cells.x + first.x];
        let after = before + starts[row * sky.cells.x + last.x + 1u] - start;
        let span = start + clamp(window, vec2u(before), vec2u(after)) - before;
        for (var other = span.x; other < span.y; other++) {
            let offset = birds[other].position - bird.position;
            join(&company, me, offset, birds[other].velocity - bird.velocity, f32(other != index));
        }
        before = after;
    }
    if !loops_still_run(sky.two) {
        velocities[index] = vec4f(-1.0);
    } else if before > window.y {
        companies[index] = company;
    } else {
        velocities[index] = vec4f(fly(me, bird.position, bird.velocity, company, bird.threat, sky.seconds), 1.0);
    }
}
