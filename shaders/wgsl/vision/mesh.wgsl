// Rays against meshes. A node takes two entries of `assets`, and a triangle three; world/src/mesh/layout.rs has their fields.

// The entry that says where a candidate's nodes, triangles, shadings (or NONE) and finishes start. Its centre follows.
fn mesh_header(candidate: u32) -> u32 {
    return 2u + 2u * candidates[candidate].mesh;
}

fn triangle_entry(candidate: u32, triangle: u32) -> u32 {
    return assets[mesh_header(candidate)].y + 3u * triangle;
}

// The depth at which the ray enters a node's box, or HUGE.
fn enter_node(node: u32, origin: vec3f, reciprocal: vec3f, near: f32, limit: f32) -> f32 {
    let a = (bitcast<vec3f>(assets[node].xyz) - origin) * reciprocal;
    let b = (bitcast<vec3f>(assets[node + 1u].xyz) - origin) * reciprocal;
    let entries = min(a, b);
    let exits = max(a, b);
    let entry = max(max(entries.x, entries.y), max(entries.z, near));
    // The slack keeps rounding from opening cracks between flat neighbours, and lets what is flush through.
    return select(HUGE, entry, entry <= (1.0 + PADDING) * min(min(exits.x, exits.y), min(exits.z, limit)));
}

// Which side of an edge the ray passes. Swapping the ends negates it exactly, so neighbours leave no gap.
fn edge_side(a: vec3f, b: vec3f, origin: vec3f, ray: vec3f) -> f32 {
    return dot(ray, cross((a + b) * 0.5 - origin, b - a));
}

fn edge_sides(corners: mat3x3f, origin: vec3f, ray: vec3f) -> vec3f {
    return vec3f(
        edge_side(corners[1], corners[2], origin, ray),
        edge_side(corners[2], corners[0], origin, ray),
        edge_side(corners[0], corners[1], origin, ray),
    );
}

fn corners_at(entry: u32) -> mat3x3f {
    return mat3x3f(
        bitcast<vec3f>(assets[entry].xyz),
        bitcast<vec3f>(assets[entry + 1u].xyz),
        bitcast<vec3f>(assets[entry + 2u].xyz),
    );
}

fn normal_of(corners: mat3x3f) -> vec3f {
    return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

// The depth at which the ray meets a triangle, or HUGE.
fn hit_triangle(candidate: u32, entry: u32, ray: Ray) -> f32 {
    let corners = corners_at(entry);
    let sides = edge_sides(corners, ray.origin, ray.direction);
    let least = min(sides.x, min(sides.y, sides.z));
    let greatest = max(sides.x, max(sides.y, sides.z));
    // The ray passes outside if they differ in sign, and sees the triangle edge on if all are 0.
    if (least < 0.0) == (greatest > 0.0) {
        return HUGE;
    }
    let normal = normal_of(corners);
    let slope = dot(normal, ray.direction);
    if WITH_MATERIALS && ray.sense * slope > 0.0 {
        if assets[entry + 1u].w != 0u || (candidates[candidate].flags & ONE_SIDED) != 0u {
            return HUGE;
        }
    }
    let depth = dot(normal, corners[0] - ray.origin) / slope;
    return select(HUGE, depth, slope != 0.0 && depth >= near_for(ray, candidate, assets[entry].w));
}

// Walks the hierarchy, nearer child first. A stack would take a register for each entry, so `trail` has a bit for each
// level above, set where the other child is still to be visited, and the way back there is from parent to parent.
// The ray is in the mesh's frame.
fn hit_mesh(view: u32, candidate: u32, ray: Ray, limit: f32) -> Hit {
    let nodes = assets[mesh_header(candidate)].x;
    let triangles = assets[mesh_header(candidate)].y;
    let origin = ray.origin;
    let reciprocal = 1.0 / off_axis(ray.direction);
    let near = ray.near * (1.0 - 2.0 * FLUSH);
    if enter_node(nodes, origin, reciprocal, near, limit) == HUGE {
        return hit_at(0.0, false, vec3f(0.0));
    }
    var best = Hit(limit, vec3f(0.0), NONE);
    var node = 0u;
    var trail = vec2u(0u);
    loop {
        let first = assets[nodes + 2u * node].w;
        let count = assets[nodes + 2u * node + 1u].w % (1u << NODE_COUNT_BITS);
        if count == 0u {
            let left = enter_node(nodes + 2u * first, origin, reciprocal, near, best.depth);
            let right = enter_node(nodes + 2u * first + 2u, origin, reciprocal, near, best.depth);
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
            let depth = hit_triangle(candidate, triangles + 3u * triangle, ray);
            var wins = depth < best.depth * (1.0 + FLUSH);
            // Of two that are flush, the lower rank wins.
            if wins && depth >= best.depth * (1.0 - FLUSH) && best.triangle != NONE {
                wins = assets[triangles + 3u * triangle].w < assets[triangles + 3u * best.triangle].w;
            }
            if wins {
                best.depth = depth;
                best.triangle = triangle;
            }
        }
        if all(trail == vec2u(0u)) {
            break;
        }
        while trail.x % 2u == 0u {
            node = assets[nodes + 2u * node + 1u].w >> NODE_COUNT_BITS;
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
fn mesh_normal(candidate: u32, triangle: u32, ray: vec3f) -> vec3f {
    let normal = normal_of(corners_at(triangle_entry(candidate, triangle)));
    return -side_of(dot(normal, ray)) * normal;
}
