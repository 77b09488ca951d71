//! What only HIP has.

mod behaviour;
mod opening;
