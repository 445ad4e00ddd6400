// The corners of things: swung about their joints, stretched, placed and painted.

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) paint: u32,
    @location(5) joint: u32,
    // This one is the instance's.
    @location(6) row: u32,
}

// In metres, in its thing's own frame.
struct Posed {
    point: vec3f,
    normal: vec3f,
}

fn swung(posed: Posed, joint: Joint, thing: Placed) -> Posed {
    let turn = about(joint.axis, thing.effort * (joint.bend + joint.swing * sin(2.0 * PI * (thing.phase - joint.lag))));
    return Posed(joint.pivot + rotate(turn, posed.point - joint.pivot), rotate(turn, posed.normal));
}

fn pose(vertex: Vertex, thing: Placed, shape: u32) -> Posed {
    var posed = Posed(vertex.position, vertex.normal);
    if vertex.joint != 0u {
        let joint = joints[vertex.joint];
        posed = swung(posed, joint, thing);
        if joint.parent != 0u {
            posed = swung(posed, joints[joint.parent], thing);
        }
    }
    if shape == CAPSULE {
        let stretch = side_of(posed.point.y) * (thing.size.y - thing.size.x);
        return Posed(posed.point * thing.size.x + vec3f(0.0, stretch, 0.0), posed.normal);
    }
    if shape == PLANE {
        let eye = rotate(thing.rotation * vec4f(-1.0, -1.0, -1.0, 1.0), -thing.position);
        return Posed(vec3f(eye.x, 0.0, eye.z) + posed.point * max(abs(eye.y), 0.1), posed.normal);
    }
    return Posed(posed.point * thing.size, posed.normal / thing.size);
}

fn painted(vertex: Vertex, color: u32) -> vec3f {
    let own = unpack4x8unorm(color).rgb;
    let chance = chances(vertex.row);
    let is_keyed = (color & KEYED) != 0u;
    switch vertex.paint {
        case COAT: { return own * vertex.color.rgb; }
        case SKIN: { return mix(vec3f(0.95, 0.78, 0.66), vec3f(0.42, 0.28, 0.2), chance.y * chance.y); }
        case HAIR: {
            let fair = select(vec3f(0.72, 0.56, 0.3), vec3f(0.72), chance.w > 0.8);
            return select(mix(vec3f(0.11, 0.09, 0.08), fair, pow(chance.z * (1.0 - chance.y), 1.5)), own, is_keyed);
        }
        case TROUSERS: {
            let cloth = select(vec3f(0.2, 0.26, 0.38), vec3f(0.46, 0.41, 0.34), chance.z > 0.7);
            return select(mix(vec3f(0.15, 0.15, 0.17), cloth, chance.w), 0.8 * own, is_keyed);
        }
        default: { return vertex.color.rgb; }
    }
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    // In the thing's own frame. The w of `own_point` is the side of its checker's cubes, and the point then lies just under
    // the surface, so that a face between two cubes shows one of them.
    @location(3) own_point: vec4f,
    @location(4) own_normal: vec3f,
    @location(5) uv: vec2f,
    // Its row, its paint and its checker's colour.
    @location(6) @interpolate(flat) marks: vec3u,
    // Its glow, its own light, and how much darker it is at the ground.
    @location(7) @interpolate(flat) light: vec3f,
}

@vertex
fn thing_corner(vertex: Vertex) -> Corner {
    let thing = placed[vertex.row];
    let group = groups[thing.group];
    let posed = pose(vertex, thing, group.shape);
    let point = thing.position + rotate(thing.rotation, posed.point);
    let normal = normalize(posed.normal);
    var position = to_screen(point);
    // Of two surfaces that are flush, that of the smaller thing is seen: a poster, and not its wall.
    position.z *= 1.0 + select(4e-5 / (1.0 + length(thing.size * group.half)), 0.0, group.shape == PLANE);
    return Corner(
        position,
        point,
        rotate(thing.rotation, normal),
        vec4f(painted(vertex, thing.color), vertex.color.a),
        vec4f(posed.point - 0.01 * group.checker_size * normal, group.checker_size),
        normal,
        vertex.uv,
        vec3u(vertex.row, vertex.paint, group.checker_color),
        vec3f(group.glow, group.light, select(0.0, 0.3, (group.flags & HAS_CONTACT) != 0u)),
    );
}

fn caster(vertex: Vertex, view: u32) -> vec4f {
    let thing = placed[vertex.row];
    let point = thing.position + rotate(thing.rotation, pose(vertex, thing, groups[thing.group].shape).point);
    let position = frame.to_clip[view] * vec4f(point, 1.0);
    // What flies above the map still shades it.
    return vec4f(position.xy, max(position.z, 0.0), 1.0);
}

@vertex
fn near_caster(vertex: Vertex) -> @builtin(position) vec4f {
    return caster(vertex, 1u);
}

@vertex
fn far_caster(vertex: Vertex) -> @builtin(position) vec4f {
    return caster(vertex, 2u);
}

@fragment
fn id(at: Corner) -> @location(0) u32 {
    return at.marks.x + 1u;
}
