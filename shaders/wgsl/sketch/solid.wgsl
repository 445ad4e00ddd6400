// The twins of `Solid::contact` and `Solid::hides` in motion/src/solid.rs.

// The way out in xyz, and the signed distance in w.
fn contact(solid: Obstacle, world_point: vec3f) -> vec4f {
    let point = (world_point - solid.centre) * solid.axes;
    let signs = select(vec3f(1.0), vec3f(-1.0), point < vec3f(0.0));
    var beyond = abs(point) - solid.half;
    var sideways = vec3f(signs.x, 0.0, 0.0);
    if solid.is_round != 0u {
        let radial = length(point.xz);
        beyond = vec3f(radial - solid.half.x, beyond.y, -1e30);
        sideways = select(vec3f(1.0, 0.0, 0.0), vec3f(point.x, 0.0, point.z) / max(radial, 1e-9), radial > 1e-9);
    }
    let outside = max(beyond, vec3f(0.0));
    var distance = length(outside);
    var share = outside / max(distance, 1e-9);
    if distance <= 1e-9 {
        distance = max(beyond.x, max(beyond.y, beyond.z));
        share = select(select(vec3f(0, 0, 1), vec3f(0, 1, 0), distance == beyond.y), vec3f(1, 0, 0), distance == beyond.x);
    }
    return vec4f(solid.axes * (sideways * share.x + vec3f(0.0, share.yz) * signs), distance - solid.rounding);
}

fn hides(solid: Obstacle, start: vec3f, end: vec3f) -> bool {
    let origin = (start - solid.centre) * solid.axes;
    let straight = (end - start) * solid.axes;
    let way = select(straight, vec3f(1e-9), abs(straight) < vec3f(1e-9));
    let half = solid.half + solid.rounding;
    let entries = -origin / way - half / abs(way);
    let exits = -origin / way + half / abs(way);
    var entry = max(entries.x, max(entries.y, entries.z));
    var exit = min(exits.x, min(exits.y, exits.z));
    if solid.is_round != 0u {
        let rate = dot(way.xz, way.xz);
        let nearest = -dot(origin.xz, way.xz) / rate;
        let miss = origin.xz + way.xz * nearest;
        let spread = sqrt(max(half.x * half.x - dot(miss, miss), 0.0) / rate);
        entry = max(entry, nearest - spread);
        exit = min(exit, nearest + spread);
    }
    return max(entry, 0.0) < min(exit, 1.0);
}
