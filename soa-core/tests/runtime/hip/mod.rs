//! What only HIP has.

mod behaviour;
mod compiler;
pub mod exact;
mod gfx;
mod opening;
mod source;
