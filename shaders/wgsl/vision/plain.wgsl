// Looking at a scene without materials, in one sun, through a pinhole or a panorama: one ray, shaded once.

// `velocity` is in the eye's frame.
fn flow_of(velocity: vec3f, ray: vec3f, depth: f32) -> vec2f {
    var across = velocity.xy + ray.xy * velocity.z;
    if batch.projection == PANORAMIC {
        let level = max(dot(ray.xz, ray.xz), 1e-12);
        let up = velocity.y - ray.y * dot(velocity, ray);
        across = vec2f((ray.x * velocity.z - ray.z * velocity.x) / level, up / sqrt(level));
    }
    return across * vec2f(1.0, -1.0) / (depth * batch.pixel_size);
}

// `point` lies within `pixel`.
fn look(view: u32, pixel: vec2u, point: vec2f, samples: u32, sought: u32) -> Pixel {
    let ray = ray_through(point);
    let traced = trace(view, pixel, ray_from_eye(ray), sought);
    let candidate = traced.candidate;
    let depth = traced.hit.depth;
    var seen = Pixel(0u, candidate, 0.0, vec3f(0.0), vec2f(0.0), 0u, traced.on_sought);
    var color = unpack4x8unorm(batch.sky).rgb;
    if candidate != NONE {
        let record = candidates[candidate].record;
        seen.depth = depth;
        seen.normal = axes(views[view].rotation) * normalize(normalize(traced.hit.normal) * to_shape(candidate));
        let daylight = batch.ambient + batch.sun * max(dot(seen.normal, batch.towards_sun), 0.0);
        let light = select(records[record].light, daylight, records[record].light < 0.0) + records[record].glow;
        let place = candidates[candidate].origin + depth * (to_shape(candidate) * ray);
        color = entity_color(record, place, traced.hit.normal) * light;
        if WITH_MESHES && candidates[candidate].shape == MESH {
            color *= unpack4x8unorm(assets[triangle_entry(candidate, traced.hit.triangle) + 2u].w).rgb;
        }
        if WITH_MOTION && records[record].moves != 0u {
            seen.flow = flow_of(velocity_at(view, record, ray * depth), ray, depth);
            seen.shift = shift_of(seen.flow, 0.0);
        }
    }
    // The sky lies at `far`.
    seen.color = pack4x8unorm(vec4f(through_fog(color, batch.extinction * depth * length(ray), batch.fog_color), 0.0));
    return seen;
}
