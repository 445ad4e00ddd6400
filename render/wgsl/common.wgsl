// The structs of all shaders. The constants come from src/records.rs.
// Positions are in the world's axes, but from the camera, unless a comment says otherwise.

const PI = 3.14159265;

struct Thing {
    // What its model is stretched by. A capsule's y is half its whole height.
    size: vec3f,
    group: u32,
}

// Things that have one model.
struct Group {
    // Half the model's size; for a figure, that of what it stands on, and the height of its origin.
    half: vec3f,
    shape: u32,
    // The middle of a mesh, in the mesh's own space.
    centre: vec3f,
    // Of the ball around a figure.
    radius: f32,
    // Half the width and the height of the blot that it is from afar.
    speck: vec2f,
    // Where its things start in each list of a view and a level.
    first: u32,
    flags: u32,
    checker_color: u32,
    // 0 for no pattern.
    checker_size: f32,
    glow: f32,
    // Negative where the sun, the lamps and the ambient light apply.
    light: f32,
    // The metres of one cycle of its legs at its usual speed, or the seconds of a wingbeat.
    stride: f32,
    usual_speed: f32,
    mean_color: u32,
    levels: u32,
}

// It turns by effort × (bend + swing × sin(2π × (phase − lag))).
struct Joint {
    pivot: vec3f,
    // 0 for none.
    parent: u32,
    axis: vec3f,
    swing: f32,
    bend: f32,
    lag: f32,
    unused: vec2u,
}

// A material. docs/materials.md explains the fields.
struct Finish {
    repeat: vec2f,
    offset: vec2f,
    // Hertz, phase, duty and glow.
    flash: vec4f,
    specular: f32,
    shininess: f32,
    opacity: f32,
    cutoff: f32,
    glow: f32,
    emission: u32,
    flags: u32,
    unused: u32,
}

// Its position is from the world's origin, or from the camera in the camera's axes.
struct Lamp {
    position: vec3f,
    is_directional: u32,
    direction: vec3f,
    min_cosine: f32,
    diffuse: vec3f,
    exponent: f32,
    specular: vec3f,
    is_headlight: u32,
    ambient: vec3f,
    unused: u32,
    attenuation: vec4f,
}

// A thing in one scene. Its position is from the world's origin.
struct State {
    position: vec3f,
    // In cycles of its gait. It counts on from the fraction of the earlier state's.
    phase: f32,
    rotation: vec4f,
    // How far its limbs swing; 1 at its usual speed.
    effort: f32,
    // A bird's roll, in radians.
    bank: f32,
    is_shown: u32,
    // Whether it has come out of nowhere, so that nothing lies between the earlier state and this.
    is_new: u32,
}

// A thing in one frame.
struct Placed {
    position: vec3f,
    phase: f32,
    rotation: vec4f,
    size: vec3f,
    effort: f32,
    color: u32,
    group: u32,
}

struct Tick {
    // Since the earlier state.
    seconds: f32,
    things: u32,
    trail_length: u32,
    // The point of each trail that is to be laid now, if it is below the length.
    trail_head: u32,
}

struct Frame {
    to_clip: array<mat4x4f, VIEWS>,
    // From the world's origin.
    eye: vec3f,
    // From 0 at the earlier states to 1 at the later ones.
    blend: f32,
    right: vec3f,
    // In pixels.
    focal_length: f32,
    up: vec3f,
    time: f32,
    ahead: vec3f,
    // The distance to what the camera looks at.
    focus: f32,
    towards_sun: vec3f,
    sun: f32,
    zenith: vec3f,
    ambient: f32,
    horizon: vec3f,
    extinction: f32,
    nadir: vec3f,
    // Its height above the world's origin.
    ground: f32,
    fog_color: vec3f,
    lamps: u32,
    // The square that the map of density covers, and the standard deviation of an agent's bell.
    density_centre: vec2f,
    density_radius: f32,
    density_spread: f32,
    size: vec2f,
    // The metres of a texel in each of the sun's maps.
    texels: vec2f,
    things: u32,
    groups: u32,
    rider: u32,
    flags: u32,
    trail_length: u32,
    trail_head: u32,
    // At the two ends of the density layer's colours.
    densities: vec2f,
}

struct Draw {
    // The index of its count.
    list: u32,
    // The indices of one instance; or, if it is pulled, the corners that the shader makes for each thing.
    elements: u32,
    first_index: u32,
    is_pulled: u32,
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

fn about(axis: vec3f, angle: f32) -> vec4f {
    return vec4f(axis * sin(angle / 2.0), cos(angle / 2.0));
}

fn side_of(value: f32) -> f32 {
    return select(1.0, -1.0, value < 0.0);
}

// Four numbers from 0 to 1 that a row always has.
fn chances(row: u32) -> vec4f {
    var bits = (row + 1u) * 0x9e3779b9u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    return unpack4x8unorm(bits ^ (bits >> 13u));
}
