// The sky, and the haze and smoke before it.

const SUNLIGHT = vec3f(1.0, 0.93, 0.8);
// Smoke lies this deep on the ground, in metres, so that it can be seen into from above.
const SMOKE_DEPTH = 3.0;

fn sky_along(direction: vec3f) -> vec3f {
    let pole = select(frame.nadir, frame.zenith, direction.y > 0.0);
    let towards_sun = max(dot(direction, frame.towards_sun), 0.0);
    let squared = towards_sun * towards_sun;
    let glare = min(frame.sun, 0.6) * 0.3 * squared * squared * squared * squared;
    return mix(pole, frame.horizon, exp(-6.0 * abs(direction.y))) + glare * SUNLIGHT;
}

// What is too bright keeps its hue. Cutting each channel off would turn a sunlit orange yellow.
fn within_range(color: vec3f) -> vec3f {
    return color / max(max(color.r, color.g), max(color.b, 1.0));
}

// A colour at a point, as it reaches the camera.
fn through_air(color: vec3f, point: vec3f) -> vec3f {
    let distance = length(point);
    // Haze starts behind what the camera looks at, however far off that is.
    let haze = 1.0 - exp(-max(distance - frame.focus, 0.0) / max(6.0 * frame.focus, 250.0));
    let hazy = mix(within_range(color), sky_along(vec3f(point.x, max(point.y, 0.0), point.z) / distance), haze);
    let top = frame.ground + SMOKE_DEPTH - frame.eye.y;
    let in_smoke = saturate((top - min(point.y, 0.0)) / max(abs(point.y), 1e-6));
    return mix(frame.fog_color, hazy, exp(-frame.extinction * distance * in_smoke));
}

struct SkyCorner {
    @builtin(position) position: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn sky_corner(@builtin(vertex_index) corner: u32) -> SkyCorner {
    let at = 1.5 * triangle_corner(corner);
    let slopes = at * frame.size / (2.0 * frame.focal_length);
    return SkyCorner(vec4f(at, 0.0, 1.0), frame.ahead + slopes.x * frame.right + slopes.y * frame.up);
}

@fragment
fn sky(at: SkyCorner) -> @location(0) vec4f {
    let right = dpdx(at.direction);
    let down = dpdy(at.direction);
    let direction = normalize(at.direction);
    var color = sky_along(direction);
    if (frame.flags & HAS_SKYBOX) != 0u {
        color = sample_chart(base_texture, base_sampler, cube_chart(at.direction), right, down).rgb;
    }
    let in_smoke = max(frame.ground + SMOKE_DEPTH - frame.eye.y, 0.0) / max(direction.y, 1e-3);
    return vec4f(mix(frame.fog_color, color, exp(-frame.extinction * in_smoke)), 1.0);
}
