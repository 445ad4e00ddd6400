//! The files that the commands write. docs/command-line.md describes them.

mod drawing;
mod film;
mod floor_map;
mod folder;
mod npy;
mod overview;
mod recording;
mod report;
mod sheet;
mod table;
mod vantage;
mod views;

pub(crate) use drawing::heat_overlay;
pub use film::Film;
pub use folder::Folder;
pub(crate) use folder::failed;
pub(crate) use npy::write_npy;
pub use recording::Recording;
pub(crate) use table::{Table, text};
#[doc(hidden)]
pub use {drawing::heat, vantage::Vantage, views::write_views};
