//! The workloads behind `mindseye bench`, and the cases behind `mindseye selftest`.
//!
//! Each workload is timed from the caller's memory to the caller's memory, index updates and transfers included, and gives a
//! figure only after its results have been checked.

mod case;
mod crowd;
mod device_images;
mod drawing;
mod files;
mod frame;
pub mod guidelines;
mod host_time;
mod measurement;
mod playouts;
mod plaza;
mod plot;
mod robot;
pub mod selftest;
mod sight;
mod study;
mod tables;
mod timer;
mod walk;
mod workload;
mod worlds;

pub use case::{Case, Settings};
pub use measurement::{Check, Measurement};
pub use plaza::plaza;
pub use study::{Run, Study};
pub use workload::Workload;
