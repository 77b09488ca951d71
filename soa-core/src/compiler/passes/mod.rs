//! Rewritings of a recorded program.

#[cfg(any(feature = "wgpu", feature = "inspect"))]
mod barriers;
pub(super) mod dead_code;
pub(super) mod exits;
mod placement;
mod streamed;
pub(super) mod temporaries;
pub(super) mod unread_stores;
