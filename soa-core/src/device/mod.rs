//! Devices as users hold them, and the tables that live on them. A backend does the work.

mod algorithm;
mod arguments;
mod downloads;
mod faults;
mod handle;
mod housekeeping;
pub(crate) mod jagged;
pub(crate) mod launch;
mod length;
mod list;
pub(crate) mod output;
mod pipeline;
mod queue;
mod raw;
mod split;
mod start;
mod table;
mod timing;
mod total;
mod transfers;
mod tuning;
mod view;

pub(crate) use algorithm::Usage;
pub(crate) use arguments::check_launch;
pub use handle::Device;
pub use jagged::DeviceJagged;
pub use length::{Counted, Exclusive, Fixed, Length, Readable, Shared, Writable};
pub use list::DeviceList;
pub use pipeline::Pipeline;
pub use raw::{Download, RawDeviceTable};
pub(crate) use split::SplitBatch;
pub use table::DeviceTable;
pub use timing::{Clock, Elapsed, StepTime};
pub use total::DeviceTotal;
pub use tuning::Tuning;
pub use view::{DeviceView, DeviceViewMut};
