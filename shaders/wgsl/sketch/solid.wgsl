// The twins of `Solid::contact`, `Solid::hides` and `Solid::separation` in motion/src/.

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

// How far a solid reaches from its centre along a unit direction.
fn support(solid: Obstacle, direction: vec3f) -> f32 {
    let local = abs(direction * solid.axes);
    let sideways = select(dot(local.xz, solid.half.xz), solid.half.x * length(local.xz), solid.is_round != 0u);
    return sideways + local.y * solid.half.y + solid.rounding;
}

fn wider(one: vec4f, other: vec4f) -> vec4f {
    return select(one, other, other.w > one.w);
}

// The gap from a face of `own` to `other`, with the direction that leads `own` away.
fn beyond_face(own: Obstacle, other: Obstacle, axis: vec3f, half: f32) -> vec4f {
    let along = dot(own.centre - other.centre, axis);
    return vec4f(select(axis, -axis, along < 0.0), abs(along) - half - own.rounding - support(other, axis));
}

fn beyond_faces(own: Obstacle, other: Obstacle) -> vec4f {
    let cap = beyond_face(own, other, own.axes[1], own.half.y);
    if own.is_round != 0u {
        return cap;
    }
    let side = beyond_face(own, other, own.axes[0], own.half.x);
    return wider(wider(cap, side), beyond_face(own, other, own.axes[2], own.half.z));
}

// The gap along the way out of `other` from the point of the axis of `own` that is nearest to `towards`.
fn beyond_axis(own: Obstacle, other: Obstacle, towards: vec3f) -> vec4f {
    let shift = own.axes[1] * clamp(dot(towards - own.centre, own.axes[1]), -own.half.y, own.half.y);
    let touch = contact(other, own.centre + shift);
    return vec4f(touch.xyz, touch.w - dot(shift, touch.xyz) - support(own, touch.xyz));
}

// The way that leads `own` away from `other` in xyz, and in w a gap that is never more than the true one.
fn separation(own: Obstacle, other: Obstacle) -> vec4f {
    let are_upright = min(abs(own.axes[1].y), abs(other.axes[1].y)) > UPRIGHT;
    let is_pillar = are_upright && (own.half.x == 0.0 || other.is_round != 0u);
    let is_summed = own.is_round != 0u && (is_pillar || own.half.x + own.half.y == 0.0);
    var grown = other;
    if is_summed {
        grown.half += own.half;
        grown.rounding += own.rounding;
    }
    let touch = contact(grown, own.centre);
    if is_summed {
        return touch;
    }
    let from_own = wider(beyond_axis(own, other, own.centre - touch.w * touch.xyz), beyond_faces(own, other));
    let from_other = wider(beyond_axis(other, own, own.centre), beyond_faces(other, own));
    return wider(from_own, vec4f(-from_other.xyz, from_other.w));
}
