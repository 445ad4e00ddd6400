// What one surface on a ray's way looks like. world/src/mesh/layout.rs has the fields of a triangle's shading.

fn finish_at(index: u32) -> Finish {
    let entry = assets[0].x + 4u * index;
    let words = assets[entry];
    let placing = bitcast<vec4f>(assets[entry + 1u]);
    let numbers = bitcast<vec4f>(assets[entry + 2u]);
    let light = bitcast<vec2f>(assets[entry + 3u].xy);
    return Finish(
        words.x, words.y, words.z, words.w,
        placing.xy, placing.zw,
        numbers.x, numbers.y, numbers.z, numbers.w,
        light.x, light.y, vec2u(0u),
    );
}

// An entity's own finish takes the place of its triangle's, whose textures stay if it has none.
fn finish_of(candidate: u32, shading: u32) -> Finish {
    let own = candidates[candidate].flags >> FINISH_SHIFT;
    var of_part = 0u;
    if shading != NONE {
        of_part = assets[mesh_header(candidate)].w + assets[shading].w;
    }
    var finish = finish_at(select(own, of_part, own == 0u));
    finish.texture = select(finish.texture, finish_at(of_part).texture, finish.texture == NONE);
    return finish;
}

fn to_linear(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

fn to_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(max(color, vec3f(1e-9)), vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}

fn blended_color(shading: u32, weights: vec3f) -> vec4f {
    let words = assets[shading];
    let colors = mat3x4f(unpack4x8unorm(words.x), unpack4x8unorm(words.y), unpack4x8unorm(words.z));
    let blend = colors * weights;
    if assets[shading + 1u].w == 0u {
        return blend;
    }
    let amounts = mat3x3f(to_linear(colors[0].rgb), to_linear(colors[1].rgb), to_linear(colors[2].rgb));
    return vec4f(to_srgb(amounts * weights), blend.a);
}

fn unpack_normal(word: u32) -> vec3f {
    return vec3f((vec3u(word) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) - 512.0;
}

// A hit, in its shape's frame.
struct Spot {
    candidate: u32,
    // The entries of its triangle and of that one's shading, or NONE.
    triangle: u32,
    shading: u32,
    point: vec3f,
    // Of unit length, and facing the ray.
    flat_normal: vec3f,
    // Of its triangle's corners.
    weights: vec3f,
}

// The gradients of the weights of a triangle's second and third corners.
fn weight_gradients(triangle: u32) -> mat2x3f {
    let corners = corners_at(triangle);
    let normal = normal_of(corners);
    let scaled = normal / max(dot(normal, normal), 1e-36);
    return mat2x3f(cross(corners[2] - corners[0], scaled), cross(scaled, corners[1] - corners[0]));
}

fn spot_of(traced: Traced, in_view: vec3f) -> Spot {
    let candidate = traced.candidate;
    var spot = Spot(candidate, NONE, NONE, origin_in(candidate, in_view), unit_along(traced.hit.normal), vec3f(0.0));
    if candidates[candidate].shape == MESH {
        let shadings = assets[mesh_header(candidate)].z;
        spot.triangle = triangle_entry(candidate, traced.hit.triangle);
        spot.shading = select(shadings + 4u * traced.hit.triangle, NONE, shadings == NONE);
        let others = saturate((spot.point - corners_at(spot.triangle)[0]) * weight_gradients(spot.triangle));
        let weights = vec3f(max(1.0 - others.x - others.y, 0.0), others);
        spot.weights = weights / (weights.x + weights.y + weights.z);
    }
    return spot;
}

// In the eye's frame, where the corners of a triangle have these weights.
fn normal_at(spot: Spot, weights: vec3f) -> vec3f {
    var normal = spot.flat_normal;
    if spot.shading != NONE && assets[spot.shading + 1u].x != 0u {
        let words = assets[spot.shading + 1u];
        let blend = mat3x3f(unpack_normal(words.x), unpack_normal(words.y), unpack_normal(words.z)) * weights;
        normal = select(normal, blend * side_of(dot(blend, normal)), dot(blend, blend) > 1.0);
    }
    return unit_along(normal * to_shape(spot.candidate));
}

fn chart_at(spot: Spot, finish: Finish, is_cube: bool) -> Chart {
    let is_projected = (finish.flags & PROJECTED) != 0u;
    var chart: Chart;
    if spot.shading != NONE && assets[spot.shading + 3u].z != 0u && !is_cube && !is_projected {
        let first = bitcast<vec4f>(assets[spot.shading + 2u]);
        let edges = mat2x2f(first.zw - first.xy, bitcast<vec2f>(assets[spot.shading + 3u].xy) - first.xy);
        let gradients = weight_gradients(spot.triangle) * transpose(edges);
        chart = Chart(first.xy + edges * spot.weights.yz, gradients[0], gradients[1], 0u);
    } else {
        var point = spot.point;
        if spot.triangle != NONE {
            point += bitcast<vec3f>(assets[mesh_header(spot.candidate) + 1u].xyz);
        }
        let scale = scale_of(candidates[spot.candidate].record);
        let form = Form(candidates[spot.candidate].shape, candidates[spot.candidate].size, scale);
        chart = shape_chart(form, point, spot.flat_normal, is_cube, is_projected);
    }
    if is_cube {
        return chart;
    }
    let repeat = finish.repeat;
    return Chart(chart.uv * repeat + finish.offset, chart.u_gradient * repeat.x, chart.v_gradient * repeat.y, 0u);
}

// The colours of a finish's texture, and of its emission's.
fn textures_at(spot: Spot, finish: Finish, beam: Beam, spread: f32) -> mat2x4f {
    // The next pixels' rays meet the surface's tangent plane there.
    let to_frame = to_shape(spot.candidate);
    let ray = to_frame * beam.direction;
    let along_ray = ray / min(dot(spot.flat_normal, ray), -1e-12);
    var right = to_frame * beam.right * spread;
    var down = to_frame * beam.down * spread;
    right -= along_ray * dot(spot.flat_normal, right);
    down -= along_ray * dot(spot.flat_normal, down);
    var base = vec4f(1.0);
    var emission = vec4f(1.0);
    for (var turn = 0u; turn < batch.two; turn++) {
        let texture = select(finish.emission_texture, finish.texture, turn == 0u);
        if texture != NONE {
            let header = texture_header(texture);
            let color = sample_texture(header, chart_at(spot, finish, (header.y & CUBE) != 0u), right, down);
            base = select(base, color, turn == 0u);
            emission = select(color, emission, turn == 0u);
        }
    }
    return mat2x4f(base, emission);
}

// A colour in the light, times a texture's. `in_view` is the spot in the eye's frame.
fn lit_color(view: u32, spot: Spot, finish: Finish, in_view: vec3f, color: vec3f, tint: vec3f, shadows: u32) -> vec3f {
    let record = candidates[spot.candidate].record;
    let glow = records[record].glow + finish.glow;
    let fixed = select(records[record].light, 1.0, (finish.flags & UNLIT) != 0u);
    if fixed >= 0.0 {
        return color * tint * (fixed + glow);
    }
    let is_fixed_pipeline = ambience_of(view).fixed_pipeline != 0u;
    let at_corners = is_fixed_pipeline && spot.triangle != NONE;
    var sum = vec3f(0.0);
    for (var corner = 0u; corner < select(1u, 3u, at_corners); corner++) {
        var point = in_view;
        var weights = spot.weights;
        var share = 1.0;
        if at_corners {
            let scale = scale_of(record);
            // The rows of `to_shape` are at right angles, and have the scale's reciprocals as their lengths.
            point += ((bitcast<vec3f>(assets[spot.triangle + corner].xyz) - spot.point) * scale * scale) * to_shape(spot.candidate);
            weights = vec3f(vec3u(corner) == vec3u(0u, 1u, 2u));
            share = dot(weights, spot.weights);
        }
        let lit = light_at(view, point, normal_at(spot, weights), finish.shininess, shadows);
        let matt = color * (lit.diffuse + glow);
        let highlight = finish.specular * lit.specular;
        sum += share * select(matt * tint + highlight, saturate(matt + highlight) * tint, is_fixed_pipeline);
    }
    return sum;
}

struct Layer {
    color: vec3f,
    opacity: f32,
    // In the eye's frame.
    normal: vec3f,
    flicker: f32,
    // Whether it is opaque enough for the pixel to have its id and depth.
    is_solid: bool,
}

fn layer_of(view: u32, traced: Traced, beam: Beam, samples: u32, shadows: u32) -> Layer {
    let in_view = beam.origin + traced.hit.depth * beam.direction;
    let spot = spot_of(traced, in_view);
    let finish = finish_of(spot.candidate, spot.shading);
    var color = vec4f(entity_color(candidates[spot.candidate].record, spot.point, spot.flat_normal), finish.opacity);
    if spot.shading != NONE {
        color *= blended_color(spot.shading, spot.weights);
    } else if spot.triangle != NONE {
        color *= vec4f(unpack4x8unorm(assets[spot.triangle + 2u].w).rgb, 1.0);
    }
    let textures = textures_at(spot, finish, beam, spread_at(traced.hit.depth) / f32(samples));
    let opacity = color.a * textures[0].a;
    let is_solid = opacity >= finish.cutoff && opacity > 0.0;
    let emission = unpack4x8unorm(finish.emission).rgb * textures[1].rgb;
    let shown = lit_color(view, spot, finish, in_view, color.rgb, textures[0].rgb, shadows) + emission;
    let is_cut_out = (finish.flags & CUT_OUT) != 0u;
    return Layer(shown, select(opacity, f32(is_solid), is_cut_out), normal_at(spot, spot.weights), finish.flicker, is_solid);
}
