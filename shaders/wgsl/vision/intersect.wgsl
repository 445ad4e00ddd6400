// Where a ray enters a shape, in the shape's own frame. Leaving one is no hit, so an eye sees out of what it is in.

struct Hit {
    // HUGE for a miss.
    depth: f32,
    // At any length, facing the ray. A mesh's is found only when the trace is over, which frees registers.
    normal: vec3f,
    // For a mesh.
    triangle: u32,
}

// In the eye's frame. Without materials, all but its direction are those of `ray_from_eye`.
struct Ray {
    origin: vec3f,
    direction: vec3f,
    near: f32,
    // The entity that it has just passed, and the rank after that of the triangle. What is flush with those and comes after
    // them still counts, though it may lie just before `near`.
    last_id: u32,
    next_rank: u32,
    // 1 if it runs the way that sight or light does, and −1 if against it. That tells front faces from back ones.
    sense: f32,
}

fn ray_from_eye(direction: vec3f) -> Ray {
    return Ray(vec3f(0.0), direction, batch.near, NONE, NONE, 1.0);
}

// The least depth at which a ray can meet what has this rank within a candidate. A primitive's is 0.
fn near_for(ray: Ray, candidate: u32, rank: u32) -> f32 {
    if !WITH_MATERIALS {
        return ray.near;
    }
    let id = candidates[candidate].id;
    let comes_after = id > ray.last_id || (id == ray.last_id && rank >= ray.next_rank);
    return ray.near * select(1.0, 1.0 - 2.0 * FLUSH, comes_after);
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

fn hit_plane(origin: vec3f, ray: vec3f, is_culled: bool) -> Hit {
    return hit_at(-origin.y / off_axis(ray).y, !is_culled, vec3f(0.0, select(-1.0, 1.0, origin.y > 0.0), 0.0));
}

fn to_shape(candidate: u32) -> mat3x3f {
    return mat3x3f(candidates[candidate].x_axis, candidates[candidate].y_axis, candidates[candidate].z_axis);
}

// Where a ray starts, in a shape's frame.
fn origin_in(candidate: u32, origin: vec3f) -> vec3f {
    if WITH_MATERIALS {
        return candidates[candidate].origin + to_shape(candidate) * origin;
    }
    return candidates[candidate].origin;
}

// The ray is in the shape's frame.
fn hit_primitive(candidate: u32, origin: vec3f, way: vec3f, sense: f32) -> Hit {
    let size = candidates[candidate].size;
    switch candidates[candidate].shape {
        case BOX: { return hit_box(origin, way, size); }
        case ELLIPSOID: { return hit_sphere(origin, way, 1.0); }
        case CAPSULE: { return hit_capsule(origin, way, size); }
        case CYLINDER: { return hit_cylinder(origin, way, size); }
        default: {
            let is_one_sided = WITH_MATERIALS && (candidates[candidate].flags & ONE_SIDED) != 0u;
            return hit_plane(origin, way, is_one_sided && sense * way.y > 0.0);
        }
    }
}

// A mesh is searched only as far as what is flush with `limit`.
fn intersect(view: u32, candidate: u32, ray: Ray, limit: f32) -> Hit {
    let origin = origin_in(candidate, ray.origin);
    let way = to_shape(candidate) * ray.direction;
    if WITH_MESHES && candidates[candidate].shape == MESH {
        return hit_mesh(view, candidate, Ray(origin, way, ray.near, ray.last_id, ray.next_rank, ray.sense), limit);
    }
    var hit = hit_primitive(candidate, origin, way, ray.sense);
    hit.depth = select(HUGE, hit.depth, hit.depth >= near_for(ray, candidate, 0u));
    return hit;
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
fn trace(view: u32, pixel: vec2u, ray: Ray, sought: u32) -> Traced {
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
        if hit.depth <= batch.far {
            best.on_sought |= is_sought;
            var wins = hit.depth < best.hit.depth * (1.0 + FLUSH);
            // Of two that are flush, the lower id wins.
            if wins && hit.depth >= best.hit.depth * (1.0 - FLUSH) {
                wins = best.candidate == NONE || candidates[candidate].id <= candidates[best.candidate].id;
            }
            if wins {
                best = Traced(hit, candidate, best.on_sought);
            }
        }
    }
    if WITH_MESHES && best.candidate != NONE && candidates[best.candidate].shape == MESH {
        best.hit.normal = mesh_normal(best.candidate, best.hit.triangle, to_shape(best.candidate) * ray.direction);
    }
    return best;
}
