// Trilinear filtering, as OpenGL specifies it.

// Its number of levels, its flags, the texels from one face to the next, and the entry of its first level.
// A level's entry is its width, its height and its first texel. The texels follow the levels.
fn texture_header(texture: u32) -> vec4u {
    return assets[assets[1].x + texture];
}

fn wrap(at: f32, mode: u32) -> f32 {
    return select(select(fract(at), saturate(at), mode == 1u), 1.0 - abs(2.0 * fract(at / 2.0) - 1.0), mode == 2u);
}

fn texel(header: vec4u, index: u32) -> vec4f {
    return unpack4x8unorm(assets[header.w + header.x + index / 4u][index % 4u]);
}

fn bilinear(header: vec4u, level: vec4u, face: u32, within: vec2f, is_sharp: bool) -> vec4f {
    let last = vec2i(level.xy) - 1;
    let at = within * vec2f(level.xy) - 0.5;
    let share = select(fract(at), step(vec2f(0.5), fract(at)), is_sharp);
    let repeats = (vec2u(header.y, header.y >> 8u) & vec2u(0xffu)) == vec2u(0u);
    let below = clamp(vec2i(floor(at)), vec2i(-1), last);
    let low = vec2u(select(below, select(vec2i(0), last, repeats), below < vec2i(0)));
    let high = vec2u(select(below + 1, select(last, vec2i(0), repeats), below == last));
    let rows = face * header.z + level.z + vec2u(low.y, high.y) * level.x;
    let top = mix(texel(header, rows.x + low.x), texel(header, rows.x + high.x), share.x);
    let bottom = mix(texel(header, rows.y + low.x), texel(header, rows.y + high.x), share.x);
    return mix(top, bottom, share.y);
}

// `right` and `down` lead to what the next pixels show, in the frame of the chart's gradients.
fn sample_texture(header: vec4u, chart: Chart, right: vec3f, down: vec3f) -> vec4f {
    let size = vec2f(assets[header.w].xy);
    let across = size * vec2f(dot(chart.u_gradient, right), dot(chart.v_gradient, right));
    let along = size * vec2f(dot(chart.u_gradient, down), dot(chart.v_gradient, down));
    let footprint_squared = max(dot(across, across), dot(along, along));
    let detail = min(0.5 * log2(clamp(footprint_squared, 1.0, 1e12)), f32(header.x - 1u));
    let is_sharp = (header.y & SMOOTH) == 0u && footprint_squared <= 1.0;
    let within = vec2f(wrap(chart.uv.x, header.y & 0xffu), wrap(chart.uv.y, (header.y >> 8u) & 0xffu));
    var sum = vec4f(0.0);
    for (var level = u32(detail); level <= min(u32(ceil(detail)), header.x - 1u); level++) {
        let weight = 1.0 - abs(detail - f32(level));
        sum += weight * bilinear(header, assets[header.w + level], chart.face, within, is_sharp);
    }
    return sum;
}
