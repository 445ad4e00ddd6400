//! The structs and constants that the host shares with `wgsl/`. The fields are explained there.

use mindseye_shaders::{shared_constants, twin};

shared_constants! {
    /// The levels of detail of a model, the finest first.
    LEVELS: u32 = 3;
    /// Things are listed for the camera, and for each of the sun's two maps.
    VIEWS: u32 = 3;
    /// The lists of all groups together, which follow those of each view and level.
    SPECKS: u32 = VIEWS * LEVELS;
    CONTACTS: u32 = SPECKS + 1;
    TRAILS: u32 = SPECKS + 2;
    LISTS: u32 = SPECKS + 3;
    /// The things that a workgroup takes.
    WORKGROUP: u32 = 256;

    /// Beside a thing's red, green and blue.
    SHOWN: u32 = 1 << 24;
    /// Its colour stands for something, so a figure wears it all over.
    KEYED: u32 = 1 << 25;

    /// A group's flags.
    IS_AGENT: u32 = 1;
    IS_FIGURE: u32 = 2;
    FLIES: u32 = 4;
    CASTS_SHADOW: u32 = 8;
    /// It darkens the ground that it stands on.
    HAS_CONTACT: u32 = 16;

    /// A material's flags.
    CUT_OUT: u32 = 1;
    PROJECTED: u32 = 2;
    UNLIT: u32 = 4;
    HAS_UVS: u32 = 8;
    CUBE: u32 = 16;
    EMISSION_CUBE: u32 = 32;

    /// A frame's flags.
    HAS_SKYBOX: u32 = 1;
    SHOWS_TRAILS: u32 = 2;
    IS_PICKING: u32 = 4;

    /// What colours a vertex: its own times its thing's, its own, or one that its thing has by chance.
    COAT: u32 = 0;
    FIXED: u32 = 1;
    SKIN: u32 = 2;
    HAIR: u32 = 3;
    TROUSERS: u32 = 4;
    GLASS: u32 = 5;
    LAMP: u32 = 6;
}

twin!(Thing { size: [f32; 3], group: u32 });

twin!(Group {
    half: [f32; 3],
    shape: u32,
    centre: [f32; 3],
    radius: f32,
    speck: [f32; 2],
    first: u32,
    flags: u32,
    checker_color: u32,
    checker_size: f32,
    glow: f32,
    light: f32,
    stride: f32,
    usual_speed: f32,
    mean_color: u32,
    levels: u32,
});

twin!(Joint { pivot: [f32; 3], parent: u32, axis: [f32; 3], swing: f32, bend: f32, lag: f32, unused: [u32; 2] });

twin!(Finish {
    repeat: [f32; 2],
    offset: [f32; 2],
    flash: [f32; 4],
    specular: f32,
    shininess: f32,
    opacity: f32,
    cutoff: f32,
    glow: f32,
    emission: u32,
    flags: u32,
    unused: u32,
});

twin!(Tick { seconds: f32, things: u32, trail_length: u32, trail_head: u32 });

twin!(Frame {
    to_clip: [[[f32; 4]; 4]; VIEWS as usize],
    eye: [f32; 3],
    blend: f32,
    right: [f32; 3],
    focal_length: f32,
    up: [f32; 3],
    time: f32,
    ahead: [f32; 3],
    focus: f32,
    towards_sun: [f32; 3],
    sun: f32,
    zenith: [f32; 3],
    ambient: f32,
    horizon: [f32; 3],
    extinction: f32,
    nadir: [f32; 3],
    ground: f32,
    fog_color: [f32; 3],
    lamps: u32,
    density_centre: [f32; 2],
    density_radius: f32,
    density_spread: f32,
    size: [f32; 2],
    texels: [f32; 2],
    things: u32,
    groups: u32,
    rider: u32,
    flags: u32,
    trail_length: u32,
    trail_head: u32,
    densities: [f32; 2],
});

twin!(Lamp {
    position: [f32; 3],
    is_directional: u32,
    direction: [f32; 3],
    min_cosine: f32,
    diffuse: [f32; 3],
    exponent: f32,
    specular: [f32; 3],
    is_headlight: u32,
    ambient: [f32; 3],
    unused: u32,
    attenuation: [f32; 4],
});

twin!(Draw { list: u32, elements: u32, first_index: u32, is_pulled: u32 });

/// The bytes of what only the shaders write: a `State`, a `Placed`, a point of a trail, and a draw's arguments.
pub const STATE_BYTES: usize = 48;
pub const PLACED_BYTES: usize = 64;
pub const TRAIL_POINT_BYTES: usize = 16;
pub const ARGUMENT_BYTES: usize = 20;
