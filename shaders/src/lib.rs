//! Mindseye's compute shaders, their Rust twins, the device that runs them, and the SIMD vectors of the CPU path.

mod buffer;
mod device;
mod gpu;
pub mod kernels;
#[doc(hidden)]
pub mod lanes;
#[doc(hidden)]
pub mod process;
mod profile;
pub mod sketch;
pub mod vision;
mod work;

pub use buffer::{Buffer, Mirror};
pub use device::{Adapter, Backend, Device, DeviceError, DeviceOptions, SimdLimit, adapters};
pub use gpu::{Gpu, LARGEST_BINDING, Traffic};
pub use profile::Profile;
pub use wgpu;
pub use work::{Readback, Submission};

/// Declares a struct that has a twin of the same name in WGSL, with the field offsets that a test compares.
macro_rules! twin {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        #[allow(missing_docs, reason = "the WGSL twin explains the fields")]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        impl $name {
            /// The name, size and field offsets that the WGSL twin must have.
            pub const LAYOUT: $crate::kernels::Layout = $crate::kernels::Layout {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
            };
        }
    };
}
use twin;

/// Declares constants for Rust, and `constants()`, which spells the same ones in WGSL.
macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident: $kind:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: $kind = $value;)*

        pub(crate) fn constants() -> String {
            [$(format!("const {}: {} = {:?};\n", stringify!($name), stringify!($kind), $name)),*].concat()
        }
    };
}
use shared_constants;
