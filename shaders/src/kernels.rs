//! Every kernel: its source, and the bindings that it uses.

use crate::vision::CellGrid;
use crate::{network, sketch, vision};

/// What a kernel is compiled for. A part of tracing that is never reached would still take registers from every ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// `WITH_MESHES` in WGSL: the walk through a mesh's hierarchy.
    pub meshes: bool,
    /// `WITH_MOTION` in WGSL: how surfaces move on the screen.
    pub motion: bool,
    /// `WITH_MATERIALS` in WGSL: materials, lamps, shadows and every lens. It needs the other two.
    pub materials: bool,
    /// `SIDE` in WGSL, and the constants that follow from it.
    pub grid: CellGrid,
    /// Which layer of the `learned` model its constants describe.
    pub layer: usize,
}

impl Variant {
    /// With everything compiled in, on the finest grid.
    pub const WHOLE: Self = Self { meshes: true, motion: true, materials: true, grid: CellGrid::FINEST, layer: 0 };
}

/// A compute shader whose entry point is `main`.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    /// Its file under `wgsl/`, without the extension.
    pub name: &'static str,
    /// The binding numbers that it uses, in order.
    pub bindings: &'static [u32],
    /// What it is compiled for.
    pub variant: Variant,
    constants: fn() -> String,
    files: &'static [&'static str],
}

impl Kernel {
    /// The same kernel, compiled for another variant.
    pub fn compiled_for(self, variant: Variant) -> Self {
        Self { variant, ..self }
    }

    /// The same kernel, compiled for another grid of cells.
    pub fn on(self, grid: CellGrid) -> Self {
        self.compiled_for(Variant { grid, ..self.variant })
    }

    /// Whether it follows rays.
    fn traces(&self) -> bool {
        self.name == RENDER.name || self.name == PROBE.name
    }

    /// The variants for which the host compiles it.
    fn variants(&self) -> Vec<Variant> {
        let is_among = |kernels: &[&Kernel]| kernels.iter().any(|kernel| kernel.name == self.name);
        if is_among(&[&LAYER]) {
            return (0..network::LAYERS).map(|layer| Variant { layer, ..Variant::WHOLE }).collect();
        }
        let choices = |varies: bool| if varies { &[false, true][..] } else { &[true] };
        let has_cells = is_among(&[&POOL, &CONTRAST, &SMOOTH, &TALLY, &PROBE]);
        let mut variants = Vec::new();
        for &grid in if has_cells { &CellGrid::ALL[..] } else { &[CellGrid::FINEST] } {
            for &meshes in choices(self.traces()) {
                variants.extend(choices(is_among(&[&RENDER])).iter().map(|&motion| Variant {
                    meshes,
                    motion,
                    materials: !self.traces(),
                    grid,
                    layer: 0,
                }));
            }
            variants.extend(self.traces().then_some(Variant { grid, ..Variant::WHOLE }));
        }
        variants
    }

    /// Its stage, with what is compiled in if that varies, as in `render+meshes` and `contrast@32`.
    pub fn label(&self) -> String {
        let mut label = self.name.rsplit('/').next().unwrap_or_default().to_owned();
        let has_materials = self.traces() && self.variant.materials;
        if has_materials {
            label += "+materials";
        } else if self.traces() && self.variant.meshes {
            label += "+meshes";
        }
        if self.name == RENDER.name && self.variant.motion && !has_materials {
            label += "+motion";
        }
        if self.name == LAYER.name {
            label += &self.variant.layer.to_string();
        }
        if self.variant.grid != CellGrid::FINEST {
            label += &format!("@{}", self.variant.grid.side());
        }
        label
    }

    /// Whether its workgroup memory must start as zeros. Every kernel writes that before it reads it, but an old FXC
    /// does not count an atomic store as a write, and refuses the kernel.
    pub fn needs_zeroed_memory(&self) -> bool {
        let mut lines = self.files.iter().flat_map(|file| file.lines());
        lines.any(|line| line.starts_with("var<workgroup>") && line.contains("atomic<"))
    }

    /// The whole WGSL text.
    pub fn source(&self) -> String {
        let Variant { meshes, motion, materials, grid, layer } = self.variant;
        let is_learned = self.name == LAYER.name || self.name == FEATURES.name;
        let looking = match (self.traces(), materials) {
            (false, _) => &[],
            (true, false) => PLAIN_LOOK,
            (true, true) => LAYERED_LOOK,
        };
        format!(
            "const WITH_MESHES = {meshes};\nconst WITH_MOTION = {motion};\nconst WITH_MATERIALS = {materials};\n{}{}{}{}{}",
            grid.constants(),
            if is_learned { network::constants(layer) } else { String::new() },
            (self.constants)(),
            self.files.concat(),
            looking.concat()
        )
    }
}

/// How textures lie on shapes. The renderer lays them in the same way.
pub const CHARTS: &str = include_str!("../wgsl/vision/chart.wgsl");

/// The two ways to `look` along a ray. A driver would take long to compile the second only to drop it.
const PLAIN_LOOK: &[&str] = &[include_str!("../wgsl/vision/plain.wgsl")];
const LAYERED_LOOK: &[&str] = &[
    include_str!("../wgsl/vision/lens.wgsl"),
    CHARTS,
    include_str!("../wgsl/vision/texture.wgsl"),
    include_str!("../wgsl/vision/light.wgsl"),
    include_str!("../wgsl/vision/surface.wgsl"),
    include_str!("../wgsl/vision/layers.wgsl"),
];

/// All kernels, each in every variant for which the host compiles it. `mindseye selftest` must run them all.
pub fn compiled() -> Vec<Kernel> {
    ALL.iter().flat_map(|kernel| kernel.variants().into_iter().map(|variant| kernel.compiled_for(variant))).collect()
}

macro_rules! kernels {
    ($($constant:ident = $family:ident / $stage:ident + [$($shared:ident),*] binds $bindings:expr;)*) => {
        $(
            #[doc = concat!("See `wgsl/", stringify!($family), "/", stringify!($stage), ".wgsl`.")]
            pub static $constant: Kernel = Kernel {
                name: concat!(stringify!($family), "/", stringify!($stage)),
                bindings: &$bindings,
                variant: Variant::WHOLE,
                constants: $family::constants,
                files: &[
                    include_str!("../wgsl/loops.wgsl"),
                    $(include_str!(concat!("../wgsl/", stringify!($family), "/", stringify!($shared), ".wgsl")),)*
                    include_str!(concat!("../wgsl/", stringify!($family), "/", stringify!($stage), ".wgsl")),
                ],
            };
        )*

        /// All kernels.
        pub static ALL: &[&Kernel] = &[$(&$constant),*];
    };
}

kernels! {
    PLACE = vision / place + [common] binds [1, 12, 13];
    CULL = vision / cull + [common] binds [0, 1, 2, 4, 5, 7, 8, 9, 11];
    RENDER = vision / render + [common, intersect, mesh, shade] binds [0, 1, 3, 4, 8, 9, 10, 11];
    POOL = vision / pool + [common] binds [0, 10, 11];
    CONTRAST = vision / contrast + [common, response, sums, block, tally_block] binds [0, 4, 9, 10, 11];
    SMOOTH = vision / smooth_map + [common, response] binds [0, 10, 11];
    FEATURES = vision / features + [common, response] binds [0, 10];
    LAYER = vision / layer + [common] binds [0, 10, 14];
    AVA = vision / ava + [common, response] binds [0, 10];
    KEEP_FRAME = vision / keep_frame + [common] binds [0, 10, 11];
    TALLY = vision / tally + [common, lens, response, sums] binds [0, 3, 4, 9, 10];
    RANK = vision / rank + [common, response] binds [0, 4, 8, 9, 11];
    PROBE = vision / probe + [common, intersect, mesh, shade, response] binds [0, 1, 3, 4, 6, 8, 9, 10, 11];
    PLAY = sketch / play + [boid, common, solid, things, step, judge] binds [0, 1, 2, 3, 4, 5, 6, 7, 8];
    DRAW = sketch / draw + [boid, common, search] binds [0, 5, 9, 10, 11];
    WEIGH = sketch / weigh + [boid, common, search] binds [0, 8, 9, 12];
    REFIT = sketch / refit + [boid, common, search] binds [0, 5, 9, 10, 11, 12];
    FLOCK = sketch / flock + [boid] binds [0, 1, 2, 3, 4, 5];
}
