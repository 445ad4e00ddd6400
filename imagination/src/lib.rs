//! Batched playouts of imagined worlds, after ORPHEUS (Polceanu, Parenthoën and Buche, 2015).
//!
//! A [`MentalImage`] gives each thing a [`Model`]. [`Playouts`] run it forward under many action sequences, in one of
//! two tiers: *sketches* in compute shaders or across SIMD lanes, or *physics* in Rapier on worker threads.
//! A [`Batch`] is an image that is compiled once and played from many starts, and a [`Planner`] searches its controls.
//! A [`Pool`] picks each thing's model by its record, and a [`Question`] searches for a plan beside your own work.
//!
//! ```
//! use mindseye_imagination::*;
//!
//! let ball = Shape::Sphere { radius: 0.5 };
//! let image = MentalImage::new(vec![
//!     Thing::new(1, Shape::Plane, Model::Fixed),
//!     Thing::new(2, ball, Model::Actor(Gait::default())).at([0.0, 0.5, 0.0]),
//!     Thing::new(3, ball, Model::Drift).at([0.0, 0.5, -6.0]).sought(),
//! ]);
//! let sequences = [[Action::REST; 4], [Action::new(true, Turn::Straight, false); 4]];
//! let playouts = Playouts::new(image, Goal::reach(1.0), Timing::new(1.0 / 30.0, 15), &sequences)?;
//!
//! let outcomes = Imagination::new(&Device::new(Backend::Auto)?).play(&[playouts])?;
//! assert_eq!((Outcome::best(&outcomes[0]), outcomes[0][1].reached), (Some(1), Some(3)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assignment;
mod batch;
mod cast;
mod condition;
mod controls;
mod cost;
mod error;
mod goal;
mod groups;
mod image;
mod imagination;
mod layout;
mod models;
mod outcome;
mod physics;
mod planner;
mod played;
mod playouts;
mod premise;
mod questions;
mod rehearsal;
mod rollouts;
mod search;
mod sequences;
mod sketch;
mod start;
mod tiers;
mod timing;
mod tracks;
mod trial;

pub use assignment::{Candidate, Experience, Pool};
pub use batch::Batch;
pub use condition::Condition;
pub use controls::Controls;
pub use cost::Cost;
pub use error::Error;
pub use goal::{Goal, Judgement};
pub use groups::Groups;
pub use image::{MentalImage, Thing};
pub use imagination::{Imagination, Pending};
pub use models::{Behaviour, Custom, Learned, Model, Pursuit};
pub use outcome::{Outcome, Trajectory, Verdict};
pub use planner::{Plan, Planner};
pub use playouts::Playouts;
pub use questions::{Answer, Question};
pub use rehearsal::{Rehearsal, State};
pub use rollouts::Rollouts;
pub use search::{Method, Risk, Search, Tuning};
pub use tiers::Tier;
pub use timing::Timing;

pub use mindseye_motion::{Action, Drive, Finish, Flocking, Gait, Material, SolidMesh, Turn};
pub use mindseye_shaders::{Backend, Device, DeviceError, DeviceOptions};
pub use mindseye_types::{Invalid, Shape};
