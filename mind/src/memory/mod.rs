//! Short-term and long-term memory (Irvine, 5.2), indexed by place (the AVA paper, 4).

mod long_term;
mod recall;
mod saving;
mod settings;
mod stores;

pub use settings::MemorySettings;
pub use stores::{Memory, Store};
