//! What only HIP has.

mod behaviour;
#[cfg(unix)]
mod compiler;
pub mod exact;
mod gfx;
mod opening;
mod source;
