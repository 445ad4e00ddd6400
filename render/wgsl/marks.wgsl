// What is blended over the picture: specks for distant things, the shade under near ones, trails, and density.

// Marks on the ground lie this far above it, in metres, to be over its markings.
const LIFT = 0.02;
// A speck is never narrower than this radius, in pixels. It gets fainter instead, so that it does not flicker.
const MIN_SPECK = 0.9;
// A bell is cut off at this many standard deviations.
const BELL_REACH = 3.0;

struct Mark {
    @builtin(position) position: vec4f,
    // From its middle, in units of its own.
    @location(0) offset: vec2f,
    @location(1) color: vec4f,
}

fn listed(list: u32, index: u32) -> u32 {
    return lists[list * frame.things + index];
}

fn ground_height() -> f32 {
    return frame.ground - frame.eye.y + LIFT;
}

@vertex
fn speck_corner(@builtin(vertex_index) index: u32) -> Mark {
    let thing = placed[listed(SPECKS, index / 3u)];
    let group = groups[thing.group];
    let half = group.speck * vec2f((thing.size.x + thing.size.z) / 2.0, thing.size.y);
    // From above, an upright thing is as high as it is wide.
    let steepness = abs(normalize(thing.position).y);
    let seen = vec2f(half.x, length(half * vec2f(steepness, sqrt(1.0 - steepness * steepness))));
    let pixel = dot(thing.position, frame.ahead) / frame.focal_length;
    let drawn = max(seen * 1.2, vec2f(MIN_SPECK * pixel));
    let offset = triangle_corner(index % 3u);
    // It stands before its thing, or the ground would cut it.
    let point = thing.position - normalize(thing.position) * drawn.y + (offset.x * drawn.x) * frame.right + (offset.y * drawn.y) * frame.up;
    let daylight = frame.ambient * 0.92 + frame.sun * 0.5;
    let light = select(group.light, daylight, group.light < 0.0) + group.glow;
    let color = unpack4x8unorm(thing.color).rgb * unpack4x8unorm(group.mean_color).rgb * light;
    let coverage = min(2.0 * seen.x * seen.y / (drawn.x * drawn.y), 1.4);
    return Mark(to_screen(point), offset, vec4f(through_air(color, thing.position), coverage));
}

@fragment
fn speck(at: Mark) -> @location(0) vec4f {
    return vec4f(at.color.rgb, saturate(at.color.a * (1.0 - dot(at.offset, at.offset))));
}

// Its offset is in metres. Its colour is half its footprint's width and length, its margin, and its darkness.
@vertex
fn contact_corner(@builtin(vertex_index) index: u32) -> Mark {
    let thing = placed[listed(CONTACTS, index / 6u)];
    let group = groups[thing.group];
    let half = group.half * thing.size;
    let axes = mat3x3f(
        rotate(thing.rotation, vec3f(1.0, 0.0, 0.0)),
        rotate(thing.rotation, vec3f(0.0, 1.0, 0.0)),
        rotate(thing.rotation, vec3f(0.0, 0.0, 1.0)),
    );
    // It may have toppled, so the footprint follows whichever of two axes lies flatter.
    let across = normalize(select(axes[0], axes[2], abs(axes[0].y) > 0.75) * vec3f(1.0, 0.0, 1.0));
    let along = vec3f(-across.z, 0.0, across.x);
    let footprint = vec2f(dot(abs(across * axes), half), dot(abs(along * axes), half));
    let height = dot(abs(vec3f(0.0, 1.0, 0.0) * axes), half);
    let gap = thing.position.y - height - ground_height();
    let margin = clamp(0.5 * height, 0.05, 0.9);
    let offset = square_corner(index % 6u) * (footprint + margin);
    let point = vec3f(thing.position.x, ground_height(), thing.position.z) + offset.x * across + offset.y * along;
    let darkness = 0.3 * saturate(1.0 - gap / margin) * exp(-frame.extinction * min(length(point), 10.0));
    let is_round = group.shape != BOX && (group.shape != MESH || max(footprint.x, footprint.y) < 0.6);
    // A ball touches the ground only in its middle.
    let core = footprint * select(1.0, 0.5, group.shape == ELLIPSOID || group.shape == CAPSULE);
    return Mark(to_screen(point), offset, vec4f(core, select(margin, -margin, is_round), darkness));
}

@fragment
fn contact(at: Mark) -> @location(0) vec4f {
    let rounding = select(0.0, min(at.color.x, at.color.y), at.color.z < 0.0);
    let gap = length(max(abs(at.offset) - at.color.xy + rounding, vec2f(0.0))) - rounding;
    let nearness = saturate(1.0 - gap / abs(at.color.z));
    return vec4f(0.03, 0.04, 0.08, at.color.a * nearness * nearness);
}

// Point 0 is the thing itself.
fn trail_point(row: u32, point: u32) -> vec3f {
    let slot = (frame.trail_head + frame.trail_length + 1u - point) % frame.trail_length;
    return select(trails[slot * frame.things + row].xyz - frame.eye, placed[row].position, point == 0u);
}

@vertex
fn trail_corner(@builtin(vertex_index) index: u32) -> Mark {
    let row = listed(TRAILS, index / (6u * frame.trail_length));
    let thing = placed[row];
    let group = groups[thing.group];
    let offset = square_corner(index % 6u);
    let number = index / 6u % frame.trail_length + u32(offset.x > 0.0);
    let drop = select(group.half.y * thing.size.y - 2.0 * LIFT, 0.0, (group.flags & FLIES) != 0u);
    let point = trail_point(row, number) - vec3f(0.0, drop, 0.0);
    let way = trail_point(row, max(number, 1u) - 1u) - trail_point(row, min(number + 1u, frame.trail_length));
    let sideways = cross(way, select(vec3f(0.0, 1.0, 0.0), point, drop == 0.0));
    let width = 0.2 * min(group.speck.x * thing.size.x, 1.0);
    let drawn = max(width, 0.7 * length(point) / frame.focal_length);
    let corner = point + offset.y * drawn * sideways / max(length(sideways), 1e-9);
    let opacity = 0.8 * (1.0 - f32(number) / f32(frame.trail_length)) * sqrt(width / drawn);
    return Mark(to_screen(corner), offset, vec4f(through_air(unpack4x8unorm(thing.color).rgb, point), opacity));
}

@fragment
fn trail(at: Mark) -> @location(0) vec4f {
    return at.color;
}

// Into the map of density. Its offset is in standard deviations.
@vertex
fn bell_corner(@builtin(vertex_index) index: u32) -> Mark {
    let thing = placed[index / 3u];
    let counts = (thing.color & SHOWN) != 0u && (groups[thing.group].flags & IS_AGENT) != 0u;
    let offset = triangle_corner(index % 3u) * BELL_REACH * f32(counts);
    let at = (thing.position.xz + offset * frame.density_spread - frame.density_centre) / frame.density_radius;
    return Mark(vec4f(at.x, -at.y, 0.0, 1.0), offset, vec4f(0.0));
}

@fragment
fn bell(at: Mark) -> @location(0) vec4f {
    return vec4f(exp(-0.5 * dot(at.offset, at.offset)) / (2.0 * PI * frame.density_spread * frame.density_spread));
}

@vertex
fn density_corner(@builtin(vertex_index) corner: u32) -> Mark {
    let offset = square_corner(corner);
    let at = frame.density_centre + offset * frame.density_radius;
    return Mark(to_screen(vec3f(at.x, ground_height() + 1e-4 * frame.focus, at.y)), offset, vec4f(0.0));
}

// The colours are those of `ramp` in reports/src/drawing.rs, which the viewer's key uses.
@fragment
fn density(at: Mark) -> @location(0) vec4f {
    let agents = textureSample(density_map, density_sampler, 0.5 + 0.5 * at.offset).r;
    let place = 4.0 * saturate(log2(max(agents, 1e-6) / frame.densities.x) / log2(frame.densities.y / frame.densities.x));
    var color = mix(vec3f(4.0, 4.0, 16.0), vec3f(90.0, 20.0, 110.0), saturate(place));
    color = mix(color, vec3f(205.0, 55.0, 70.0), saturate(place - 1.0));
    color = mix(color, vec3f(250.0, 150.0, 30.0), saturate(place - 2.0));
    color = mix(color, vec3f(255.0, 250.0, 190.0), saturate(place - 3.0));
    return vec4f(color / 255.0, 0.85 * saturate(place) * smoothstep(1.0, 0.9, max(abs(at.offset.x), abs(at.offset.y))));
}
