// The rays of any lens.

// A ray in the eye's frame. Its direction is zero where the lens forms no image.
struct Beam {
    origin: vec3f,
    direction: vec3f,
    // How the direction changes from one pixel to the next; for an orthographic view, how the origin does.
    right: vec3f,
    down: vec3f,
}

fn beam_through(point: vec2f) -> Beam {
    if batch.rays != NONE {
        let pixel = min(vec2u(point), batch.size - 1u);
        let entry = assets[assets[0].w + batch.rays].x + 3u * (pixel.y * batch.size.x + pixel.x);
        let right = bitcast<vec3f>(assets[entry + 1u].xyz);
        let down = bitcast<vec3f>(assets[entry + 2u].xyz);
        let off_centre = point - vec2f(pixel) - 0.5;
        let direction = bitcast<vec3f>(assets[entry].xyz) + off_centre.x * right + off_centre.y * down;
        let stretch = select(1.0, inverseSqrt(max(dot(direction, direction), 1e-12)), batch.projection == PANORAMIC);
        return Beam(vec3f(0.0), direction * stretch, right, down);
    }
    let ray = ray_through(point);
    let pitch = batch.pixel_size;
    if batch.projection == PANORAMIC {
        let level = max(length(ray.xz), 1e-6);
        let down = vec3f(ray.y * ray.x / level, -level, ray.y * ray.z / level);
        return Beam(vec3f(0.0), ray, vec3f(-ray.z, 0.0, ray.x) * pitch.x, down * pitch.y);
    }
    let offset = select(vec3f(0.0), vec3f(ray.xy, 0.0), batch.projection == ORTHOGRAPHIC);
    return Beam(offset, ray - offset, vec3f(pitch.x, 0.0, 0.0), vec3f(0.0, -pitch.y, 0.0));
}

// What `right` and `down` are multiplied by at a depth.
fn spread_at(depth: f32) -> f32 {
    return select(depth, 1.0, batch.projection == ORTHOGRAPHIC);
}

// The pixel under which a ray's candidates are listed: its own, or with a table of rays that of the stand-in lens.
fn culling_pixel(pixel: vec2u, ray: vec3f) -> vec2u {
    if batch.rays == NONE {
        return pixel;
    }
    var at = ray.xy;
    if batch.projection == PANORAMIC {
        at = vec2f(atan2(ray.x, -ray.z + select(0.0, 1e-9, ray.z == 0.0)), atan2(ray.y, max(length(ray.xz), 1e-9)));
    }
    let point = at * vec2f(1.0, -1.0) / batch.pixel_size + batch.centre;
    return min(vec2u(max(point, vec2f(0.0))), batch.size - 1u);
}

// The pixels a second by which a velocity moves the point that a beam meets at a depth.
fn flow_in(beam: Beam, velocity: vec3f, depth: f32) -> vec2f {
    let across = cross(beam.down, beam.direction);
    let along = cross(beam.direction, beam.right);
    let volume = dot(beam.right, across) * spread_at(depth);
    return select(vec2f(0.0), vec2f(dot(velocity, across), dot(velocity, along)) / volume, volume != 0.0);
}
