//! A dispatch with all its values, for a stream or for a graph.

use std::sync::Arc;

use super::api::{Handle, Work};
use super::context::Buffer;
use super::modules::Loaded;
use crate::backend::gpu::Dispatch;
use crate::compiler::cpp::{BLOCK, Input};
use crate::layout::Mapping;

#[derive(Clone)]
pub(crate) struct KernelCall {
    loaded: Arc<Loaded>,
    /// The blocks, and the threads in each.
    grid: [u32; 2],
    /// One for each parameter. One of fewer bytes takes the low ones, which come first.
    values: Vec<u64>,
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
        Self { loaded, grid: Self::grid(dispatch), values }
    }

    /// The blocks of `dispatch`, and the threads in each.
    pub(super) fn grid(dispatch: &Dispatch<'_>) -> [u32; 2] {
        let threads = dispatch.shape.block.unwrap_or(BLOCK);
        let (block, rows) = match &dispatch.compiled.program.block {
            Some(block) => (block.threads, block.rows),
            None => (threads, threads * dispatch.shape.rows_per_thread.unwrap_or(1)),
        };
        [dispatch.rows.div_ceil(rows), block]
    }

    pub(super) fn function(&self) -> Handle {
        self.loaded.kernel.function
    }

    /// It points to this call's values.
    pub(super) fn work(&self) -> Work {
        self.loaded.kernel.on(self.grid, self.values.chunks(1))
    }
}

impl PartialEq for KernelCall {
    fn eq(&self, other: &Self) -> bool {
        (self.function(), self.grid, &self.values) == (other.function(), other.grid, &other.values)
    }
}
