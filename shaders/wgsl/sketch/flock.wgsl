// One step of a whole flock: an invocation per bird, with its neighbours from a grid over X and Z.

struct Sky {
    origin: vec2f,
    cells: vec2u,
    cells_per_metre: f32,
    seconds: f32,
    birds: u32,
    two: u32,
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
// The completion mark is in w.
@group(0) @binding(4) var<storage, read_write> velocities: array<vec4f>;

// Strays are in the border cells.
fn cell_of(point: vec2f) -> vec2u {
    return vec2u(clamp((point - sky.origin) * sky.cells_per_metre, vec2f(0.0), vec2f(sky.cells - 1u)));
}

@compute @workgroup_size(FLOCK_GROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= sky.birds {
        return;
    }
    let bird = birds[id.x];
    let me = kinds[bird.kind];
    let first = cell_of(bird.position.xz - bird.reach);
    let last = cell_of(bird.position.xz + bird.reach);
    var company = Company();
    for (var row = first.y; row <= last.y; row++) {
        let end = starts[row * sky.cells.x + last.x + 1u];
        for (var other = starts[row * sky.cells.x + first.x]; other < end; other++) {
            let offset = birds[other].position - bird.position;
            join(&company, me, offset, birds[other].velocity - bird.velocity, f32(other != id.x));
        }
    }
    let velocity = fly(me, bird.position, bird.velocity, company, bird.threat, sky.seconds);
    velocities[id.x] = vec4f(velocity, f32(loops_still_run(sky.two)));
}
