//! Errors, panics and pointers, where they cross from one language to the other.

use mindseye_perception::{DeviceError, Error, Invalid};
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What a call came to. Anything negative is an error, which `mindseye_error_message` explains.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MindseyeStatus {
    /// It is done.
    Ok = 0,
    /// A round is under way, or there is none to poll. Nothing has changed.
    NotReady = 1,
    /// An argument cannot be used. Nothing has changed.
    Invalid = -1,
    /// The device did not open, or failed.
    Device = -2,
    /// A bug in Mindseye. Free the handles that the call was given.
    Panic = -3,
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// The last error of this thread, in UTF-8. It is never null, and lasts until this thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_error_message() -> *const c_char {
    MESSAGE.with_borrow(|message| message.as_ptr())
}

/// Runs a function's body, so that neither an error nor a panic leaves it.
pub(crate) fn guard(body: impl FnOnce() -> Result<MindseyeStatus, Error>) -> MindseyeStatus {
    let (status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(status)) => return status,
        Ok(Err(Error::Device(error))) if !matches!(error, DeviceError::Invalid(_)) => {
            (MindseyeStatus::Device, error.to_string())
        }
        Ok(Err(error)) => (MindseyeStatus::Invalid, error.to_string()),
        Err(_) => (MindseyeStatus::Panic, "Mindseye panicked; standard error has the details".into()),
    };
    MESSAGE.set(CString::new(message.replace('\0', " ")).unwrap_or_default());
    status
}

/// For the reference that C gave, which may have been null.
pub(crate) fn given<T>(name: &str, reference: Option<T>) -> Result<T, Invalid> {
    reference.ok_or_else(|| Invalid::new(name, "is null"))
}

/// An array that C gave. It may be null if it is empty.
pub(crate) unsafe fn array<'a, T>(name: &str, first: *const T, count: usize) -> Result<&'a [T], Invalid> {
    if count == 0 {
        return Ok(&[]);
    }
    let max_count = isize::MAX as usize / size_of::<T>();
    mindseye_types::check::that(count <= max_count, name, format_args!("cannot have {count} items"))?;
    mindseye_types::check::that(!first.is_null(), name, "is null")?;
    // SAFETY: it is not null, and the caller vouches for its length.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}
