//! What a GPU backend implements.

use crate::backend::{Argument, DeviceInfo, Started, Stored, StreamOrder};
use crate::compiler::ir::{LeafId, Style, Target};
use crate::compiler::{CompiledKernel, LaunchShape};
use crate::layout::{Mapping, Run};
use crate::{AnyLayout, Error};

/// What a GPU backend offers. It does its work in the order in which it is given it.
pub(crate) trait Dispatcher: Send + Sync + 'static {
    /// The memory of one segment.
    type Buffer: Send + Sync + 'static;

    /// What [`Math::Fast`](crate::Math::Fast) means here.
    const FAST: Style;

    fn info(&self) -> &DeviceInfo;

    /// What its block programs may use.
    fn target(&self) -> Target;

    /// The size of the largest segment.
    fn most_bytes(&self) -> usize;

    /// Zeroed memory. `bytes` is a multiple of 64. `content` says, in the plural, what it is for.
    fn allocate(&self, bytes: usize, content: &str) -> Result<Self::Buffer, Error>;

    /// Copies `runs` of `whole` to a segment. It may zero the rest of each run's last word.
    fn write(
        &self,
        segment: &Self::Buffer,
        runs: &[Run],
        whole: &[u8],
        order: StreamOrder,
    ) -> Result<(), Error>;

    /// Copies `runs` of a segment to `whole`, and waits for that.
    fn read(
        &self,
        segment: &Self::Buffer,
        runs: &[Run],
        whole: &mut [u8],
        order: StreamOrder,
    ) -> Result<(), Error>;

    /// Starts `dispatches`, which are for the kernel `name`. If one cannot be compiled, none runs.
    ///
    /// # Safety
    ///
    /// Each has an argument for each parameter, in this backend's memory, with every row that the
    /// compiled kernel touches.
    unsafe fn dispatch(
        &self,
        name: &'static str,
        dispatches: &[Dispatch<'_>],
        is_timed: bool,
    ) -> Result<Started, Error>;

    /// Waits for all work, and for the release of all memory that has been dropped.
    fn wait(&self) -> Result<(), Error>;

    /// As [`Driver::sync`](crate::backend::Driver::sync).
    fn sync(&self) -> Result<(), Error>;

    /// As [`Device::is_lost`](crate::Device::is_lost).
    fn is_lost(&self) -> bool {
        false
    }
}

/// A plan's step, with its memory.
pub(crate) struct Dispatch<'a> {
    pub compiled: &'static CompiledKernel,
    /// At least 1.
    pub rows: u32,
    pub shape: LaunchShape,
    pub arguments: Vec<Argument<'a, Stored<'a>>>,
}

impl<'a> Dispatch<'a> {
    /// One for each parameter that is a table.
    pub(crate) fn mappings(&self) -> Vec<Option<&'a Mapping>> {
        self.arguments.iter().map(|argument| Some(argument.table()?.mapping)).collect()
    }

    /// The layout of each table.
    pub(crate) fn layouts(&self) -> Vec<AnyLayout> {
        let tables = self.arguments.iter().filter_map(|argument| argument.table());
        tables.map(|table| table.mapping.layout().clone()).collect()
    }

    pub(crate) fn table(&self, parameter: usize) -> Stored<'a> {
        self.arguments[parameter].table().expect("arguments match their parameters")
    }

    /// The bits of a leaf of a uniform.
    pub(crate) fn uniform(&self, at: LeafId) -> u64 {
        match self.arguments[at.parameter] {
            Argument::Uniform(value) => value.bits(at.leaf),
            Argument::Table(_) => unreachable!("arguments match their parameters"),
        }
    }
}
