//! What a benchmark needs of a kernel: its input, and a check of its result.
//!
//! A [`Workload`] makes an [`Input`], which is [`Staged`] on a device in some layout, launched, and
//! downloaded as an [`Output`]. None of these is generic, so a list of workloads runs in any layout
//! without code being compiled for each.

mod arguments;
mod chain;
mod definition;
mod files;
mod input;
#[cfg(feature = "inspect")]
pub(crate) mod inspect;
#[cfg(feature = "inspect")]
mod measuring;
mod mismatch;
mod names;
mod output;
mod results;
mod rng;
mod staged;
#[cfg(feature = "inspect")]
pub(crate) mod streamed;
#[cfg(test)]
mod tests;

pub use arguments::Arguments;
pub use chain::Chain;
pub use definition::Workload;
pub use input::Input;
pub use mismatch::Mismatch;
pub use output::Output;
pub use rng::Rng;
pub use staged::Staged;
