//! How `auto` goes from one adapter to the next, and at last to the CPU.

use crate::adapter::Adapter;
use crate::error::DeviceError;
use crate::gpu::Gpu;
use crate::kernels;
use crate::warm_up::warm_up;

/// The adapters that have not been tried, the most capable first.
#[derive(Clone)]
pub struct Fallbacks {
    pub untried: Vec<wgpu::Adapter>,
    pub notify: fn(&str),
}

impl Fallbacks {
    /// Tries them until one opens and runs a kernel. `None` is the CPU.
    pub fn open_next(&mut self) -> Option<Gpu> {
        while !self.untried.is_empty() {
            let adapter = self.untried.remove(0);
            // `cull` is quick to compile, and has the barriers and atomics that a poor driver refuses.
            match Gpu::open(&adapter).and_then(|gpu| warm_up(&gpu, &[kernels::CULL], self.notify).map(|()| gpu)) {
                Ok(gpu) => return Some(gpu),
                Err(error) => self.pass_over(&Adapter::from_info(adapter.get_info()), &error),
            }
        }
        None
    }

    /// Tells the user why an adapter is not used, and what comes next.
    pub fn pass_over(&self, adapter: &Adapter, error: &DeviceError) {
        let describe = |adapter: &Adapter| format!("{} on {}", adapter.name, adapter.api);
        let next = self.untried.first().map(|next| describe(&Adapter::from_info(next.get_info())));
        let next = next.as_deref().unwrap_or("the CPU");
        (self.notify)(&format!("`auto` passes over {} and goes on to {next}, since {error}", describe(adapter)));
    }
}
