//! Reading a running simulation, and telling its agents things.

mod account;
mod agent;
mod explanation;
mod exposure;
mod reading;
mod steering;

pub use agent::{Agent, Imagined, Remembered};
pub use explanation::Explanation;
pub use exposure::Exposure;
pub use reading::Event;
