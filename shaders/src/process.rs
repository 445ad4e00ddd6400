//! Threads and GPUs do not survive a `fork`, so a child of a process that has any is turned away before it can hang.

use crate::error::DeviceError;
use std::sync::atomic::{AtomicU32, Ordering};

/// The process that first started threads; 0 while none has.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// Notes that this process uses threads, and fails if it was forked from one that did.
pub fn claim() -> Result<(), DeviceError> {
    let this = std::process::id();
    match OWNER.compare_exchange(0, this, Ordering::Relaxed, Ordering::Relaxed) {
        Err(owner) if owner != this => Err(DeviceError::Forked),
        _ => Ok(()),
    }
}

fn is_forked() -> bool {
    let owner = OWNER.load(Ordering::Relaxed);
    owner != 0 && owner != std::process::id()
}

/// A value that a forked child can neither use nor drop, since either might wait for a thread that is not there.
pub struct Bound<T>(Option<T>);

impl<T> Bound<T> {
    /// Binds a value to this process.
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }

    /// The value, unless this is a forked child.
    pub fn get(&self) -> Result<&T, DeviceError> {
        self.0.as_ref().filter(|_| !is_forked()).ok_or(DeviceError::Forked)
    }

    /// As [`get`](Self::get), for changing it.
    pub fn get_mut(&mut self) -> Result<&mut T, DeviceError> {
        self.0.as_mut().filter(|_| !is_forked()).ok_or(DeviceError::Forked)
    }
}

impl<T> Drop for Bound<T> {
    fn drop(&mut self) {
        if is_forked() {
            std::mem::forget(self.0.take());
        }
    }
}
