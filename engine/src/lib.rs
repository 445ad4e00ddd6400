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

mod bodies;
mod checkpoint;
mod error;
mod exposure;
mod extensions;
mod floor;
mod inspect;
mod minds;
pub mod output;
mod planning;
mod scenario;
mod senses;
mod simulation;
mod spawn;
pub mod sweep;

pub use error::Error;
pub use exposure::Exposure;
pub use extensions::{Action, Extensions, Noticed, Relevance, Sense, Step};
pub use inspect::{Agent, Event, Explanation, Imagined, Remembered};
pub use mindseye_mind::Progress;
pub use scenario::{Parameter, Scenario};
pub use simulation::Simulation;

pub use mindseye_imagination as imagination;
pub use mindseye_perception as perception;
pub use mindseye_perception::{Backend, Device, DeviceOptions, FileError, Invalid};

/// The JSON Schemas of the files that users write, by name.
#[doc(hidden)]
pub const SCHEMAS: [(&str, &str); 2] =
    [("scenario", include_str!("../schemas/scenario.json")), ("frame", include_str!("../schemas/frame.json"))];

/// The manual's examples run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/mind.md")]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;
