//! A table's memory, for the user's own CUDA code.

use std::marker::PhantomData;
use std::ops::Range;

use crate::backend::runtime::Buffer;
use crate::{Backend, DeviceTable, Error, Layout, Record};

/// A range of a table's rows in one piece of CUDA memory. Needs the feature `cuda`.
///
/// The address and the handles are valid for as long as the table lives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CudaSegment<'a> {
    /// The rows of the table that are here. Accessors count the first as row 0.
    pub rows: Range<usize>,
    /// The number that [`Accessors`](crate::interop::Accessors) need beside the address.
    pub column_len: usize,
    /// The `CUdeviceptr` of the first byte. It is 0 if there are no bytes.
    pub address: u64,
    /// The number of bytes.
    pub size: u64,
    /// The `CUcontext` that owns the memory. It is the GPU's primary one, as in the runtime API.
    pub context: usize,
    /// The `CUstream` of the device's launches.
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
    /// [`Error::Unsupported`] if the table is not on a CUDA device.
    pub fn cuda_segments(&self) -> Result<Vec<CudaSegment<'_>>, Error> {
        let segment = |(rows, buffer): (_, &Buffer)| CudaSegment {
            rows,
            column_len: self.raw().mapping().scale().unwrap_or(0),
            address: buffer.address,
            size: buffer.bytes as u64,
            context: buffer.gpu().context(),
            stream: buffer.gpu().stream(),
            table: PhantomData,
        };
        Ok(self.raw().segments_on(Backend::Cuda)?.map(segment).collect())
    }

    /// As [`cuda_segments`](Self::cuda_segments), to be read and written.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if the table is not on a CUDA device.
    pub fn cuda_segments_mut(&mut self) -> Result<Vec<CudaSegment<'_>>, Error> {
        self.cuda_segments()
    }
}
