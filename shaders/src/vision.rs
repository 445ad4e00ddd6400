//! What the host and the vision kernels agree on. `wgsl/vision/common.wgsl` explains the fields.

use crate::{Layout, shared_constants, twin};
use std::mem::offset_of;

pub use crate::cell_grid::CellGrid;

const fn word_at(bytes: usize) -> u32 {
    (bytes / size_of::<u32>()) as u32
}

shared_constants! {
    /// A [`Record::shape`].
    BOX: u32 = 0;
    /// A [`Record::shape`]: the unit sphere under a scale.
    ELLIPSOID: u32 = 1;
    /// A [`Record::shape`].
    CAPSULE: u32 = 2;
    /// A [`Record::shape`].
    CYLINDER: u32 = 3;
    /// A [`Record::shape`].
    PLANE: u32 = 4;
    /// A [`Record::shape`].
    MESH: u32 = 5;
    /// No plane, no slot, no texture.
    NONE: u32 = u32::MAX;

    /// A bit of [`Record::flags`]: it is never a sighting.
    SCENERY: u32 = 1;
    /// A bit of [`Record::flags`].
    HIDDEN: u32 = 2;
    /// A bit of [`Record::flags`]: its back faces are culled.
    ONE_SIDED: u32 = 4;
    /// A bit of [`Record::flags`].
    CASTS_NO_SHADOW: u32 = 8;
    /// A bit of [`Record::flags`]: it has a material, or is a mesh that has shadings.
    HAS_MATERIALS: u32 = 16;
    /// The bits of [`Record::flags`] from this one up are the index of its [`Finish`].
    FINISH_SHIFT: u32 = 8;

    /// A [`Batch::projection`].
    PERSPECTIVE: u32 = 0;
    /// A [`Batch::projection`].
    PANORAMIC: u32 = 1;
    /// A [`Batch::projection`].
    ORTHOGRAPHIC: u32 = 2;

    /// Two surfaces are flush if their depths differ by less than this share: 1 mm at 67 m. It is far above rounding.
    FLUSH: f32 = 1.5e-5;
    /// Culling grows each box by this share of its size and distance. That covers rounding and [`FLUSH`].
    PADDING: f32 = 3e-5;
    /// A ray passes at most this many surfaces, and takes the last as opaque.
    MAX_LAYERS: u32 = 16;
    /// A ray ends once less than this share of what lies further on would show.
    MIN_TRANSMITTANCE: f32 = 0.002;
    /// Shadow rays start this share of the depth before a surface, and end this share of their length before it.
    SHADOW_BIAS: f32 = 2e-4;

    /// A bit of [`Finish::flags`].
    CUT_OUT: u32 = 1;
    /// A bit of [`Finish::flags`].
    PROJECTED: u32 = 2;
    /// A bit of [`Finish::flags`].
    UNLIT: u32 = 4;
    /// A bit of [`Source::flags`]: it has a direction and no position.
    DIRECTIONAL: u32 = 1;
    /// A bit of [`Source::flags`].
    HEADLIGHT: u32 = 2;
    /// A bit of [`Source::flags`].
    SHADOWS: u32 = 4;
    /// A bit of a texture's flags, whose two low bytes are its wrapping across and down.
    SMOOTH: u32 = 1 << 16;
    /// A bit of a texture's flags.
    CUBE: u32 = 1 << 17;

    /// Candidates are sorted into this many steps of depth, four to an octave, that end at `far`.
    DEPTH_STEPS: u32 = 64;
    /// A float's bits, shifted right by this many, are its exponent and two more bits: its step of depth.
    DEPTH_STEP_SHIFT: u32 = 21;
    /// The bits of a mesh's node that count its triangles. Those above them are the index of its parent.
    NODE_COUNT_BITS: u32 = 7;
    /// Kernels that have an invocation per pixel or cell take this many each way as a workgroup.
    TILE: u32 = 8;
    /// The records that a workgroup of `place` takes.
    PLACE_GROUP: u32 = 256;
    /// The pixels of a column that one invocation of `tally` adds up.
    TALLY_RUN: u32 = 8;
    /// Each axis of a view is cut into this many bands, and each band has a bit per candidate.
    BANDS: u32 = 64;
    /// The words of a body's tally: pixels, peak, four for its box, and three sums of two words.
    TALLY_WORDS: u32 = 12;
    /// The words of a [`Header`].
    HEADER_WORDS: u32 = word_at(size_of::<Header>());
    /// The word of a header that counts sightings.
    HEADER_SIGHTINGS: u32 = word_at(offset_of!(Header, sightings));
    /// The word of a header that counts visible bodies.
    HEADER_VISIBLE: u32 = word_at(offset_of!(Header, visible));
    /// The word of a header that counts shape tests.
    HEADER_SHAPE_TESTS: u32 = word_at(offset_of!(Header, shape_tests));
    /// The words of a [`Seen`].
    SEEN_WORDS: u32 = word_at(size_of::<Seen>());
    /// The words of a [`Finding`].
    FINDING_WORDS: u32 = word_at(size_of::<Finding>());
    /// The words of a visible body: its id and its pixels.
    VISIBLE_WORDS: u32 = 2;
    /// A completion mark.
    CULLED: u32 = 1;
    /// A completion mark.
    SURVEYED: u32 = 2;
    /// A completion mark.
    RANKED: u32 = 4;
    /// The mark of a view that needed more steps than the device allows one invocation.
    CUT_SHORT: u32 = 8;
    /// The extra rays that measure one target.
    PROBE_RAYS: u32 = 128;
    /// Coprime to `PROBE_RAYS` and near its golden section, so that the rays form an even lattice.
    PROBE_STRIDE: u32 = 49;

    /// The side of the finest [`CellGrid`]. Areas and movements are measured in its cells, so that grids are comparable.
    MAX_SIDE: u32 = 64;
    /// The cells of the finest grid.
    MAX_CELLS: u32 = MAX_SIDE * MAX_SIDE;
    /// Surrounds and gains are found for blocks of this many cells each way. A GPU holds a block as a 4×4 matrix.
    BLOCK_SIDE: u32 = 4;
    /// The cells of a block.
    BLOCK_CELLS: u32 = BLOCK_SIDE * BLOCK_SIDE;
    /// Brightness, red-green and yellow-blue. Channel c gives map 2c where it is high, and map 2c + 1 where it is low.
    CHANNELS: u32 = 3;
    /// The map that follows those of the channels.
    MOTION_MAP: u32 = 2 * CHANNELS;
    /// Bright, dark, red, green, yellow, blue and motion.
    MAPS: u32 = MOTION_MAP + 1;
    /// Where a view's context has a gain for each map and block. Before them are four words of whitening a channel.
    CONTEXT_GAINS: u32 = 4 * CHANNELS;
    /// The ring around a block: the 7×7 blocks about it, less the 3×3 in the middle.
    RING_BLOCKS: f32 = 40.0;
    /// Whitening treats a channel's spread, in units of full intensity, as at least this.
    COLOR_FLOOR: f32 = 0.07;
    /// The change of brightness that counts as one unit of motion.
    MOTION_FLOOR: f32 = 0.1;
    /// An eye's motion is the change that it would have seen over this time.
    MOTION_SECONDS: f32 = 0.1;
    /// Normalisation treats a map's root mean square as at least this.
    ENERGY_FLOOR: f32 = 0.4;
    /// The share of centre-surround contrast in what is not enclosed.
    SURROUND_SHARE: f32 = 0.15;
    /// How strongly contrast in the ring around a place inhibits the same contrast there.
    CLUTTER: f32 = 8.0;
    /// The response to a unit of plain contrast, however common: it keeps a large vivid thing salient.
    VIVIDNESS: f32 = 3.0;
    /// The weight of yellow and blue, against 1 for the other colours and for brightness.
    YELLOW_BLUE_WEIGHT: f32 = 0.5;
    /// The weight of motion.
    MOTION_WEIGHT: f32 = 2.0;
    /// The smoothed response at which the map reads 0.5.
    MAP_MIDPOINT: f32 = 12.0;
    /// The response at which an entity's salience is 0.5.
    SALIENCE_MIDPOINT: f32 = 6.0;
    /// An entity that covers this many cells of the finest grid keeps half the energy of its response.
    HALF_SEEN_CELLS: f32 = 16.0;
}

/// The weights of the maps for an eye that has no focus.
pub const NEUTRAL_WEIGHTS: [f32; 7] = [1.0, 1.0, 1.0, 1.0, YELLOW_BLUE_WEIGHT, YELLOW_BLUE_WEIGHT, MOTION_WEIGHT];

/// What comes before a view's sightings in the results. WGSL writes it word by word, with atomics.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Header {
    /// Completion marks, and [`CUT_SHORT`].
    pub marks: u32,
    /// How many [`Seen`] follow.
    pub sightings: u32,
    /// The length of its list of visible bodies.
    pub visible: u32,
    /// Counted only for a profile.
    pub shape_tests: u32,
}

twin! {
    /// An entity as rays meet it. The CPU path reads the same records.
    Record {
        centre: [f32; 3],
        id: u32,
        rotation: [f32; 4],
        size: [f32; 3],
        shape: u32,
        bounds: [f32; 3],
        rounding: f32,
        velocity: [f32; 3],
        whole: u32,
        spin: [f32; 3],
        parts_before: u32,
        color: u32,
        checker_color: u32,
        checker_size: f32,
        detail: u32,
        glow: f32,
        light: f32,
        flags: u32,
        moves: u32,
    }
}

twin! {
    /// Where a [`Record`] is.
    Pose {
        centre: [f32; 3],
        rotation: [f32; 4],
    }
}

twin! {
    /// How a [`Record`] moves.
    Twist {
        velocity: [f32; 3],
        spin: [f32; 3],
    }
}

twin! {
    /// A material as shading reads it.
    Finish {
        texture: u32,
        emission_texture: u32,
        flags: u32,
        emission: u32,
        repeat: [f32; 2],
        offset: [f32; 2],
        specular: f32,
        shininess: f32,
        opacity: f32,
        cutoff: f32,
        glow: f32,
        flicker: f32,
        unused: [u32; 2],
    }
}

twin! {
    /// A lamp, or the sun.
    Source {
        position: [f32; 3],
        flags: u32,
        direction: [f32; 3],
        min_cosine: f32,
        diffuse: [f32; 3],
        exponent: f32,
        specular: [f32; 3],
        constant: f32,
        ambient: [f32; 3],
        linear: f32,
        unused: [u32; 3],
        quadratic: f32,
    }
}

twin! {
    /// The light of a world, besides its sources.
    Ambience {
        ambient: f32,
        extinction: f32,
        fog_color: u32,
        fixed_pipeline: u32,
        zenith: u32,
        horizon: u32,
        nadir: u32,
        skybox: u32,
        first_source: u32,
        source_count: u32,
        unused: [u32; 2],
    }
}

twin! {
    /// One eye of a chunk.
    View {
        position: [f32; 3],
        owner: u32,
        rotation: [f32; 4],
        weights: [f32; 7],
        lighting: u32,
        first_span: u32,
        span_count: u32,
        first_candidate: u32,
        first_word: u32,
    }
}

twin! {
    /// A target that may be in a view.
    Probe {
        min: [f32; 2],
        max: [f32; 2],
        view: u32,
        whole: u32,
    }
}

twin! {
    /// What a [`Probe`] found.
    Finding {
        pixels: f32,
        unoccluded: f32,
        salience: f32,
        rank: u32,
    }
}

twin! {
    /// A sighting in the eye's frame.
    Seen {
        point: [f32; 3],
        id: u32,
        salience: f32,
        pixels: u32,
        first_pixel: u32,
        last_pixel: u32,
    }
}

twin! {
    /// What all views of a chunk share.
    Batch {
        towards_sun: [f32; 3],
        sun: f32,
        size: [u32; 2],
        pixel_size: [f32; 2],
        centre: [f32; 2],
        near: f32,
        far: f32,
        projection: u32,
        margin: f32,
        ambient: f32,
        extinction: f32,
        sky: u32,
        fog_color: u32,
        color: u32,
        depth: u32,
        id: u32,
        slot: u32,
        shift: u32,
        normal: u32,
        flow: u32,
        previous: u32,
        cell_color: u32,
        cell_shift: u32,
        response: u32,
        map: u32,
        context: u32,
        ava: u32,
        threshold: f32,
        max_sightings: u32,
        units_per_metre: f32,
        findings: u32,
        visible: u32,
        two: u32,
        counts_tests: u32,
        contrast: u32,
        reach: f32,
        samples: u32,
        rays: u32,
        shadows: u32,
        network: u32,
        unused: u32,
        unused_pair: [u32; 2],
    }
}

impl Batch {
    /// A batch that uses no plane and no list.
    pub fn empty() -> Self {
        Self {
            color: NONE,
            depth: NONE,
            id: NONE,
            slot: NONE,
            shift: NONE,
            normal: NONE,
            flow: NONE,
            previous: NONE,
            cell_color: NONE,
            cell_shift: NONE,
            response: NONE,
            map: NONE,
            context: NONE,
            network: NONE,
            findings: NONE,
            visible: NONE,
            two: 2,
            samples: 1,
            rays: NONE,
            ..Self::default()
        }
    }
}

/// The bytes of a `Projection`, which never leaves the device.
pub const PROJECTION_BYTES: usize = 20;
/// The bytes of a `Candidate`, which never leaves the device.
pub const CANDIDATE_BYTES: usize = 96;

/// The structs that have twins.
pub const LAYOUTS: &[Layout] = &[
    Record::LAYOUT,
    Pose::LAYOUT,
    Twist::LAYOUT,
    Finish::LAYOUT,
    Source::LAYOUT,
    Ambience::LAYOUT,
    View::LAYOUT,
    Probe::LAYOUT,
    Finding::LAYOUT,
    Seen::LAYOUT,
    Batch::LAYOUT,
    Layout { name: "Projection", size: PROJECTION_BYTES, fields: &[] },
    Layout { name: "Candidate", size: CANDIDATE_BYTES, fields: &[] },
];
