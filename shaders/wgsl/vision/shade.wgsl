// What a traced ray shows: its colour, its normal and its movement on the screen.

struct Shaded {
    color: u32,
    // In the world's frame.
    normal: vec3f,
    // Pixels per second, to the right and down, as a still eye would see it.
    flow: vec2f,
}

fn through_fog(color: vec3f, distance: f32) -> u32 {
    let clear = exp(-min(batch.extinction * distance, 80.0));
    return pack4x8unorm(vec4f(mix(unpack4x8unorm(batch.fog_color).rgb, color, clear), 0.0));
}

fn base_color(candidate: u32, hit: Hit, eye_ray: vec3f) -> vec3f {
    let record = candidates[candidate].record;
    let shape = candidates[candidate].shape;
    var color = records[record].color;
    let checker_size = records[record].checker_size;
    if checker_size > 0.0 {
        let scale = select(vec3f(1.0), records[record].size, shape == ELLIPSOID || shape == MESH);
        let point = (candidates[candidate].origin + hit.depth * (to_shape(candidate) * eye_ray)) * scale;
        // Just under the surface, so that a face that lies between two cubes shows one of them.
        let cube = floor(point / checker_size - 0.01 * normalize(hit.normal));
        color = select(color, records[record].checker_color, fract((cube.x + cube.y + cube.z) / 2.0) > 0.25);
    }
    let plain = unpack4x8unorm(color).rgb;
    if WITH_MESHES && shape == MESH {
        let ray = to_shape(candidate) * eye_ray;
        return plain * mesh_color(candidates[candidate].mesh, hit, candidates[candidate].origin, ray);
    }
    return plain;
}

// `velocity` is in the eye's frame.
fn flow_of(velocity: vec3f, ray: vec3f, depth: f32) -> vec2f {
    var across = velocity.xy + ray.xy * velocity.z;
    if batch.panoramic != 0u {
        let level = max(dot(ray.xz, ray.xz), 1e-12);
        let up = velocity.y - ray.y * dot(velocity, ray);
        across = vec2f((ray.x * velocity.z - ray.z * velocity.x) / level, up / sqrt(level));
    }
    return across * vec2f(1.0, -1.0) / (depth * batch.pixel_size);
}

fn shade(view: u32, ray: vec3f, traced: Traced) -> Shaded {
    if traced.candidate == NONE {
        return Shaded(through_fog(unpack4x8unorm(batch.sky).rgb, batch.far * length(ray)), vec3f(0.0), vec2f(0.0));
    }
    let record = candidates[traced.candidate].record;
    let depth = traced.hit.depth;
    let to_world = axes(views[view].rotation);
    let normal = to_world * normalize(normalize(traced.hit.normal) * to_shape(traced.candidate));
    let daylight = batch.ambient + batch.sun * max(dot(normal, batch.towards_sun), 0.0);
    let light = select(records[record].light, daylight, records[record].light < 0.0) + records[record].glow;
    let color = through_fog(base_color(traced.candidate, traced.hit, ray) * light, depth * length(ray));
    if WITH_MOTION && records[record].moves != 0u {
        let arm = views[view].position - records[record].centre + to_world * ray * depth;
        let velocity = records[record].velocity + cross(records[record].spin, arm);
        return Shaded(color, normal, flow_of(velocity * to_world, ray, depth));
    }
    return Shaded(color, normal, vec2f(0.0));
}

fn shift_of(flow: vec2f) -> u32 {
    return pack4x8unorm(vec4f(abs(flow) * MOTION_SECONDS * f32(MAX_SIDE) / vec2f(batch.size), 0.0, 0.0));
}
