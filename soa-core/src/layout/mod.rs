//! Layouts: from a row and a leaf to a byte offset.

mod any;
mod columns;
mod formula;
mod grouped;
mod mapping;
mod properties;
mod strips;
#[cfg(test)]
mod tests;
#[allow(unsafe_code)]
mod typed;

pub use any::AnyLayout;
pub(crate) use columns::Columns;
pub(crate) use formula::Strides;
pub use grouped::Grouped;
pub use mapping::Mapping;
pub(crate) use mapping::locate;
pub(crate) use properties::Properties;
pub(crate) use strips::{Run, Segmentation};
pub use typed::{Aos, Aosoa, Layout, Soa};
