//! Every kernel: its source, and the bindings that it uses.

use crate::{sketch, vision};

/// The parts of tracing that are compiled in. One that is never reached would still take registers from every ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// `WITH_MESHES` in WGSL: the walk through a mesh's hierarchy, with its stack, and textures.
    pub meshes: bool,
    /// `WITH_MOTION` in WGSL: how surfaces move on the screen.
    pub motion: bool,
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

    /// The whole WGSL text.
    pub fn source(&self) -> String {
        let Variant { meshes, motion } = self.variant;
        format!(
            "const WITH_MESHES = {meshes};\nconst WITH_MOTION = {motion};\n{}{}",
            (self.constants)(),
            self.files.concat()
        )
    }
}

macro_rules! kernels {
    ($($constant:ident = $family:ident / $stage:ident + [$($shared:ident),*] binds $bindings:expr;)*) => {
        $(
            #[doc = concat!("See `wgsl/", stringify!($family), "/", stringify!($stage), ".wgsl`.")]
            pub static $constant: Kernel = Kernel {
                name: concat!(stringify!($family), "/", stringify!($stage)),
                bindings: &$bindings,
                variant: Variant { meshes: true, motion: true },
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
    CULL = vision / cull + [common] binds [0, 1, 2, 4, 5, 7, 8, 9, 11];
    RENDER = vision / render + [common, intersect, mesh, shade] binds [0, 1, 3, 4, 8, 9, 10, 11];
    POOL = vision / pool + [common] binds [0, 10, 11];
    CONTRAST = vision / contrast + [common, response, sums] binds [0, 4, 9, 10, 11];
    SMOOTH = vision / smooth_map + [common, response] binds [0, 10, 11];
    AVA = vision / ava + [common, response] binds [0, 10];
    TALLY = vision / tally + [common, response, sums] binds [0, 4, 9, 10];
    RANK = vision / rank + [common, response] binds [0, 4, 8, 9, 11];
    PROBE = vision / probe + [common, intersect, mesh, shade, response] binds [0, 1, 3, 4, 6, 8, 9, 10, 11];
    PLAY = sketch / play + [boid, common, solid] binds [0, 1, 2, 3, 4, 5, 6, 7, 8];
    FLOCK = sketch / flock + [boid] binds [0, 1, 2, 3, 4];
}
