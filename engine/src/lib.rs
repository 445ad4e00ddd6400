//! Crowds whose agents have their own eyes, attention, memory and imagination.
//!
//! A [`Scenario`] describes kinds of things and where they start; a [`Simulation`] runs it tick by tick. To add eyes or
//! playouts to a simulator of your own, use [`perception`] or [`imagination`] alone.
//!
//! ```
//! use mindseye::{Backend, Device, Scenario, Simulation};
//!
//! let plaza = mindseye_demos::find("plaza").unwrap();
//! let scenario = Scenario::parse(plaza.source(), "plaza", &[("agents", "20")])?;
//! let mut simulation = Simulation::new(scenario, &Device::new(Backend::Auto)?, 1)?;
//! for _ in 0..10 {
//!     simulation.tick()?;
//! }
//! assert_eq!(simulation.agents().count(), 20);
//! # Ok::<(), mindseye::Error>(())
//! ```

// From the bottom up: no module uses one of a later group.
mod clock;
mod error;
mod stopwatch;
mod things;

mod groups;
mod kernels;
mod nearby;
mod reachability;
mod scenario;
mod spawn;
mod threats;

mod bodies;

mod packing;
mod percepts;

mod minds;

mod heaps;
mod imagining;
mod senses;

mod simulation;

mod checkpoint;
mod individuals;
mod inspect;

mod copies;

// These two are for the frontends and the benchmarks, and no part of the API.
#[doc(hidden)]
pub mod bindings;
#[doc(hidden)]
pub mod staging;

pub mod output;
pub mod sweep;

pub use error::Error;
pub use inspect::{Agent, Event, Explanation, Exposure, Imagined, Remembered};
pub use mindseye_mind::{PlanStep, Progress, StepStatus, Topic};
pub use mindseye_scenario::{Action, Extensions, Faculty, Noticed, Parameter, Relevance, Sense, Step};
pub use scenario::Scenario;
pub use simulation::Simulation;

pub use mindseye_imagination as imagination;
pub use mindseye_perception as perception;
pub use mindseye_perception::{Backend, Device, DeviceOptions, FileError, Invalid};
