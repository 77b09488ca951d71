//! A dispatch with all its values, for a stream or for a graph.

use std::sync::Arc;

use cust::sys::CUfunction;

use super::calls::CudaResult;
use super::context::Buffer;
use super::modules::Loaded;
use super::resources::Stream;
use crate::backend::gpu::Dispatch;
use crate::compiler::cpp::{BLOCK, Input};
use crate::layout::Mapping;

#[derive(Clone)]
pub(crate) struct KernelCall {
    loaded: Arc<Loaded>,
    pub grid: u32,
    pub block: u32,
    /// One for each parameter. One of fewer bytes takes the low ones, which come first.
    pub values: Vec<u64>,
}

impl KernelCall {
    /// `loaded` has the compiled kernel for the layouts of `dispatch`, and `report` is the address
    /// of the launch's report.
    pub(super) fn new(dispatch: &Dispatch<'_>, loaded: Arc<Loaded>, report: u64) -> Self {
        let values: Vec<u64> = Vec::from_iter(loaded.inputs.iter().map(|input| match *input {
            Input::Rows => dispatch.rows.into(),
            Input::Table(index) => dispatch.table(index).memory::<Buffer>(0).address,
            Input::Steps(index) | Input::StoreSteps(index) => {
                let scale = dispatch.table(index).mapping.scale().unwrap_or(0);
                assert!(scale.is_multiple_of(Mapping::SCALE_STEP));
                (scale / Mapping::SCALE_STEP) as u64
            }
            Input::StoreLanes(index) => dispatch.table(index).mapping.scale().unwrap_or(0) as u64,
            Input::Len(index) => dispatch.table(index).len as u64,
            Input::Uniform(at) => dispatch.uniform(at),
            Input::Report => report,
        }));
        let threads = dispatch.shape.block.unwrap_or(BLOCK);
        let (block, rows) = match &dispatch.compiled.program.block {
            Some(block) => (block.threads, block.rows),
            None => (threads, threads * dispatch.shape.rows_per_thread.unwrap_or(1)),
        };
        let grid = dispatch.rows.div_ceil(rows);
        Self { loaded, grid, block, values }
    }

    pub(super) fn function(&self) -> CUfunction {
        self.loaded.kernel.function
    }

    /// # Safety
    ///
    /// As for [`Dispatcher::dispatch`](crate::backend::gpu::Dispatcher::dispatch), and the context is current.
    pub(super) unsafe fn start(&self, stream: &Stream) -> CudaResult<()> {
        // SAFETY: there is a value for each parameter. The kernel stays within its tables, and they and
        // its module wait for it before they are freed.
        unsafe {
            stream.launch(&self.loaded.kernel, [self.grid, self.block], self.values.chunks(1))
        }
    }
}

impl PartialEq for KernelCall {
    fn eq(&self, other: &Self) -> bool {
        (self.function(), self.grid, self.block, &self.values)
            == (other.function(), other.grid, other.block, &other.values)
    }
}
