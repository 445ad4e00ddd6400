//! Asking for memory shortly before it is needed.
//!
//! Each agent's lists are small blocks of their own, which a processor cannot foresee. In a crowd that outgrows the caches, waiting
//! for them one by one takes longer than the work on them.

const LINE_BYTES: usize = 64;
/// The processor follows a longer list by itself.
const MAX_BYTES: usize = 640;

/// Asks for the start of a list that is about to be read.
#[inline]
pub fn items<T>(items: &[T]) {
    lines(items.as_ptr().cast(), size_of_val(items));
}

/// Asks for the start of a list that is about to be filled.
#[inline]
pub fn room<T>(list: &Vec<T>) {
    lines(list.as_ptr().cast(), list.capacity() * size_of::<T>());
}

#[inline]
fn lines(start: *const i8, bytes: usize) {
    if bytes == 0 {
        return;
    }
    for offset in (0..bytes.min(MAX_BYTES) + start.addr() % LINE_BYTES).step_by(LINE_BYTES) {
        line(start.wrapping_add(offset));
    }
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "the standard library has no safe prefetch yet")]
#[inline]
fn line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has the instruction. It is a hint, which reads nothing and cannot fault at any address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn line(_: *const i8) {}
