// One invocation per thing and frame: places it between its two states, and lists it for each view that shows it.

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage> groups: array<Group>;
@group(0) @binding(2) var<storage> things: array<Thing>;
@group(0) @binding(3) var<storage> colors: array<u32>;
@group(0) @binding(4) var<storage> earlier: array<State>;
@group(0) @binding(5) var<storage> later: array<State>;
@group(0) @binding(6) var<storage, read_write> placed: array<Placed>;
// Rows, shaped (LISTS, things).
@group(0) @binding(7) var<storage, read_write> lists: array<u32>;
// Shaped (LISTS, groups).
@group(0) @binding(8) var<storage, read_write> counts: array<atomic<u32>>;

// The least radius, in pixels, for each level of detail. What is smaller still is a speck.
const MIN_RADII = vec3f(36.0, 11.0, 3.0);
// A thing casts no shadow if its radius is less than this, in texels or in pixels.
const MIN_CASTER = 1.2;

fn enlist(list: u32, group: u32, first: u32, row: u32) {
    lists[list * frame.things + first + atomicAdd(&counts[list * frame.groups + group], 1u)] = row;
}

fn level_for(radius: f32, group: Group) -> u32 {
    return min(u32(radius < MIN_RADII.x) + u32(radius < MIN_RADII.y), group.levels - 1u);
}

// Whether a ball reaches between the four sides of a view.
fn is_in_view(view: u32, centre: vec3f, radius: f32) -> bool {
    let rows = transpose(frame.to_clip[view]);
    let sides = mat4x4f(rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1]);
    let lengths = vec4f(length(sides[0].xyz), length(sides[1].xyz), length(sides[2].xyz), length(sides[3].xyz));
    return all(vec4f(centre, 1.0) * sides > -radius * lengths);
}

fn place(row: u32) -> Placed {
    let now = later[row];
    var before = earlier[row];
    if now.is_new != 0u {
        before = now;
    }
    let turn = normalize(mix(before.rotation * side_of(dot(before.rotation, now.rotation)), now.rotation, frame.blend));
    let roll = about(vec3f(0.0, 0.0, 1.0), mix(before.bank, now.bank, frame.blend));
    return Placed(
        mix(before.position - frame.eye, now.position - frame.eye, frame.blend),
        mix(fract(before.phase), now.phase, frame.blend),
        vec4f(turn.w * roll.xyz + roll.w * turn.xyz + cross(turn.xyz, roll.xyz), turn.w * roll.w - dot(turn.xyz, roll.xyz)),
        things[row].size,
        mix(before.effort, now.effort, frame.blend),
        colors[row],
        things[row].group,
    );
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let row = thread.x;
    if row >= frame.things {
        return;
    }
    let thing = place(row);
    placed[row] = thing;
    if (thing.color & SHOWN) == 0u {
        return;
    }
    let group = groups[thing.group];
    let is_picking = (frame.flags & IS_PICKING) != 0u;
    let half = group.half * thing.size;
    var radius = select(length(half), group.radius * thing.size.y, (group.flags & IS_FIGURE) != 0u);
    radius = select(radius, 1e12, group.shape == PLANE);
    let is_seen = is_in_view(0u, thing.position, radius);
    let pixels = radius * frame.focal_length / max(length(thing.position), radius);

    if is_seen && row != frame.rider {
        if pixels >= MIN_RADII.z || is_picking {
            enlist(level_for(pixels, group), thing.group, group.first, row);
        } else {
            enlist(SPECKS, 0u, 0u, row);
        }
    }
    let is_grounded = abs(thing.position.y + frame.eye.y - frame.ground) < half.y + 1.0 && (group.flags & FLIES) == 0u;
    if is_seen && is_grounded && pixels >= 2.0 * MIN_RADII.z && (group.flags & HAS_CONTACT) != 0u {
        enlist(CONTACTS, 0u, 0u, row);
    }
    let has_trail = (frame.flags & SHOWS_TRAILS) != 0u && (group.flags & IS_AGENT) != 0u;
    if has_trail && is_in_view(0u, thing.position, radius + 0.2 * frame.focus) {
        enlist(TRAILS, 0u, 0u, row);
    }
    if (group.flags & CASTS_SHADOW) == 0u || frame.sun == 0.0 || is_picking {
        return;
    }
    for (var view = 1u; view < VIEWS; view++) {
        let size = min(radius / frame.texels[view - 1u], pixels);
        if size >= MIN_CASTER && is_in_view(view, thing.position, radius) {
            // A shadow is blurred, and needs less detail than its thing.
            enlist(view * LEVELS + level_for(size / 2.0, group), thing.group, group.first, row);
        }
    }
}
