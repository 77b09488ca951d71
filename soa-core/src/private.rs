//! What the macros' output refers to, and hooks for tests. None of this is covered by the crate's stability promise.

pub use soa_macros::Record as DeriveRecord;

#[cfg(feature = "cuda")]
pub use crate::backend::cuda::{cuda_sys, driver_function};
#[cfg(feature = "wgpu")]
pub use crate::backend::wgpu::WgpuRestrictions;
pub use crate::device::jagged::{HostLists, UploadedLists};
pub use crate::device::launch::{
    HostRows, HostRowsMut, device_table, device_total, handle, host_table, host_total,
    host_total_to_read, launch, run, uniform,
};
pub use crate::device::output::{DeviceOutput, HostOutput, launch_appending};
pub use crate::foreign::*;
pub use crate::kernel::accumulators::{
    Appending, Combining, Histogram, LiftedAppend, LiftedCombining, LiftedHistogram, LiftedMax,
    LiftedMin, LiftedReading, LiftedScatter, LiftedSum, LiftedWeighted, Max, Min, Reading,
    Scattering, Sum, must_be_accumulator,
};
pub use crate::kernel::domain::Domain;
pub use crate::kernel::lifted::*;
pub use crate::kernel::{
    Bindings, Definition, Description, Items, LiftedList, LiftedRows, Lookup, Row, RowMut, Uniform,
    described_as, row_index,
};
pub use crate::record::derive_support::*;
pub use crate::record::{
    At, Extent, Family, Field, Make, Member, Opaque, Part, Record, RecordMirror, Shape, Stored,
    Values, Zip, blank_leaves, leaf_bits,
};
pub use crate::scalar::Scalar;
pub use crate::{
    Device, DeviceTable, DeviceTotal, Error, KernelHandle, Layout, Offsets, Readable, Writable,
};

/// The best wgpu adapter with wgpu's default limits and no optional feature, and perhaps with smaller bindings.
#[cfg_attr(not(feature = "wgpu"), expect(unused_variables))]
pub fn least_wgpu(binding_bytes: Option<u64>) -> Result<Device, Error> {
    #[cfg(feature = "wgpu")]
    return WgpuRestrictions { binding_bytes, ..WgpuRestrictions::LEAST }.open();
    #[cfg(not(feature = "wgpu"))]
    Device::open("wgpu")
}

/// The best wgpu adapter, acting as a GPU that divides and takes roots badly.
#[cfg_attr(not(feature = "wgpu"), expect(unused_variables))]
pub fn rough_wgpu(has_64_bits: bool) -> Result<Device, Error> {
    #[cfg(feature = "wgpu")]
    return WgpuRestrictions {
        rough_arithmetic: true,
        no_f64: !has_64_bits,
        no_int64: !has_64_bits,
        ..Default::default()
    }
    .open();
    #[cfg(not(feature = "wgpu"))]
    Device::open("wgpu")
}
