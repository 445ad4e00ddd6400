//! Bodies in motion, held to closed forms and to plain references.

mod arena;
mod flocks;
mod floor_plans;
mod ways;
