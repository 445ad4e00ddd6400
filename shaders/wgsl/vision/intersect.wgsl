// Where a ray enters a shape, in the shape's own frame. Leaving one is no hit, so an eye sees out of what it is in.

struct Hit {
    // HUGE for a miss.
    depth: f32,
    // At any length, facing the ray. A mesh's is found only when the trace is over, which frees registers.
    normal: vec3f,
    // For a mesh.
    triangle: u32,
}

fn hit_at(depth: f32, is_hit: bool, normal: vec3f) -> Hit {
    return Hit(select(HUGE, depth, is_hit), normal, 0u);
}

// The sign of a number that is not 0, in fewer instructions than `sign`.
fn side_of(value: f32) -> f32 {
    return select(1.0, -1.0, value < 0.0);
}

// Keeps a direction's reciprocal finite.
fn off_axis(ray: vec3f) -> vec3f {
    return select(ray, vec3f(1e-18), abs(ray) < vec3f(1e-18));
}

fn hit_box(origin: vec3f, ray: vec3f, half: vec3f) -> Hit {
    let way = off_axis(ray);
    let sides = vec3f(side_of(way.x), side_of(way.y), side_of(way.z));
    let entries = (-sides * half - origin) / way;
    let exits = (sides * half - origin) / way;
    let entry = max(entries.x, max(entries.y, entries.z));
    let face = select(select(vec3f(0, 0, 1), vec3f(0, 1, 0), entry == entries.y), vec3f(1, 0, 0), entry == entries.x);
    return hit_at(entry, entry <= min(exits.x, min(exits.y, exits.z)), -sides * face);
}

// The depth at which a ray passes closest to the origin, half the depth that it spends within `radius`,
// and whether it does at all. Measuring from the closest point keeps small, distant things exact.
fn pass_by(origin: vec3f, ray: vec3f, radius: f32) -> vec3f {
    let rate = 1.0 / max(dot(ray, ray), 1e-24);
    let closest = -dot(origin, ray) * rate;
    let miss = origin + closest * ray;
    let slack = radius * radius - dot(miss, miss);
    return vec3f(closest, sqrt(max(slack, 0.0)) * sqrt(rate), slack);
}

fn hit_sphere(origin: vec3f, ray: vec3f, radius: f32) -> Hit {
    let path = pass_by(origin, ray, radius);
    return hit_at(path.x - path.y, path.z >= 0.0, origin + (path.x - path.y) * ray);
}

const LEVEL = vec3f(1.0, 0.0, 1.0);

// The sphere on the axis at the height where the ray enters the endless tube is the part of a capsule that it meets.
fn hit_capsule(origin: vec3f, ray: vec3f, size: vec3f) -> Hit {
    let path = pass_by(origin * LEVEL, ray * LEVEL, size.x);
    let height = clamp(origin.y + (path.x - path.y) * ray.y, -size.y, size.y);
    return hit_sphere(origin - vec3f(0.0, height, 0.0), ray, size.x);
}

fn hit_cylinder(origin: vec3f, ray: vec3f, size: vec3f) -> Hit {
    let path = pass_by(origin * LEVEL, ray * LEVEL, size.x);
    let rise = off_axis(ray).y;
    let cap = (-side_of(rise) * size.y - origin.y) / rise;
    let entry = max(path.x - path.y, cap);
    let exit = min(path.x + path.y, (side_of(rise) * size.y - origin.y) / rise);
    let normal = select((origin + entry * ray) * LEVEL, vec3f(0.0, -side_of(rise), 0.0), entry == cap);
    return hit_at(entry, path.z >= 0.0 && entry <= exit, normal);
}

fn hit_plane(origin: vec3f, ray: vec3f) -> Hit {
    return hit_at(-origin.y / off_axis(ray).y, true, vec3f(0.0, select(-1.0, 1.0, origin.y > 0.0), 0.0));
}

fn to_shape(candidate: u32) -> mat3x3f {
    return mat3x3f(candidates[candidate].x_axis, candidates[candidate].y_axis, candidates[candidate].z_axis);
}

// A mesh is searched only as far as `limit`.
fn intersect(view: u32, candidate: u32, eye_ray: vec3f, limit: f32) -> Hit {
    let origin = candidates[candidate].origin;
    let size = candidates[candidate].size;
    let ray = to_shape(candidate) * eye_ray;
    switch candidates[candidate].shape {
        case BOX: { return hit_box(origin, ray, size); }
        case ELLIPSOID: { return hit_sphere(origin, ray, 1.0); }
        case CAPSULE: { return hit_capsule(origin, ray, size); }
        case CYLINDER: { return hit_cylinder(origin, ray, size); }
        case PLANE: { return hit_plane(origin, ray); }
        default: {
            if WITH_MESHES {
                return hit_mesh(view, candidates[candidate].mesh, origin, ray, limit);
            }
            return hit_at(0.0, false, ray);
        }
    }
}

var<private> shape_tests = 0u;

struct Traced {
    hit: Hit,
    // NONE for the sky.
    candidate: u32,
    // Whether the ray would hit the sought body if nothing were in the way.
    on_sought: bool,
}

// Follows a ray that passes through `pixel`. `sought` is the id of a body, or 0.
fn trace(view: u32, pixel: vec2u, ray: vec3f, sought: u32) -> Traced {
    let table = views[view].first_word;
    let first = views[view].first_candidate;
    let words = mask_words(tables[table]);
    let masks = table + 1u + (band_of(pixel, batch.size) + vec2u(0u, BANDS)) * words;
    var best = Traced(hit_at(batch.far, true, vec3f(0.0)), NONE, false);
    var word = 0u;
    var bits = 0u;
    loop {
        while bits == 0u && word < words {
            bits = tables[masks.x + word] & tables[masks.y + word];
            word++;
        }
        if bits == 0u {
            break;
        }
        let candidate = first + (word - 1u) * 32u + firstTrailingBit(bits);
        bits &= bits - 1u;
        let is_sought = sought != 0u && candidates[candidate].whole == sought;
        if !is_sought && candidates[candidate].nearest > best.hit.depth {
            if sought == 0u && candidates[candidate].nearest_of_rest > best.hit.depth {
                break;
            }
            continue;
        }
        shape_tests++;
        let hit = intersect(view, candidate, ray, select(best.hit.depth, batch.far, is_sought));
        if hit.depth >= batch.near && hit.depth <= batch.far {
            best.on_sought |= is_sought;
            var wins = hit.depth < best.hit.depth;
            if hit.depth == best.hit.depth {
                wins = best.candidate == NONE || candidates[candidate].id <= candidates[best.candidate].id;
            }
            if wins {
                best = Traced(hit, candidate, best.on_sought);
            }
        }
    }
    if WITH_MESHES && best.candidate != NONE && candidates[best.candidate].shape == MESH {
        best.hit.normal = mesh_normal(candidates[best.candidate].mesh, best.hit.triangle, to_shape(best.candidate) * ray);
    }
    return best;
}
