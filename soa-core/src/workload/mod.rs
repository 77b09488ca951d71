//! What `soa-bench` needs of a kernel: its input, and a check of its result. Needs the feature `workload`.
//!
//! A [`Workload`] joins the three. It is not generic, so a list of workloads runs in any layout
//! without code being compiled for each. In the place of a kernel it can have a
//! [pipeline](Workload::pipeline) of launches and algorithms.
//!
//! ```
//! use soa_core::AnyLayout;
//! use soa_core::prelude::*;
//! use soa_core::workload::{Mismatch, Rng, Workload};
//!
//! #[derive(Clone, Copy, Record)]
//! struct Hit { x: f32 }
//!
//! #[kernel]
//! fn shift(hit: &mut Hit, dx: f32) {
//!     hit.x += dx;
//! }
//!
//! type Arguments = (Vec<Hit>, f32);
//!
//! fn generate(rows: usize, rng: &mut Rng) -> Arguments {
//!     ((0..rows).map(|_| Hit { x: rng.below(100) as f32 }).collect(), 0.5)
//! }
//!
//! fn check((before, dx): &Arguments, (after, _): &Arguments) -> Result<(), Mismatch> {
//!     match (0..before.len()).find(|&row| after[row].x - before[row].x != *dx) {
//!         Some(row) => Err(Mismatch::new(row, "x", after[row].x, before[row].x + dx)),
//!         None => Ok(()),
//!     }
//! }
//!
//! let workload = Workload::new("shift", shift::kernel(), generate, check);
//! workload.verify(&Device::open("cpu")?, &AnyLayout::Soa, 1000)?;
//! # Ok::<(), soa_core::Error>(())
//! ```

// A workload generates an `Input`, which is `Staged` on a device in some layout, launched, and
// downloaded as an `Output`. The module `raw` makes those three public.

mod arguments;
pub(crate) mod chain;
mod context;
mod definition;
pub(crate) mod in_flight;
pub(crate) mod input;
pub(crate) mod layouts;
mod originals;
pub(crate) mod outline;
pub(crate) mod output;
mod rehearsal;
mod rng;
mod running;
mod signature;
pub(crate) mod staged;
#[cfg(all(test, feature = "inspect"))]
mod tests;
mod wiring;

pub use arguments::Arguments;
pub use chain::Chain;
pub use context::Context;
pub use definition::Workload;
use input::Input;
use output::Output;
pub use rng::Rng;
pub use signature::PipelineFn;

pub use crate::mismatch::Mismatch;
