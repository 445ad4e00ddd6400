//! The one writer of the world. All other stages read it, and say what they want.

mod acts;
mod flyers;
mod quests;
mod rigid;
mod state;
mod step;
mod walkers;

pub use acts::Outcome;
pub use state::Bodies;
