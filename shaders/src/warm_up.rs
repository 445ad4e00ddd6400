//! Compiling kernels before they are needed, so that a driver's delay or refusal comes at the start.

use crate::buffer::Buffer;
use crate::error::DeviceError;
use crate::gpu::Gpu;
use crate::kernels::Kernel;
use crate::submission::Submission;
use crossbeam_channel::RecvTimeoutError;
use std::time::Duration;

/// The user is told of a wait that is longer than this.
const PATIENCE: Duration = Duration::from_secs(2);

/// Compiles and runs those of `kernels` that are new to the GPU, side by side. `notify` is called on this thread.
pub fn warm_up(gpu: &Gpu, kernels: &[Kernel], notify: fn(&str)) -> Result<(), DeviceError> {
    let mut new: Vec<Kernel> = kernels.iter().copied().filter(|kernel| gpu.dispatches_of(kernel) == 0).collect();
    new.sort_by_key(Kernel::label);
    new.dedup_by_key(|kernel| kernel.label());
    let explain = || notify(&format!("compiling shaders for {}, which can take a minute", gpu.adapter.name));
    side_by_side(&new, |kernel| gpu.scoped(|| rehearse(gpu, kernel)), PATIENCE, explain)?;
    gpu.check()
}

/// Runs one workgroup on buffers of zeros, since some drivers compile only at the first dispatch.
fn rehearse(gpu: &Gpu, kernel: &Kernel) -> Result<(), DeviceError> {
    let blank = |binding| if binding == 0 { Buffer::uniform(gpu, "zeros") } else { Buffer::storage(gpu, "zeros") };
    let buffers: Vec<Buffer> = (0..=kernel.bindings.last().copied().unwrap_or(0)).map(blank).collect();
    let bindings: Vec<&Buffer> = buffers.iter().collect();
    let mut submission = Submission::new(gpu, &bindings);
    submission.dispatch(kernel, [1, 1, 1]);
    submission.finish()
}

/// Gives each item a thread of its own: the caller may be one of the workers. `on_delay` is called while they still run.
fn side_by_side<T: Sync>(
    items: &[T],
    work: impl Fn(&T) -> Result<(), DeviceError> + Sync,
    patience: Duration,
    on_delay: impl FnOnce(),
) -> Result<(), DeviceError> {
    std::thread::scope(|scope| {
        let (running, all_done) = crossbeam_channel::bounded::<()>(0);
        let mut threads = Vec::new();
        for item in items {
            let running = running.clone();
            let work = &work;
            let thread = std::thread::Builder::new().name("mindseye-compiler".into()).spawn_scoped(scope, move || {
                let _running = running;
                work(item)
            });
            threads.push(thread.map_err(|error| DeviceError::Failed(format!("a thread did not start: {error}")))?);
        }
        drop(running);
        if all_done.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
            on_delay();
        }
        let panicked = |_| Err(DeviceError::Failed("its shader compiler crashed".into()));
        // All are joined, or the scope would pass a panic on.
        let results: Vec<_> = threads.into_iter().map(|thread| thread.join().unwrap_or_else(panicked)).collect();
        results.into_iter().collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_word_comes_during_a_long_wait_and_not_after_a_short_one() {
        let (word, heard) = crossbeam_channel::bounded(1);
        let wait_for_it = |_: &()| heard.recv().map_err(|_| DeviceError::NoAdapter);
        side_by_side(&[()], wait_for_it, Duration::from_millis(1), move || word.send(()).unwrap()).unwrap();
        side_by_side(&[(); 3], |_| Ok(()), Duration::MAX, || panic!("there was no delay")).unwrap();
    }

    #[test]
    fn a_compiler_that_crashes_is_an_error() {
        let result = side_by_side(&[(); 2], |_| panic!("on purpose"), Duration::MAX, || ());
        assert_eq!(result.unwrap_err().to_string(), "the device failed: its shader compiler crashed");
    }
}
