// What both ways to `look` share: that of plain.wgsl, and that of layers.wgsl.

// What a point of the image shows.
struct Pixel {
    color: u32,
    // NONE for the sky, whose depth, normal and flow are 0.
    candidate: u32,
    depth: f32,
    // In the world's frame.
    normal: vec3f,
    // Pixels per second, to the right and down, as a still eye would see it.
    flow: vec2f,
    shift: u32,
    // See `Traced`.
    on_sought: bool,
}

fn through_fog(color: vec3f, optical_depth: f32, fog_color: u32) -> vec3f {
    return mix(unpack4x8unorm(fog_color).rgb, color, exp(-min(optical_depth, 80.0)));
}

// The entity's own colour or its checker's. `point` and `normal` are in the shape's frame.
fn entity_color(record: u32, point: vec3f, normal: vec3f) -> vec3f {
    var color = records[record].color;
    let checker_size = records[record].checker_size;
    if checker_size > 0.0 {
        // Just under the surface, so that a face that lies between two cubes shows one of them.
        let cube = floor(point * scale_of(record) / checker_size - 0.01 * normalize(normal));
        color = select(color, records[record].checker_color, fract((cube.x + cube.y + cube.z) / 2.0) > 0.25);
    }
    return unpack4x8unorm(color).rgb;
}

// Of a point of an entity. Both are in the eye's frame.
fn velocity_at(view: u32, record: u32, point: vec3f) -> vec3f {
    let to_world = axes(views[view].rotation);
    let arm = views[view].position - records[record].centre + to_world * point;
    return (records[record].velocity + cross(records[record].spin, arm)) * to_world;
}

fn shift_of(flow: vec2f, flicker: f32) -> u32 {
    let cells = abs(flow) * MOTION_SECONDS * f32(MAX_SIDE) / vec2f(batch.size);
    return pack4x8unorm(vec4f(cells.x + flicker, cells.y, 0.0, 0.0));
}
