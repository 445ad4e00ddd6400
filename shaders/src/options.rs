//! What a caller may ask of a device.

use std::fmt;
use std::io::Write;

/// Which path does the heavy work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The first hardware GPU that works, or else the CPU path.
    #[default]
    Auto,
    /// The compute shaders, on any adapter, even a software one.
    Gpu,
    /// SIMD on threads.
    Cpu,
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
        })
    }
}

/// The newest instructions that the CPU path may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimdLimit {
    /// The best that the processor has.
    #[default]
    Best,
    /// Nothing newer than AVX2.
    Avx2,
    /// Only what every processor of the target has.
    Baseline,
}

/// How to open a [`Device`](crate::Device).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// The path to use.
    pub backend: Backend,
    /// A part of the adapter's name, in any case. With it, `Auto` means `Gpu`.
    pub adapter: Option<String>,
    /// Which card to take where several are equally capable, counted from 0 in the order of the PCI bus, and round again.
    pub card: usize,
    /// The number of worker threads; one per core if absent.
    pub threads: Option<usize>,
    /// A cap on SIMD instructions.
    pub simd: SimdLimit,
    /// Is told when `Auto` passes over an adapter, and when shaders are slow to compile. If absent, standard error is.
    pub on_notice: Option<fn(&str)>,
}

impl DeviceOptions {
    pub(crate) fn notify(&self) -> fn(&str) {
        // Unlike `eprintln!`, this does not panic when standard error is closed.
        self.on_notice.unwrap_or(|notice| _ = writeln!(std::io::stderr(), "mindseye: {notice}"))
    }
}
