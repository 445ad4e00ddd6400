//! The one writer of the world. All other stages read it, and say what they want.

mod acts;
mod encounters;
mod entrances;
mod flyers;
mod outcome;
mod quests;
mod queues;
mod rigid;
mod scripted;
mod startles;
mod state;
mod step;
mod timetable;
mod walkers;

pub use outcome::Outcome;
pub use state::Bodies;
