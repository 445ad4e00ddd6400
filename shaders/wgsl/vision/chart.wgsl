// Where a point of a shape lies in a texture.

struct Chart {
    uv: vec2f,
    // The gradients of u and v in the shape's frame. Their signs do not matter.
    u_gradient: vec3f,
    v_gradient: vec3f,
    // Of a cube.
    face: u32,
}

// OpenGL's cube map.
fn cube_chart(direction: vec3f) -> Chart {
    let size = abs(direction);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    let unit = vec3f(vec3u(axis) == vec3u(0u, 1u, 2u));
    let along = dot(unit, direction);
    let normal = unit * side_of(along);
    let major = max(abs(along), 1e-20);
    let right = vec3f(normal.z + unit.y, 0.0, -normal.x);
    let down = vec3f(0.0, unit.y - 1.0, normal.y);
    let at = vec2f(dot(right, direction), dot(down, direction)) / major;
    let face = 2u * axis + u32(along < 0.0);
    return Chart(0.5 + 0.5 * at, (right - at.x * normal) / (2.0 * major), (down - at.y * normal) / (2.0 * major), face);
}

// The chart of a point that was multiplied by `scale`, for the point itself.
fn rescaled(chart: Chart, scale: vec3f) -> Chart {
    return Chart(chart.uv, chart.u_gradient * scale, chart.v_gradient * scale, chart.face);
}

fn flat_chart(point: vec3f) -> Chart {
    return Chart(point.xz, vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), 0u);
}

// Around Y from +X, and from the top down. A cylinder's ends and a capsule's caps each have a whole picture, as in MuJoCo.
fn round_chart(shape: u32, point: vec3f, normal: vec3f, half_height: f32) -> Chart {
    if shape == CYLINDER && abs(normal.y) > 0.5 {
        return Chart(0.5 + vec2f(0.5, -0.5) * point.xz, vec3f(0.5, 0.0, 0.0), vec3f(0.0, 0.0, 0.5), 0u);
    }
    let level = max(length(point.xz), 1e-6);
    let u = fract(atan2(-point.z, point.x + select(0.0, 1e-9, point.x == 0.0)) / (2.0 * PI));
    var v = 0.5 - 0.5 * point.y / max(half_height, 1e-6);
    var slope = 0.5 / max(half_height, 1e-6);
    let rise = select(abs(point.y) - half_height, point.y, shape == ELLIPSOID);
    let latitude = atan2(rise, level) / PI;
    if shape == ELLIPSOID {
        v = 0.5 - latitude;
        slope = 1.0 / (PI * level);
    } else if shape == CAPSULE && rise > 0.0 {
        v = select(2.0 * latitude, 1.0 - 2.0 * latitude, point.y > 0.0);
        slope = 2.0 / (PI * level);
    }
    return Chart(vec2f(u, v), vec3f(point.z, 0.0, -point.x) / (2.0 * PI * level * level), vec3f(0.0, slope, 0.0), 0u);
}

// A shape in its own frame: its `size` there, as a `Candidate` has it, and the metres in a unit of that frame.
struct Form {
    shape: u32,
    size: vec3f,
    scale: vec3f,
}

// For all but a mesh's own coordinates. `point` is from the entity's origin, and `normal` is a unit.
fn shape_chart(form: Form, point: vec3f, normal: vec3f, is_cube: bool, is_projected: bool) -> Chart {
    let shape = form.shape;
    let size = form.size;
    let is_in_metres = is_projected || shape == PLANE || shape == MESH;
    if !(is_cube || is_in_metres || shape == BOX) {
        return round_chart(shape, point, normal, size.y);
    }
    let scale = select(1.0 / (size + vec3f(0.0, f32(shape == CAPSULE), 0.0)), form.scale, is_in_metres);
    var scaled = point * scale;
    if is_in_metres && !is_cube {
        return rescaled(flat_chart(scaled), scale);
    }
    if shape == BOX && !is_projected {
        // Rounding would make a picture on a thin board tremble.
        scaled = select(clamp(scaled, vec3f(-0.999999), vec3f(0.999999)), normal, abs(normal) > vec3f(0.5));
    }
    return rescaled(cube_chart(scaled), scale);
}
