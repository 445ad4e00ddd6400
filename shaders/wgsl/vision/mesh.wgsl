// Rays against meshes.
//
// `meshes` starts with one entry per mesh: where its nodes, triangles, mappings (or NONE) and texture headers start.
// A node takes two entries, a triangle three, and a mapping two; world/src/mesh/layout.rs gives their fields.
// A texture's header is its width, its height, its wrapping (a byte per axis) and the entry where its texels start.

// The depth at which the ray enters a node's box, or HUGE.
fn enter_node(node: u32, origin: vec3f, reciprocal: vec3f, limit: f32) -> f32 {
    let a = (bitcast<vec3f>(meshes[node].xyz) - origin) * reciprocal;
    let b = (bitcast<vec3f>(meshes[node + 1u].xyz) - origin) * reciprocal;
    let entries = min(a, b);
    let exits = max(a, b);
    let entry = max(max(entries.x, entries.y), max(entries.z, batch.near));
    // The slack keeps rounding from opening cracks between flat neighbours.
    return select(HUGE, entry, entry <= 1.00001 * min(min(exits.x, exits.y), min(exits.z, limit)));
}

// Which side of an edge the ray passes. Swapping the ends negates it exactly, so neighbours leave no gap.
fn edge_side(a: vec3f, b: vec3f, origin: vec3f, ray: vec3f) -> f32 {
    return dot(ray, cross((a + b) * 0.5 - origin, b - a));
}

// In proportion to the weights of a triangle's corners where the ray meets its plane.
fn edge_sides(corners: mat3x3f, origin: vec3f, ray: vec3f) -> vec3f {
    return vec3f(
        edge_side(corners[1], corners[2], origin, ray),
        edge_side(corners[2], corners[0], origin, ray),
        edge_side(corners[0], corners[1], origin, ray),
    );
}

fn corners_at(entry: u32) -> mat3x3f {
    return mat3x3f(
        bitcast<vec3f>(meshes[entry].xyz),
        bitcast<vec3f>(meshes[entry + 1u].xyz),
        bitcast<vec3f>(meshes[entry + 2u].xyz),
    );
}

fn normal_of(corners: mat3x3f) -> vec3f {
    return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

// The depth at which the ray meets a triangle, or HUGE.
fn hit_triangle(corners: mat3x3f, origin: vec3f, ray: vec3f) -> f32 {
    let sides = edge_sides(corners, origin, ray);
    let least = min(sides.x, min(sides.y, sides.z));
    let greatest = max(sides.x, max(sides.y, sides.z));
    // The ray passes outside if they differ in sign, and sees the triangle edge on if all are 0.
    if (least < 0.0) == (greatest > 0.0) {
        return HUGE;
    }
    let normal = normal_of(corners);
    let slope = dot(normal, ray);
    return select(HUGE, dot(normal, corners[0] - origin) / slope, slope != 0.0);
}

// Walks the hierarchy, nearer child first. A stack would take a register for each entry, so `trail` has a bit for each
// level above, set where the other child is still to be visited, and the way back there is from parent to parent.
fn hit_mesh(view: u32, mesh: u32, origin: vec3f, ray: vec3f, limit: f32) -> Hit {
    let nodes = meshes[mesh].x;
    let triangles = meshes[mesh].y;
    let reciprocal = 1.0 / off_axis(ray);
    if enter_node(nodes, origin, reciprocal, limit) == HUGE {
        return hit_at(0.0, false, vec3f(0.0));
    }
    // The next number above the limit, so that a hit at the limit counts.
    var best = Hit(bitcast<f32>(bitcast<u32>(limit) + 1u), vec3f(0.0), NONE);
    var node = 0u;
    var trail = vec2u(0u);
    loop {
        let first = meshes[nodes + 2u * node].w;
        let count = meshes[nodes + 2u * node + 1u].w % (1u << NODE_COUNT_BITS);
        if count == 0u {
            let left = enter_node(nodes + 2u * first, origin, reciprocal, best.depth);
            let right = enter_node(nodes + 2u * first + 2u, origin, reciprocal, best.depth);
            if min(left, right) < HUGE {
                if trail.y >> 31u != 0u {
                    mark(view, CUT_SHORT);
                    break;
                }
                trail = (trail << vec2u(1u)) | vec2u(u32(max(left, right) < HUGE), trail.x >> 31u);
                node = first + u32(right < left);
                continue;
            }
        }
        for (var triangle = first; triangle < first + count; triangle++) {
            let depth = hit_triangle(corners_at(triangles + 3u * triangle), origin, ray);
            if depth >= batch.near && depth < best.depth {
                best.depth = depth;
                best.triangle = triangle;
            }
        }
        if all(trail == vec2u(0u)) {
            break;
        }
        while trail.x % 2u == 0u {
            node = meshes[nodes + 2u * node + 1u].w >> NODE_COUNT_BITS;
            trail = (trail >> vec2u(1u)) | vec2u(trail.y << 31u, 0u);
        }
        trail.x--;
        // The first of two children is odd.
        node = ((node - 1u) ^ 1u) + 1u;
    }
    best.depth = select(best.depth, HUGE, best.triangle == NONE);
    return best;
}

// It faces the ray.
fn mesh_normal(mesh: u32, triangle: u32, ray: vec3f) -> vec3f {
    let normal = normal_of(corners_at(meshes[mesh].y + 3u * triangle));
    return -side_of(dot(normal, ray)) * normal;
}

fn wrap(at: f32, mode: u32) -> f32 {
    return select(select(fract(at), saturate(at), mode == 1u), 1.0 - abs(2.0 * fract(at / 2.0) - 1.0), mode == 2u);
}

// The twin of `Texture::sample`.
fn texel(header: vec4u, uv: vec2f, texels_per_pixel: f32) -> vec3f {
    var size = header.xy;
    var first = 0u;
    for (var footprint = texels_per_pixel; footprint >= 2.0 && any(size > vec2u(1u)); footprint /= 2.0) {
        first += size.x * size.y;
        size = max(size / 2u, vec2u(1u));
    }
    let within = vec2f(wrap(uv.x, header.z & 0xffu), wrap(uv.y, header.z >> 8u));
    let at = min(vec2u(within * vec2f(size)), size - 1u);
    let index = first + at.y * size.x + at.x;
    return unpack4x8unorm(meshes[header.w + index / 4u][index % 4u]).rgb;
}

// `origin` and `ray` are in the mesh's own frame, as for `hit_mesh`.
fn mesh_color(mesh: u32, hit: Hit, origin: vec3f, ray: vec3f) -> vec3f {
    let arrays = meshes[mesh];
    let corners = arrays.y + 3u * hit.triangle;
    let sides = abs(edge_sides(corners_at(corners), origin, ray));
    let weights = sides / max(sides.x + sides.y + sides.z, 1e-37);
    let color = mat3x3f(
        unpack4x8unorm(meshes[corners].w).rgb,
        unpack4x8unorm(meshes[corners + 1u].w).rgb,
        unpack4x8unorm(meshes[corners + 2u].w).rgb,
    ) * weights;
    if arrays.z == NONE {
        return color;
    }
    let first = bitcast<vec4f>(meshes[arrays.z + 2u * hit.triangle]);
    let rest = meshes[arrays.z + 2u * hit.triangle + 1u];
    if rest.z == NONE {
        return color;
    }
    let uv = mat3x2f(first.xy, first.zw, bitcast<vec2f>(rest.xy)) * weights;
    let footprint = hit.depth * length(ray) * batch.pixel_size.y;
    return color * texel(meshes[arrays.w + rest.z], uv, footprint * bitcast<f32>(rest.w));
}
