// Looking at any scene through any lens. A ray passes from one surface to the next for as long as they let light through.

// What one ray shows. It is that of a `Pixel`, with the normal in the eye's frame.
struct Sample {
    color: vec3f,
    candidate: u32,
    depth: f32,
    normal: vec3f,
    flicker: f32,
    on_sought: bool,
}

fn fogged(view: u32, color: vec3f, distance: f32) -> vec3f {
    let ambience = ambience_of(view);
    return saturate(through_fog(color, ambience.extinction * distance, ambience.fog_color));
}

// Its branches are not nested where they need not be, since each level holds two more scalar registers throughout.
fn follow(view: u32, pixel: vec2u, point: vec2f, samples: u32, sought: u32) -> Sample {
    var seen = Sample(vec3f(0.0), NONE, 0.0, vec3f(0.0), 0.0, false);
    let beam = beam_through(point);
    let listed_under = culling_pixel(pixel, beam.direction);
    var ray = ray_from_eye(beam.direction);
    ray.origin = beam.origin;
    // A pixel outside its lens has no ray, and is black.
    var transmittance = f32(any(beam.direction != vec3f(0.0)));
    for (var count = 1u; transmittance >= MIN_TRANSMITTANCE; count++) {
        let traced = trace(view, listed_under, ray, sought);
        let depth = traced.hit.depth;
        seen.on_sought = select(seen.on_sought, traced.on_sought, seen.candidate == NONE);
        if traced.candidate == NONE {
            break;
        }
        let shadows = shadows_at(view, ray.origin + depth * (1.0 - SHADOW_BIAS) * ray.direction);
        let layer = layer_of(view, traced, beam, samples, shadows);
        ray.near = depth * (1.0 + FLUSH);
        ray.last_id = candidates[traced.candidate].id;
        ray.next_rank = 1u;
        if candidates[traced.candidate].shape == MESH {
            ray.next_rank += assets[triangle_entry(traced.candidate, traced.hit.triangle)].w;
        }
        let opacity = select(layer.opacity, 1.0, count == MAX_LAYERS);
        seen.color += transmittance * opacity * fogged(view, layer.color, depth * length(ray.direction));
        transmittance *= 1.0 - opacity;
        if seen.candidate == NONE && (layer.is_solid || transmittance < MIN_TRANSMITTANCE) {
            seen = Sample(seen.color, traced.candidate, depth, layer.normal, layer.flicker, seen.on_sought);
        }
    }
    if transmittance >= MIN_TRANSMITTANCE {
        seen.color += transmittance * fogged(view, sky_along(view, beam, samples), batch.far * length(ray.direction));
    }
    return seen;
}

// `point` lies within `pixel`. The colour is the mean of `samples` × `samples` rays around it, and the rest is its own.
fn look(view: u32, pixel: vec2u, point: vec2f, samples: u32, sought: u32) -> Pixel {
    let count = samples * samples;
    var sum = vec3f(0.0);
    var seen: Sample;
    // The point's own ray comes last. With an odd number it is one of the samples too.
    for (var turn = 0u; turn < count + 1u - count % 2u; turn++) {
        let index = (turn + 1u + count / 2u) % count;
        let offset = (vec2f(vec2u(index % samples, index / samples)) + 0.5) / f32(samples) - 0.5;
        seen = follow(view, pixel, point + select(offset, vec2f(0.0), turn == count), samples, sought);
        sum += select(seen.color, vec3f(0.0), turn == count);
    }
    var flow = vec2f(0.0);
    if seen.candidate != NONE && records[candidates[seen.candidate].record].moves != 0u {
        let beam = beam_through(point);
        let velocity = velocity_at(view, candidates[seen.candidate].record, beam.origin + seen.depth * beam.direction);
        flow = flow_in(beam, velocity, seen.depth);
    }
    let color = pack4x8unorm(vec4f(sum / f32(count), 0.0));
    let normal = axes(views[view].rotation) * seen.normal;
    return Pixel(color, seen.candidate, seen.depth, normal, flow, shift_of(flow, seen.flicker), seen.on_sought);
}
