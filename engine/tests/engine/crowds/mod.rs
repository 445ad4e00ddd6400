//! How crowds walk, judged only by where everything is at each tick.

mod manners;
mod progress;
mod random_plans;
mod repeating;
mod shapes;
mod tracks;
mod walls;
