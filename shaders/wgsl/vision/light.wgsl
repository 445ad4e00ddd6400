// The sun, the lamps, their shadows and the sky. Points and directions are in the eye's frame.

fn ambience_of(view: u32) -> Ambience {
    let entry = assets[0].y + 3u * views[view].lighting;
    let air = assets[entry];
    let sky = assets[entry + 1u];
    let sources = assets[entry + 2u];
    let amounts = bitcast<vec2f>(air.xy);
    return Ambience(amounts.x, amounts.y, air.z, air.w, sky.x, sky.y, sky.z, sky.w, sources.x, sources.y, sources.zw);
}

fn source_in_view(view: u32, index: u32) -> Source {
    let entry = assets[0].z + 6u * index;
    let aim = bitcast<vec4f>(assets[entry + 1u]);
    let diffuse = bitcast<vec4f>(assets[entry + 2u]);
    let specular = bitcast<vec4f>(assets[entry + 3u]);
    let ambient = bitcast<vec4f>(assets[entry + 4u]);
    var source = Source(
        bitcast<vec3f>(assets[entry].xyz), assets[entry].w,
        aim.xyz, aim.w,
        diffuse.xyz, diffuse.w,
        specular.xyz, specular.w,
        ambient.xyz, ambient.w,
        vec3u(0u), bitcast<f32>(assets[entry + 5u].w),
    );
    if (source.flags & HEADLIGHT) == 0u {
        let to_world = axes(views[view].rotation);
        source.position = (source.position - views[view].position) * to_world;
        source.direction = source.direction * to_world;
    }
    return source;
}

fn is_blocked(view: u32, ray: Ray, limit: f32) -> bool {
    let first = views[view].first_candidate;
    for (var candidate = first; candidate < first + tables[views[view].first_word]; candidate++) {
        if (candidates[candidate].flags & CASTS_NO_SHADOW) == 0u && intersect(view, candidate, ray, limit).depth < limit {
            return true;
        }
    }
    return false;
}

// A bit for each source that something keeps from a point.
fn shadows_at(view: u32, point: vec3f) -> u32 {
    let ambience = ambience_of(view);
    var shadows = 0u;
    for (var index = 0u; index < ambience.source_count; index++) {
        let source = source_in_view(view, ambience.first_source + index);
        if (source.flags & SHADOWS) != 0u {
            // A lamp shines out of the shape that it is in, as an eye sees out of it.
            var ray = Ray(source.position, point - source.position, SHADOW_BIAS, NONE, NONE, 1.0);
            var limit = 1.0 - SHADOW_BIAS;
            if (source.flags & DIRECTIONAL) != 0u {
                ray = Ray(point, -source.direction, 0.0, NONE, NONE, -1.0);
                limit = 1e9;
            }
            shadows |= u32(is_blocked(view, ray, limit)) << index;
        }
    }
    return shadows;
}

// What a surface's colour is multiplied by, and what its `specular` is.
struct Lit {
    diffuse: vec3f,
    specular: vec3f,
}

fn power(base: f32, exponent: f32) -> f32 {
    return exp2(exponent * log2(max(base, 1e-20)));
}

fn unit_along(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

// Blinn and Phong's model, as in OpenGL.
fn light_at(view: u32, point: vec3f, normal: vec3f, shininess: f32, shadows: u32) -> Lit {
    let ambience = ambience_of(view);
    let to_eye = select(unit_along(-point), vec3f(0.0, 0.0, 1.0), batch.projection == ORTHOGRAPHIC);
    var lit = Lit(vec3f(ambience.ambient), vec3f(0.0));
    for (var index = 0u; index < ambience.source_count; index++) {
        let source = source_in_view(view, ambience.first_source + index);
        var to_source = -source.direction;
        var strength = 1.0;
        if (source.flags & DIRECTIONAL) == 0u {
            let distance = length(source.position - point);
            to_source = unit_along(source.position - point);
            let cosine = -dot(to_source, source.direction);
            let falloff = source.constant + distance * (source.linear + distance * source.quadratic);
            strength = select(0.0, power(cosine, source.exponent) / max(falloff, 1e-12), cosine >= source.min_cosine);
        }
        lit.diffuse += strength * source.ambient;
        let facing = dot(normal, to_source);
        if facing > 0.0 && ((shadows >> index) & 1u) == 0u {
            lit.diffuse += strength * facing * source.diffuse;
            lit.specular += strength * power(dot(normal, unit_along(to_source + to_eye)), shininess) * source.specular;
        }
    }
    return lit;
}

fn sky_along(view: u32, beam: Beam, samples: u32) -> vec3f {
    let ambience = ambience_of(view);
    let to_world = axes(views[view].rotation);
    let direction = to_world * beam.direction;
    if ambience.skybox != NONE {
        let spread = f32(batch.projection != ORTHOGRAPHIC) / f32(samples);
        let header = texture_header(ambience.skybox);
        return sample_texture(header, cube_chart(direction), to_world * beam.right * spread, to_world * beam.down * spread).rgb;
    }
    let rise = unit_along(direction).y;
    let pole = select(ambience.nadir, ambience.zenith, rise > 0.0);
    return mix(unpack4x8unorm(ambience.horizon).rgb, unpack4x8unorm(pole).rgb, abs(rise));
}
