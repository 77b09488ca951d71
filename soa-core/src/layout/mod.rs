//! Layouts: from a row and a leaf to a byte offset.

mod any;
mod mapping;
mod typed;

pub use any::AnyLayout;
pub use mapping::Mapping;
pub(crate) use mapping::{Slot, locate};
pub use typed::{Aos, Aosoa, Layout, Soa};
