//! The pixel chain: from a detector's raw cells to fitted tracks, all on the device.
//!
//! Lengths are in mm and momenta in GeV/c. The field is 2 T along z, and the columns are those of the
//! TrackML data. Each of [`pixel_clusters`], [`pixel_seeds`] and [`pixel_tracks`] starts from the
//! cells, and goes further than the one before. None of them waits for the device.
//!
//! ```
//! use soa_core::prelude::*;
//! use soa_core::workload::{Context, Rng};
//! use soa_core::AnyLayout;
//! use soa_kernels::pixels::{ToyEvent, pixel_seeds};
//!
//! let ToyEvent { cells, modules, cuts, .. } = ToyEvent::new(2000, &mut Rng::new(1));
//! let device = Device::open("cpu")?;
//! let cx = Context::new(&device, AnyLayout::Soa);
//! let cells = device.upload(&Table::<_>::from(cells).to_layout_with(cx.layout("cells")))?;
//! let modules = device.upload(&Table::<_>::from(modules).to_layout_with(cx.layout("modules")))?;
//! let seeds = loop {
//!     match pixel_seeds(&cx, &cells, &modules, cuts).and_then(|(seeds, _)| seeds.download()) {
//!         Err(error) if cx.make_room(&error) => {}
//!         seeds => break seeds?,
//!     }
//! };
//! assert!(seeds.len() > 10);
//! # Ok::<(), soa_core::Error>(())
//! ```

mod barrel;
mod check;
mod circle;
mod clusters;
mod input;
mod seeds;
mod toy;
mod tracks;
mod workloads;

pub use clusters::{SpacePoint, pixel_clusters};
pub use input::{Cell, Module, sort_modules};
pub use seeds::{Seed, SeedCuts, pixel_seeds};
use soa_core::{AnyLayout, DeviceList, DeviceTable};
pub use toy::ToyEvent;
pub use tracks::{PixelTrack, TrackCuts, pixel_tracks};
pub(crate) use workloads::workloads;

/// A table of the event or of the detector, in the layout that was chosen for it.
pub type Input<T> = DeviceTable<T, AnyLayout>;

/// A table that the chain makes. Only the device knows its length.
pub type List<T> = DeviceList<T, AnyLayout>;

/// What the first capacity of each list is a share of. The shares suit a TrackML event.
fn room(cells: &Input<Cell>) -> usize {
    cells.len() + 256
}
