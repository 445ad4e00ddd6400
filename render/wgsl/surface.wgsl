// What a pixel of a thing looks like.

// The ground keeps the ambient light from this much of a thing's height, in metres.
const FOOT = 0.5;

// Its colour or its checker's, or the mean of both over the pixel, so that a distant floor does not shimmer.
fn checkered(at: Corner) -> vec3f {
    let place = at.own_point.xyz / max(at.own_point.w, 1e-9);
    let width = max(fwidth(place), vec3f(1e-3));
    // The integral of a square wave is a triangle wave.
    let waves = 2.0 * (abs(fract((place - width / 2.0) / 2.0) - 0.5) - abs(fract((place + width / 2.0) / 2.0) - 0.5)) / width;
    let odd = select(0.0, saturate(0.5 - 0.5 * waves.x * waves.y * waves.z), at.own_point.w > 0.0);
    return mix(at.color.rgb, unpack4x8unorm(at.marks.z).rgb, odd);
}

fn lit_color(at: Corner, is_front: bool, color: vec3f) -> vec3f {
    let normal = normalize(at.normal) * select(-1.0, 1.0, is_front);
    let is_flashing = fract(frame.time * finish.flash.x + finish.flash.y) < finish.flash.z;
    let glow = at.light.x + finish.glow + select(0.0, finish.flash.w, is_flashing);
    let own_light = select(at.light.y, 1.0, (finish.flags & UNLIT) != 0u || at.marks.y == LAMP);
    if own_light >= 0.0 {
        return color * (own_light + glow);
    }
    let lowness = saturate(1.0 - abs(at.point.y + frame.eye.y - frame.ground) / FOOT);
    let openness = 1.0 - at.light.z * lowness * lowness * (1.0 - max(normal.y, 0.0));
    let lit = light_at(at.point, normal, finish.shininess, openness);
    let shown = color * (lit.diffuse + glow) + finish.specular * lit.specular;
    if at.marks.y != GLASS {
        return shown;
    }
    let grazing = 1.0 - abs(dot(normal, normalize(at.point)));
    return mix(shown, frame.zenith, 0.1 + 0.5 * grazing * grazing) + lit.specular;
}

@fragment
fn bare_surface(at: Corner, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = lit_color(at, is_front, checkered(at)) + unpack4x8unorm(finish.emission).rgb;
    return vec4f(through_air(color, at.point), 1.0);
}

// How one texture lies at a pixel.
struct Patch {
    chart: Chart,
    right: vec3f,
    down: vec3f,
}

fn patch_at(at: Corner, is_cube: bool) -> Patch {
    let thing = placed[at.marks.x];
    let group = groups[thing.group];
    // The frame in which eyes meet the shape; see `Record` in shaders/wgsl/vision/common.wgsl.
    let scale = select(select(thing.size, thing.size.xxx, group.shape == CAPSULE), vec3f(1.0), group.shape == BOX);
    let round_size = vec3f(1.0, select(1.0, thing.size.y / thing.size.x - 1.0, group.shape == CAPSULE), 1.0);
    let form = Form(group.shape, select(round_size, thing.size, group.shape == BOX), scale);
    let is_projected = (finish.flags & PROJECTED) != 0u;
    let point = at.own_point.xyz / scale + group.centre;
    var lie = Patch(
        shape_chart(form, point, normalize(at.own_normal), is_cube, is_projected),
        // Beyond a triangle's edge a driver may skip loads, so nothing that was loaded goes into a derivative.
        dpdx(at.own_point.xyz) / scale,
        dpdy(at.own_point.xyz) / scale,
    );
    let uv = vec3f(at.uv.x, 0.0, at.uv.y);
    let by_uvs = Patch(flat_chart(uv), dpdx(uv), dpdy(uv));
    if (finish.flags & HAS_UVS) != 0u && !is_cube && !is_projected {
        lie = by_uvs;
    }
    if !is_cube {
        let chart = lie.chart;
        let repeat = finish.repeat;
        lie.chart = Chart(chart.uv * repeat + finish.offset, chart.u_gradient * repeat.x, chart.v_gradient * repeat.y, 0u);
    }
    return lie;
}

@fragment
fn textured_surface(at: Corner, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let base = patch_at(at, (finish.flags & CUBE) != 0u);
    let glowing = patch_at(at, (finish.flags & EMISSION_CUBE) != 0u);
    let texel = sample_chart(base_texture, base_sampler, base.chart, base.right, base.down);
    let emission = sample_chart(emission_texture, emission_sampler, glowing.chart, glowing.right, glowing.down).rgb;
    let color = lit_color(at, is_front, checkered(at) * texel.rgb) + emission * unpack4x8unorm(finish.emission).rgb;
    let opacity = at.color.a * texel.a * finish.opacity;
    let cut = saturate(0.5 + (opacity - finish.cutoff) / max(fwidth(opacity), 1e-4));
    return vec4f(through_air(color, at.point), select(opacity, cut, (finish.flags & CUT_OUT) != 0u));
}
