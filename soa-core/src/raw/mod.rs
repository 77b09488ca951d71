//! Tables, launches, files and streams whose types are known only at run time. Needs the feature `inspect`.
//!
//! This is for a tool that works on any [`Workload`](crate::workload::Workload) that it is handed,
//! as `soa-bench` does. Arguments of the wrong type give an error or a documented panic, and never
//! undefined behaviour. The module may change in any minor release.
//!
//! | to | use |
//! |---|---|
//! | see what a workload takes and does | its [`Parameter`]s and [`Invocation`]s, and a pipeline's [`Call`]s |
//! | hold rows | [`RawTable`] on the host, and [`RawDeviceTable`] |
//! | launch on tables of your own | [`Workload::launch`](crate::workload::Workload::launch) |
//! | launch again and again, and check | [`Input`], [`Staged`] and [`Output`] |
//! | run a pipeline's events on several queues, with their transfers | [`InFlight`] |
//! | give each table a layout, and time a pipeline's calls | [`Layouts`] and [`Profile`] |
//! | read and write files | [`files`] |
//! | run in batches | [`Stream::run_raw`](crate::stream::Stream::run_raw), [`RawCache`] and [`Rechunk`] |
//!
//! ```
//! use std::path::Path;
//!
//! use soa_core::prelude::*;
//! use soa_core::raw::files::{self, FileReader, Need};
//! use soa_core::raw::{Argument, RawDeviceTable};
//! use soa_core::workload::Workload;
//! use soa_core::{AnyLayout, Error, ReadOptions};
//!
//! /// Runs any workload whose parameters are all tables that are passed row by row.
//! fn apply(workload: &Workload, from: &Path, to: &Path) -> Result<(), Error> {
//!     let mut reader = FileReader::new([from], &ReadOptions::new());
//!     for parameter in workload.parameters() {
//!         let needs = parameter.access.iter().map(|leaf| match leaf.read {
//!             true => Need::Required,
//!             false => Need::Optional,
//!         });
//!         reader = reader.table(parameter.name, parameter.schema, needs.collect());
//!     }
//!     let device = Device::open("cpu")?;
//!     let mut tables = Vec::new();
//!     for table in reader.read(&AnyLayout::Soa)?.tables {
//!         tables.push(RawDeviceTable::upload(&device, &table)?);
//!     }
//!     workload.launch(&device, tables.iter_mut().map(Argument::Table).collect())?;
//!     files::write(to, &[(workload.parameters()[0].name, &tables[0].download()?)])
//! }
//!
//! #[derive(Clone, Copy, Record)]
//! struct Hit { x: f32, square: f32 }
//!
//! #[kernel]
//! fn square(hit: &mut Hit) {
//!     hit.square = hit.x * hit.x;
//! }
//!
//! # let folder = tempfile::tempdir()?;
//! # let [from, to] = ["in.csv", "out.csv"].map(|name| folder.path().join(name));
//! let workload = Workload::new("square", square::kernel(), |_, _| (vec![],), |_, _| Ok(()));
//! std::fs::write(&from, "x\n3\n")?;
//! apply(&workload, &from, &to)?;
//! assert_eq!(std::fs::read_to_string(&to)?, "x,square\n3.0,9.0\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod files;
mod invocation;
mod launch_layouts;
mod measuring;
mod profile;
mod streams;
#[cfg(test)]
mod tests;
pub mod totals;
mod workloads;

pub use invocation::Indexing;
pub use profile::{Profile, TimedCall};
pub use streams::RawCache;
pub use workloads::{Argument, byte_offsets};

pub use crate::compiler::ir::{Count, Form, Spread};
pub use crate::compiler::{Access, Parameter};
pub use crate::device::RawDeviceTable;
pub use crate::kernel::accumulators::Reduction;
pub use crate::kernel::{Combination, Role, TotalKind};
pub use crate::record::{Member, Shape};
pub use crate::stream::checkpoint::Stamp;
pub use crate::stream::part::Part;
pub use crate::stream::rechunk::Rechunk;
pub use crate::table::RawTable;
pub use crate::workload::chain::Invocation;
pub use crate::workload::in_flight::{Burst, InFlight};
pub use crate::workload::input::Input;
pub use crate::workload::layouts::Layouts;
pub use crate::workload::outline::{Call, CallTable};
pub use crate::workload::output::Output;
pub use crate::workload::staged::Staged;

/// NVIDIA's compiler, which needs no GPU, and hand-written CUDA on a device, which needs the feature `cuda`.
pub mod cuda {
    pub use crate::backend::rtc::{Compiled, CudaCompiler};
    #[cfg(feature = "cuda")]
    pub use crate::interop::foreign_kernels::{ForeignKernel, copy_on_cuda, on_cuda_stream};
    pub use crate::plan::sources::CudaText;
}

/// AMD's compiler, which needs no GPU, and hand-written HIP on a device, which needs the feature `hip`.
pub mod hip {
    pub use crate::backend::rtc::{Compiled, HipCompiler, Usage};
    #[cfg(feature = "hip")]
    pub use crate::interop::foreign_kernels::{ForeignKernel, copy_on_hip, on_hip_stream};
}

/// How the library treats the host's files, memory and terminal, for a program that is to do the same.
pub mod host {
    pub use crate::backend::host_memory::{address_space_limit, available_host_memory};
    pub use crate::draft::Draft;
    pub use crate::io::{STDOUT, descriptor, has_no_folder, is_stream, open_stream};
    pub use crate::stream::checkpoint::wait_for_lock;
    pub use crate::visible::{visible, visible_lines, visible_path};
}
