//! Scratch memory that worker threads never contend for.

use mindseye_shaders::Device;
use std::sync::{Mutex, PoisonError};

/// A value for each worker thread, made when that thread first needs it.
pub struct PerThread<T>(Vec<Mutex<Option<Box<T>>>>);

impl<T: Default> PerThread<T> {
    pub fn new(device: &Device) -> Self {
        Self((0..device.threads()).map(|_| Mutex::new(None)).collect())
    }

    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let slot = &self.0[rayon::current_thread_index().unwrap_or(0) % self.0.len()];
        work(slot.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(Self::first_value))
    }

    /// The value passes through the stack. Inlined, that would make every call touch each page of so large a frame.
    #[cold]
    #[inline(never)]
    fn first_value() -> Box<T> {
        Box::default()
    }
}
