//! Whether a large allocation would succeed. One that fails ends the process, so large ones are reckoned first.

use crate::check::Invalid;

/// Anything smaller is not worth a question to the system.
const LARGE: u64 = 1 << 25;

/// A container's cap refuses no allocation: it kills the process once the pages are used.
fn fits_container(bytes: u64) -> bool {
    let cap = std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|cap| cap.trim().parse().ok());
    cap.is_none_or(|cap: u64| bytes <= cap)
}

/// Passes if the process can have so many more `bytes`, which are for `field`.
pub fn check(field: &str, bytes: u64) -> Result<(), Invalid> {
    let can_be_reserved = || {
        let mut trial = Vec::<u8>::new();
        let is_reserved = usize::try_from(bytes).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
        // Otherwise the compiler may drop an allocation that is never used, and assume that it worked.
        std::hint::black_box(&trial);
        is_reserved
    };
    if bytes < LARGE || can_be_reserved() && fits_container(bytes) {
        return Ok(());
    }
    let size = if bytes < 1_000_000_000 {
        format!("{} MB", bytes / 1_000_000)
    } else {
        format!("{:.1} GB", bytes as f64 / 1e9)
    };
    Err(Invalid::new(field, format!("would need {size} of memory, which is more than this process can get")))
}
