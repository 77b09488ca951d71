//! Layouts: from a row and a leaf to a byte offset.

mod any;
mod columns;
mod grouped;
mod mapping;
mod strips;
#[cfg(test)]
mod tests;
#[allow(unsafe_code)]
mod typed;

pub use any::AnyLayout;
pub(crate) use columns::Columns;
pub use grouped::Grouped;
pub use mapping::Mapping;
pub(crate) use mapping::{Strides, locate};
pub(crate) use strips::{Run, Segmentation};
pub use typed::{Aos, Aosoa, Layout, Soa};
