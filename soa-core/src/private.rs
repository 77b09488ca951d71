//! What the macros' output refers to. None of this is covered by the crate's stability promise.

#[cfg(feature = "cuda")]
pub use crate::device::cuda::offline::CudaCompiler;
pub use crate::device::launch::{
    HostRows, HostRowsMut, device_list, device_table, device_total, extend, host_table, host_total,
    launch, run, uniform,
};
#[cfg(feature = "wgpu")]
pub use crate::device::wgpu::WgpuRestrictions;
pub use crate::kernel::domain::Domain;
pub use crate::kernel::lifted::*;
pub use crate::kernel::targets::{
    Appending, Histogram, LiftedAppend, LiftedHistogram, LiftedMax, LiftedMin, LiftedScatter,
    LiftedSum, Max, Min, Scattering, Sum, must_be_target,
};
pub use crate::kernel::{
    Bindings, Definition, LiftedRows, Lookup, Row, RowMut, Uniform, handle, row_index,
};
pub use crate::record::derive_support::*;
pub use crate::record::{
    At, Family, Field, Make, Member, Record, RecordTwin, Shape, Zip, leaf_bits,
};
pub use crate::scalar::Scalar;
pub use crate::{Device, DeviceList, DeviceTable, DeviceTotal, Error, KernelHandle, Layout, Table};
