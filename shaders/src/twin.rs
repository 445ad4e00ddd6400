//! Structs and constants that Rust and WGSL share.

/// The memory layout of a Rust struct that has a twin in WGSL.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The name of both twins.
    pub name: &'static str,
    /// In bytes.
    pub size: usize,
    /// Each field's name and byte offset.
    pub fields: &'static [(&'static str, usize)],
}

/// Declares a struct that has a twin of the same name in WGSL, with the field offsets that a test compares.
#[macro_export]
macro_rules! twin {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        #[allow(missing_docs, reason = "the WGSL twin explains the fields")]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        impl $name {
            /// The name, size and field offsets that the WGSL twin must have.
            #[allow(dead_code, reason = "a test reads it")]
            pub const LAYOUT: $crate::Layout = $crate::Layout {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
            };
        }
    };
}

/// Declares constants for Rust, and `constants()`, which spells the same ones in WGSL.
#[macro_export]
macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident: $kind:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: $kind = $value;)*

        pub(crate) fn constants() -> String {
            [$(format!("const {}: {} = {:?};\n", stringify!($name), stringify!($kind), $name)),*].concat()
        }
    };
}
