//! Rewritings of a recorded program.

#[cfg(any(feature = "wgpu", feature = "inspect"))]
mod barriers;
pub(super) mod dead_code;
pub(super) mod exits;
mod lengths;
pub(super) mod lifetimes;
pub(super) mod local_arrays;
pub(super) mod nodes;
mod placement;
pub(super) mod rolling;
mod streamed;
pub(super) mod temporaries;
pub(super) mod unread_stores;
