// Rays against meshes.
//
// `meshes` starts with one entry per mesh: where its nodes, triangles, mappings (or NONE) and texture headers start.
// A node takes two entries, a triangle three, and a mapping two; world/src/mesh/layout.rs gives their fields.
// A texture's header is its width, its height, its wrapping (a byte per axis) and the entry where its texels start.

const STACK = 48u;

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

fn hit_triangle(corners: u32, origin: vec3f, ray: vec3f) -> Hit {
    let a = bitcast<vec3f>(meshes[corners].xyz);
    let b = bitcast<vec3f>(meshes[corners + 1u].xyz);
    let c = bitcast<vec3f>(meshes[corners + 2u].xyz);
    let sides = vec3f(edge_side(b, c, origin, ray), edge_side(c, a, origin, ray), edge_side(a, b, origin, ray));
    let total = sides.x + sides.y + sides.z;
    let normal = cross(b - a, c - a);
    let slope = dot(normal, ray);
    if (any(sides < vec3f(0.0)) && any(sides > vec3f(0.0))) || total == 0.0 || slope == 0.0 {
        return hit_at(0.0, false, normal);
    }
    return Hit(dot(normal, a - origin) / slope, -sign(slope) * normal, 0u, sides.yz / total);
}

fn hit_mesh(view: u32, mesh: u32, origin: vec3f, ray: vec3f, limit: f32) -> Hit {
    let arrays = meshes[mesh];
    let reciprocal = 1.0 / off_axis(ray);
    var best = hit_at(0.0, false, vec3f(0.0));
    var stack: array<u32, STACK>;
    var waiting = 0u;
    var node = select(NONE, 0u, enter_node(arrays.x, origin, reciprocal, limit) < HUGE);
    while node != NONE {
        let first = meshes[arrays.x + 2u * node].w;
        let count = meshes[arrays.x + 2u * node + 1u].w;
        node = NONE;
        for (var triangle = first; triangle < first + count; triangle++) {
            let hit = hit_triangle(arrays.y + 3u * triangle, origin, ray);
            if hit.depth >= batch.near && hit.depth < best.depth {
                best = Hit(hit.depth, hit.normal, triangle, hit.weights);
            }
        }
        if count == 0u {
            let left = enter_node(arrays.x + 2u * first, origin, reciprocal, min(limit, best.depth));
            let right = enter_node(arrays.x + 2u * first + 2u, origin, reciprocal, min(limit, best.depth));
            if min(left, right) < HUGE {
                node = first + u32(right < left);
            }
            if max(left, right) < HUGE {
                if waiting == STACK {
                    mark(view, CUT_SHORT);
                    break;
                }
                stack[waiting] = first + u32(right >= left);
                waiting++;
            }
        }
        if node == NONE && waiting > 0u {
            waiting--;
            node = stack[waiting];
        }
    }
    return best;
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

// `footprint` is the width of a pixel at the hit, in the mesh's own units.
fn mesh_color(mesh: u32, hit: Hit, footprint: f32) -> vec3f {
    let arrays = meshes[mesh];
    let weights = vec3f(1.0 - hit.weights.x - hit.weights.y, hit.weights);
    let corners = arrays.y + 3u * hit.triangle;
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
    return color * texel(meshes[arrays.w + rest.z], uv, footprint * bitcast<f32>(rest.w));
}
