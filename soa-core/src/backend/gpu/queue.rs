//! The order of a GPU's work. Within a pipeline it is collected, and started as a whole.
//!
//! Anything that cannot be collected starts the collected commands first, on whichever thread it
//! comes. So all work runs in the order of the calls, with or without a pipeline.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::command::{Command, typed};
use super::dispatcher::{Dispatch, Dispatcher};
use super::pieces::{PIECE, pieces};
use crate::backend::pool::{Block, Kind, Pool, Request};
use crate::backend::{Budget, Memory, QueueId, Recording, Reservation, Started, StreamOrder, step};
use crate::layout::{Mapping, Run};
use crate::lock::lock;
use crate::{DeviceInfo, Error};

/// A pipeline with more commands is started in parts.
const MOST_COMMANDS: usize = 4096;

/// These bound the host buffers of a program that never waits: the bytes of its uploads, and the
/// starts that they belong to.
const MOST_STAGED: usize = 32 * PIECE;
const MOST_STARTS: usize = 16;

pub(crate) struct Queue<G: Dispatcher> {
    state: Mutex<State<G>>,
    /// Whether there are commands, so that other work needs no lock.
    has_commands: AtomicBool,
    /// How many calls of [`sync`](Self::sync) have succeeded.
    syncs: AtomicU64,
    /// Has the downloads that are started outside any pipeline.
    pub(super) loose: Arc<Recording>,
    pub id: QueueId,
    pub backend: G,
}

struct State<G: Dispatcher> {
    commands: Vec<Command<G::Launch>>,
    /// Whose they are.
    owner: Option<Arc<Recording>>,
    /// Keeps the host buffers of uploads from being filled again before the next wait.
    staged: Vec<Reservation>,
    staged_bytes: usize,
    starts: usize,
}

impl<G: Dispatcher> Queue<G> {
    pub(super) fn new(backend: G, budget: &Budget) -> Self {
        let (commands, owner, staged, staged_bytes, starts) = Default::default();
        let state = State { commands, owner, staged, staged_bytes, starts }.into();
        let id = QueueId::new();
        let loose = Recording::new(id, budget);
        Self { state, has_commands: false.into(), syncs: 0.into(), loose, id, backend }
    }

    pub(super) fn syncs(&self) -> u64 {
        self.syncs.load(Ordering::Acquire)
    }

    pub(crate) fn info(&self) -> &DeviceInfo {
        self.backend.info()
    }

    /// That of the pipeline which this thread is in.
    pub(super) fn recording(&self) -> Option<Arc<Recording>> {
        Recording::current(self.id)
    }

    /// As [`Dispatcher::dispatch`]. A launch that is timed is started by itself.
    ///
    /// # Safety
    ///
    /// As for that.
    pub(crate) unsafe fn dispatch(
        &self,
        kernel: &'static str,
        dispatches: &[Dispatch<'_>],
        is_timed: bool,
    ) -> Result<Started, Error> {
        let Some(recording) = self.recording().filter(|_| !is_timed) else {
            self.flush()?;
            // SAFETY: the caller's promise.
            return unsafe { self.backend.dispatch(kernel, dispatches, is_timed) };
        };
        let mut started = Started::default();
        self.collect(recording, |_| {
            let arguments = dispatches.iter().flat_map(|dispatch| &dispatch.arguments);
            let tables = arguments.filter_map(|argument| argument.table());
            let _memory = tables.flat_map(|table| table.segments).cloned().collect();
            // SAFETY: the caller's promise, and the command keeps the memory.
            let (prepared, outcome) = unsafe { self.backend.prepare(kernel, dispatches) }?;
            started.outcome = outcome;
            Ok(Command::Launch { step: step::current(), kernel, prepared, _memory })
        })?;
        Ok(started)
    }

    /// As [`Dispatcher::write`].
    pub(crate) fn write(
        &self,
        segment: &Memory,
        runs: &[Run],
        whole: &[u8],
        order: StreamOrder,
    ) -> Result<(), Error> {
        let Some(recording) = self.recording().filter(|_| order == StreamOrder::InOrder) else {
            self.flush_for(order)?;
            return self.backend.write(typed(segment), runs, whole, order);
        };
        pieces(runs).into_iter().try_for_each(|piece| {
            self.collect(Arc::clone(&recording), |state| {
                let from = self.upload_buffer(&recording.pool, piece.bytes, &mut state.staged)?;
                state.staged_bytes += piece.bytes;
                // SAFETY: the last copy from this buffer has been waited for.
                unsafe { self.backend.stage(typed(&from), &piece, whole) }?;
                Ok(Command::Upload { from, to: Memory::clone(segment), piece })
            })
        })
    }

    /// As [`Dispatcher::read`].
    pub(crate) fn read(
        &self,
        segment: &Memory,
        runs: &[Run],
        whole: &mut [u8],
        order: StreamOrder,
    ) -> Result<(), Error> {
        self.flush_for(order)?;
        self.backend.read(typed(segment), runs, whole, order)
    }

    /// Adds the command that `make` gives to the work of `recording`.
    fn collect(
        &self,
        recording: Arc<Recording>,
        make: impl FnOnce(&mut State<G>) -> Result<Command<G::Launch>, Error>,
    ) -> Result<(), Error> {
        let state = &mut *lock(&self.state);
        let is_another = state.owner.as_ref().is_some_and(|owner| !Arc::ptr_eq(owner, &recording));
        if is_another || state.commands.len() >= MOST_COMMANDS {
            self.start(state)?;
        }
        if state.starts >= MOST_STARTS || state.staged_bytes >= MOST_STAGED {
            self.finish(state, G::sync)?;
        }
        let command = make(state)?;
        state.commands.push(command);
        state.owner = Some(recording);
        self.has_commands.store(true, Ordering::Release);
        Ok(())
    }

    pub(super) fn add(
        &self,
        recording: &Arc<Recording>,
        command: Command<G::Launch>,
    ) -> Result<(), Error> {
        self.collect(Arc::clone(recording), |_| Ok(command))
    }

    /// `segments` host buffers of at least `bytes` each. The budget is not for the host's memory.
    pub(super) fn host_buffers(
        &self,
        pool: &Pool,
        kind: Kind,
        segments: usize,
        bytes: usize,
    ) -> Result<Block, Error> {
        let bytes = bytes.max(1).next_multiple_of(Mapping::GRANULE);
        let most_bytes = self.backend.most_bytes();
        pool.take(Request { kind, record: None, segments, bytes, most_bytes }, |bytes| {
            let buffer = |_| Ok(Arc::new(self.backend.allocate_on_host(bytes, kind)?) as Memory);
            Ok(((0..segments).map(buffer).collect::<Result<_, Error>>()?, Reservation::nothing()))
        })
    }

    fn upload_buffer(
        &self,
        pool: &Pool,
        bytes: usize,
        staged: &mut Vec<Reservation>,
    ) -> Result<Memory, Error> {
        let (mut buffers, reservation) = self.host_buffers(pool, Kind::Upload, 1, bytes)?;
        staged.push(reservation);
        Ok(buffers.remove(0))
    }

    /// Starts what has been collected.
    #[inline]
    pub(crate) fn flush(&self) -> Result<(), Error> {
        if !self.has_commands.load(Ordering::Acquire) {
            return Ok(());
        }
        self.start(&mut lock(&self.state))
    }

    fn flush_for(&self, order: StreamOrder) -> Result<(), Error> {
        if order == StreamOrder::InOrder { self.flush() } else { Ok(()) }
    }

    /// Commands that cannot be started stay, so that no later work runs without their results.
    fn start(&self, state: &mut State<G>) -> Result<(), Error> {
        let State { commands, owner: Some(owner), staged, .. } = state else { return Ok(()) };
        let mut kept = lock(&owner.replay);
        let replay = kept.get_or_insert_with(|| Box::new(G::Replay::default()));
        let replay = replay.downcast_mut().expect("a pipeline has one queue");
        let upload_buffer = |bytes| self.upload_buffer(&owner.pool, bytes, staged);
        self.backend.start(replay, commands, upload_buffer)?;
        drop(kept);
        state.commands.clear();
        state.owner = None;
        state.starts += usize::from(!state.staged.is_empty());
        self.has_commands.store(false, Ordering::Release);
        Ok(())
    }

    /// As [`Dispatcher::wait`].
    pub(super) fn wait(&self) -> Result<(), Error> {
        self.finish(&mut lock(&self.state), G::wait)
    }

    /// As [`Dispatcher::sync`]. Nothing is collected meanwhile, since its report would be read too early.
    pub(super) fn sync(&self) -> Result<(), Error> {
        let mut state = lock(&self.state);
        self.finish(&mut state, G::sync)?;
        self.syncs.fetch_add(1, Ordering::Release);
        Ok(())
    }

    fn finish(&self, state: &mut State<G>, wait: fn(&G) -> Result<(), Error>) -> Result<(), Error> {
        self.start(state)?;
        wait(&self.backend)?;
        state.staged.clear();
        (state.staged_bytes, state.starts) = (0, 0);
        Ok(())
    }
}
