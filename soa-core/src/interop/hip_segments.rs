//! A table's memory, for the user's own HIP code.

use std::marker::PhantomData;
use std::ops::Range;

use crate::backend::runtime::Buffer;
use crate::{Backend, DeviceTable, Error, Layout, Record};

/// A range of a table's rows in one piece of HIP memory. Needs the feature `hip`.
///
/// The address and the stream are valid for as long as the table lives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HipSegment<'a> {
    /// The rows of the table that are here. Accessors count the first as row 0.
    pub rows: Range<usize>,
    /// The number that [`Accessors`](crate::interop::Accessors) need beside the address.
    pub column_len: usize,
    /// The device pointer of the first byte. It is 0 if there are no bytes.
    pub address: u64,
    /// The number of bytes.
    pub size: u64,
    /// The device that has the memory, as `hipSetDevice` takes it.
    pub device: i32,
    /// The `hipStream_t` of the device's launches.
    ///
    /// Work put on it runs in order with those, and downloading or dropping the table waits for it.
    /// To use another stream, call [`Device::sync`](crate::Device::sync) first, and wait for that
    /// stream before the table is next used or dropped.
    pub stream: usize,
    table: PhantomData<&'a ()>,
}

impl<T: Record, L: Layout> DeviceTable<T, L> {
    /// The table's memory in the order of its rows, to be read only. This does not wait.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if the table is not on a HIP device.
    pub fn hip_segments(&self) -> Result<Vec<HipSegment<'_>>, Error> {
        let segment = |(rows, buffer): (_, &Buffer)| HipSegment {
            rows,
            column_len: self.raw().mapping().scale().unwrap_or(0),
            address: buffer.address,
            size: buffer.bytes as u64,
            device: buffer.gpu().context() as i32,
            stream: buffer.gpu().stream(),
            table: PhantomData,
        };
        Ok(self.raw().segments_on(Backend::Hip)?.map(segment).collect())
    }

    /// As [`hip_segments`](Self::hip_segments), to be read and written.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if the table is not on a HIP device.
    pub fn hip_segments_mut(&mut self) -> Result<Vec<HipSegment<'_>>, Error> {
        self.hip_segments()
    }
}
