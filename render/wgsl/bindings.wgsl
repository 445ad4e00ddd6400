// What the shaders that draw can read.

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage> groups: array<Group>;
@group(0) @binding(2) var<storage> placed: array<Placed>;
@group(0) @binding(3) var<storage> lists: array<u32>;
@group(0) @binding(4) var<storage> joints: array<Joint>;
@group(0) @binding(5) var<storage> lamps: array<Lamp>;
@group(0) @binding(6) var<storage> trails: array<vec4f>;

@group(1) @binding(0) var sun_maps: texture_depth_2d_array;
@group(1) @binding(1) var sun_sampler: sampler_comparison;
// Agents in a square metre.
@group(1) @binding(2) var density_map: texture_2d<f32>;
@group(1) @binding(3) var density_sampler: sampler;

// For the sky, `base_texture` is the skybox.
@group(2) @binding(0) var<uniform> finish: Finish;
@group(2) @binding(1) var base_texture: texture_2d_array<f32>;
@group(2) @binding(2) var base_sampler: sampler;
@group(2) @binding(3) var emission_texture: texture_2d_array<f32>;
@group(2) @binding(4) var emission_sampler: sampler;

fn to_screen(point: vec3f) -> vec4f {
    return frame.to_clip[0] * vec4f(point, 1.0);
}

// A corner of the triangle around the unit circle.
fn triangle_corner(corner: u32) -> vec2f {
    return select(vec2f(select(-1.732, 1.732, corner == 1u), -1.0), vec2f(0.0, 2.0), corner == 2u);
}

// A corner of the two triangles of the square from −1 to 1.
fn square_corner(corner: u32) -> vec2f {
    return vec2f((vec2u(0x16u, 0x34u) >> vec2u(corner)) & vec2u(1u)) * 2.0 - 1.0;
}

// `right` and `down` lead to what the next pixels show, in the frame of the chart's gradients.
fn sample_chart(texture: texture_2d_array<f32>, filtering: sampler, chart: Chart, right: vec3f, down: vec3f) -> vec4f {
    let gradients = mat2x3f(chart.u_gradient, chart.v_gradient);
    let layer = min(chart.face, textureNumLayers(texture) - 1u);
    return textureSampleGrad(texture, filtering, chart.uv, layer, right * gradients, down * gradients);
}
