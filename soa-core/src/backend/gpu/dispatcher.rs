//! What a GPU backend implements.

use super::command::Command;
use super::pieces::Piece;
use crate::backend::pool::Kind;
use crate::backend::{Argument, DeviceInfo, Memory, Outcome, Started, Stored, StreamOrder};
use crate::compiler::ir::{LeafId, Style, Target};
use crate::compiler::{CompiledKernel, LaunchShape};
use crate::layout::{Mapping, Run};
use crate::{AnyLayout, Error};

/// What a GPU backend offers. It does its work in the order in which it is given it.
pub(crate) trait Dispatcher: Sized + Send + Sync + 'static {
    /// The memory of one segment.
    type Buffer: Send + Sync + 'static;

    /// Memory of the host that the GPU copies from or to by itself.
    type HostBuffer: Send + Sync + 'static;

    /// The dispatches of one launch, ready to be started.
    type Launch: Send;

    /// What a pipeline keeps from one event to the next.
    type Replay: Default + Send + 'static;

    /// What [`Math::Fast`](crate::Math::Fast) means here.
    const FAST: Style;

    fn info(&self) -> &DeviceInfo;

    /// Another queue of the same GPU, which can use this one's buffers.
    fn another_queue(&self) -> Result<Self, Error>;

    /// What its block programs may use.
    fn target(&self) -> Target;

    /// The size of the largest segment.
    fn most_bytes(&self) -> usize;

    /// Zeroed memory. `bytes` is a multiple of 64. `content` says, in the plural, what it is for.
    fn allocate(&self, bytes: usize, content: &str) -> Result<Self::Buffer, Error>;

    /// `kind` is that of an upload or of a download.
    fn allocate_on_host(&self, bytes: usize, kind: Kind) -> Result<Self::HostBuffer, Error>;

    /// Copies `piece` of `whole` to `buffer`, and pads each run to a word with zeros.
    ///
    /// # Safety
    ///
    /// Nothing else uses the buffer, and no queued copy does.
    unsafe fn stage(
        &self,
        buffer: &Self::HostBuffer,
        piece: &Piece,
        whole: &[u8],
    ) -> Result<(), Error>;

    /// Copies `runs` of `buffer`, which holds a segment, to `whole`.
    ///
    /// # Safety
    ///
    /// As for [`stage`](Self::stage).
    unsafe fn unstage(
        &self,
        buffer: &Self::HostBuffer,
        runs: &[Run],
        whole: &mut [u8],
    ) -> Result<(), Error>;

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

    /// Does all that [`dispatch`](Self::dispatch) does, but start the launch.
    ///
    /// # Safety
    ///
    /// As for that. The launch is started before the next [`sync`](Self::sync), and its memory lives until then.
    unsafe fn prepare(
        &self,
        name: &'static str,
        dispatches: &[Dispatch<'_>],
    ) -> Result<(Self::Launch, Option<Outcome>), Error>;

    /// Starts `commands` as a whole. If it fails, it leaves those that do not run. `upload_buffer`
    /// gives a host buffer of some size that is free until the next wait.
    fn start(
        &self,
        replay: &mut Self::Replay,
        commands: &mut Vec<Command<Self::Launch>>,
        upload_buffer: impl FnOnce(usize) -> Result<Memory, Error>,
    ) -> Result<(), Error>;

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
