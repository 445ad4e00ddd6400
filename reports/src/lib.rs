//! Mindseye's output files: tables, reports, pictures, plots and films. docs/command-line.md describes them.
//!
//! This crate knows neither scenarios nor simulations. It is given plain data, and writes into a [`Folder`].

mod drawing;
mod error;
#[cfg(feature = "films")]
pub mod film;
mod folder;
mod listing;
mod npy;
pub mod pictures;
mod ray_cast;
pub mod recording;
pub mod scores;
pub mod sweep;
mod table;
pub mod views;

pub use drawing::{heat, ramp};
pub use error::Error;
pub use folder::Folder;
pub use ray_cast::ray_cast;
