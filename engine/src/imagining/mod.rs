//! Agents that act by playouts. Thinking takes simulated time: the world goes on, and a tick waits for a late answer.

mod imaginer;
mod imaginers;
mod observer;
mod world_model;

pub use imaginer::{Asked, Imaginer};
pub use imaginers::Imaginers;
pub use world_model::{Belief, WorldModel};
