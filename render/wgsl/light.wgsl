// The light on a surface. It adds up as it does for eyes, but the sun is warm, the sky cool, and the sun casts shadows.

// What the ambient light is multiplied by, from above and from below.
const FROM_SKY = vec3f(0.95, 0.99, 1.06);
const FROM_GROUND = vec3f(0.8, 0.77, 0.74);
const SUN_TINT = vec3f(1.12, 1.02, 0.86);

// Where a point lies in one of the sun's maps, from −1 to 1, and its depth there.
fn in_sun_map(map: u32, point: vec3f, normal: vec3f) -> vec3f {
    // Lifted off its surface, which would otherwise shade itself in stripes.
    return (frame.to_clip[1u + map] * vec4f(point + 1.3 * frame.texels[map] * normal, 1.0)).xyz;
}

// The share of the sun that reaches a point.
fn sunshine(point: vec3f, normal: vec3f) -> f32 {
    let near = in_sun_map(0u, point, normal);
    let is_near = max(abs(near.x), abs(near.y)) < 0.99 && abs(near.z - 0.5) < 0.5;
    let at = select(in_sun_map(1u, point, normal), near, is_near);
    let map = u32(!is_near);
    let uv = 0.5 + vec2f(0.5, -0.5) * at.xy;
    let reach = 0.55 / f32(textureDimensions(sun_maps).x);
    let depth = min(at.z, 1.0);
    let lit = textureSampleCompareLevel(sun_maps, sun_sampler, uv + vec2f(reach, reach), map, depth)
        + textureSampleCompareLevel(sun_maps, sun_sampler, uv + vec2f(reach, -reach), map, depth)
        + textureSampleCompareLevel(sun_maps, sun_sampler, uv + vec2f(-reach, reach), map, depth)
        + textureSampleCompareLevel(sun_maps, sun_sampler, uv - vec2f(reach, reach), map, depth);
    // Shadows fade out towards the edge of the far map.
    return mix(lit / 4.0, 1.0, f32(map) * smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y))));
}

struct Lit {
    diffuse: vec3f,
    specular: vec3f,
}

fn highlight(normal: vec3f, to_source: vec3f, to_eye: vec3f, shininess: f32) -> f32 {
    return pow(max(dot(normal, normalize(to_source + to_eye)), 1e-6), shininess);
}

fn add_lamp(lit: ptr<function, Lit>, lamp: Lamp, point: vec3f, normal: vec3f, shininess: f32) {
    let to_world = mat3x3f(frame.right, frame.up, -frame.ahead);
    let is_headlight = lamp.is_headlight != 0u;
    let direction = select(lamp.direction, to_world * lamp.direction, is_headlight);
    var to_lamp = -direction;
    var strength = 1.0;
    if lamp.is_directional == 0u {
        let way = select(lamp.position - frame.eye, to_world * lamp.position, is_headlight) - point;
        let distance = max(length(way), 1e-6);
        to_lamp = way / distance;
        let cosine = -dot(to_lamp, direction);
        let falloff = max(dot(lamp.attenuation.xyz, vec3f(1.0, distance, distance * distance)), 1e-12);
        strength = select(0.0, pow(max(cosine, 1e-20), lamp.exponent) / falloff, cosine >= lamp.min_cosine);
    }
    let facing = max(dot(normal, to_lamp), 0.0);
    (*lit).diffuse += strength * (lamp.ambient + facing * lamp.diffuse);
    (*lit).specular += strength * sign(facing) * highlight(normal, to_lamp, normalize(-point), shininess) * lamp.specular;
}

// `openness` is the share of the ambient light that gets to it.
fn light_at(point: vec3f, normal: vec3f, shininess: f32, openness: f32) -> Lit {
    var lit = Lit(frame.ambient * openness * mix(FROM_GROUND, FROM_SKY, 0.5 + 0.5 * normal.y), vec3f(0.0));
    let facing = dot(normal, frame.towards_sun);
    if facing > 0.0 {
        let sun = frame.sun * SUN_TINT * sunshine(point, normal);
        lit.diffuse += facing * sun;
        lit.specular = highlight(normal, frame.towards_sun, normalize(-point), shininess) * sun;
    }
    for (var lamp = 0u; lamp < frame.lamps; lamp++) {
        add_lamp(&lit, lamps[lamp], point, normal, shininess);
    }
    return lit;
}
