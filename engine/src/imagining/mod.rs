//! Agents that act by playouts. Thinking takes simulated time: the world goes on, and a tick waits for a late answer.

mod foresight;
mod imaginer;
mod imaginers;
mod manoeuvres;
mod observer;
mod world_model;

pub use foresight::Foresight;
pub use imaginer::{Asked, Imaginer};
pub use imaginers::Imaginers;
pub use world_model::{Belief, WorldModel};
