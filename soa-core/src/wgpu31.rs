//! All that exposes a type of wgpu 31: sharing a device, and a table's buffers. Needs the feature `wgpu31`.
//!
//! [`Accessors`](crate::interop::Accessors) writes the WGSL that goes with them, and
//! `examples/own_wgsl.rs` shows the whole.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

pub use wgpu;

use crate::backend::gpu::GpuDriver;
use crate::backend::wgpu::{Buffer, Context, Wgpu, driver};
use crate::compiler::wgsl::WORKGROUP_SIZE;
use crate::{Backend, Device, DeviceTable, Error, Layout, Record};

/// A [`Device`] on a wgpu device and queue that the caller owns.
///
/// The features, limits, error handler and lost callback stay the caller's.
///
/// # Errors
///
/// [`Error::Usage`] if the queue is another device's. [`Error::Unsupported`] if the device's limits
/// allow no kernel to run.
pub fn wrap(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Device, Error> {
    let context = Context::wrap(device.clone(), queue.clone());
    let queues = device.as_core().and_then(|core| core.get_queue()).zip(queue.as_core());
    if !queues.is_some_and(|(own, given)| Arc::ptr_eq(&own, &given)) {
        let reason = format!(
            "the queue is not that of {}; pass both from one `request_device` of a native adapter",
            context.info
        );
        return Err(Error::Usage { reason });
    }
    let has_no_groups = context.limits.max_compute_workgroups_per_dimension == 0;
    if context.most_threads() < WORKGROUP_SIZE || has_no_groups {
        let reason = format!(
            "kernels need workgroups of {WORKGROUP_SIZE}, which the limits of {} forbid; request it \
             with `Limits::downlevel_defaults()` or better",
            context.info
        );
        return Err(Error::Unsupported { reason });
    }
    Ok(Device::new(driver(context)))
}

/// The wgpu device and queue behind `device`.
///
/// What is submitted to the queue runs in order with launches, and a download waits for it. Unless
/// `device` came from [`wrap`], an error outside an error scope makes all its later calls fail.
///
/// # Errors
///
/// [`Error::Unsupported`] if it is not a wgpu device.
pub fn device_and_queue(device: &Device) -> Result<(&wgpu::Device, &wgpu::Queue), Error> {
    let driver = GpuDriver::<Wgpu>::of(&*device.driver).ok_or_else(|| Error::Unsupported {
        reason: format!("{} has no wgpu device; open `wgpu` instead", device.info()),
    })?;
    driver.gpu.flush()?;
    Ok((&driver.gpu.backend.context.device, &driver.gpu.backend.context.queue))
}

/// A range of a table's rows in one range of a buffer, which one storage binding can cover.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Segment<'a> {
    /// The rows of the table that are here. Accessors count the first as row 0.
    pub rows: Range<usize>,
    /// The number that [`Accessors`](crate::interop::Accessors) need beside the binding.
    pub column_len: u32,
    /// Has the usages `STORAGE`, `COPY_SRC` and `COPY_DST`.
    pub buffer: &'a wgpu::Buffer,
    /// Where the segment starts in the buffer, in bytes.
    pub offset: u64,
    /// The number of bytes, which is never 0.
    pub size: u64,
}

impl<'a> Segment<'a> {
    /// The segment as an entry of a bind group takes it.
    pub fn binding(&self) -> wgpu::BindingResource<'a> {
        let (buffer, offset, size) = (self.buffer, self.offset, NonZeroU64::new(self.size));
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
    }
}

/// The memory of `table` in the order of its rows, to be read only. This does not wait.
///
/// # Errors
///
/// [`Error::Unsupported`] if the table is not on a wgpu device.
pub fn segments<'a, T: Record, L: Layout>(
    table: &'a DeviceTable<T, L>,
) -> Result<Vec<Segment<'a>>, Error> {
    let column_len = table.raw().mapping().scale().unwrap_or(0) as u32;
    let all = table.raw().segments_on::<Buffer>(Backend::Wgpu)?;
    let segment = |(rows, Buffer { raw: buffer, .. }): (_, &'a Buffer)| Segment {
        rows,
        column_len,
        buffer,
        offset: 0,
        size: buffer.size(),
    };
    Ok(all.map(segment).collect())
}

/// As [`segments`], to be read and written.
///
/// # Errors
///
/// [`Error::Unsupported`] if the table is not on a wgpu device.
pub fn segments_mut<T: Record, L: Layout>(
    table: &mut DeviceTable<T, L>,
) -> Result<Vec<Segment<'_>>, Error> {
    segments(table)
}
