//! The stream that users hold.

use std::fmt;

use super::pipeline::Pipeline;
use super::{Batch, Ids, RowCache, TooLarge};
use crate::table::RawTable;
use crate::{Device, Error, Layout, Record};

/// Runs kernels over batches, while other threads read, upload and download the ones around them.
///
/// ```
/// use soa_core::prelude::*;
/// use soa_core::stream::Stream;
///
/// #[derive(Clone, Copy, Record)]
/// struct Hit { x: f32 }
///
/// #[kernel]
/// fn shift(hit: &mut Hit, dx: f32) {
///     hit.x += dx;
/// }
///
/// let device = Device::open("auto")?;
/// let frame = |n| Table::<Hit>::from_iter((0..5000).map(|_| Hit { x: n as f32 }));
/// let mut last = Vec::new();
/// Stream::new(&device, 16 << 10).run(
///     (0..3).map(|n| Ok(frame(n))),
///     |hits| shift::launch(&device, hits, 0.5),
///     |hits| {
///         last.push(hits?.read(4999).x);
///         Ok(())
///     },
/// )?;
/// assert_eq!(last, [0.5, 1.5, 2.5]);
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Stream<'a>(pub(crate) Pipeline<'a>);

impl<'a> Stream<'a> {
    /// A stream whose batches take at most `memory` bytes of `device` together, and at most three
    /// quarters of what its [budget](Device::memory_budget) has free.
    ///
    /// A batch that needs over a third of that is run in parts, so that three can be under way.
    pub fn new(device: &Device, memory: u64) -> Self {
        Self(Pipeline::new(device, memory))
    }

    /// Never splits a batch, for launches that need all of its rows at once, such as one that takes
    /// a table of the batch as `Rows`. On a part, those are refused.
    ///
    /// Neither is one split whose tables differ in length. Such a batch may take all of the memory.
    #[must_use]
    pub fn whole_batches(mut self) -> Self {
        self.0.may_split = false;
        self
    }

    /// With `false`, the stages take turns on the calling thread.
    #[must_use]
    pub fn overlap(mut self, overlaps: bool) -> Self {
        self.0.overlaps = overlaps;
        self
    }

    /// Has the rows that `ids` name put into `cache` before each batch is computed.
    ///
    /// Call this again for further fields, or for further caches.
    #[must_use]
    pub fn lookup<T: Record, L: Layout>(mut self, cache: &'a RowCache<T, L>, ids: Ids) -> Self {
        self.0.look_up(cache.erased(), ids);
        self
    }

    /// Uploads each of `batches`, lets `compute` launch kernels on it, and gives the result to `sink`.
    ///
    /// `compute` is called in order, once for each part of a batch, and need not wait. `sink` is
    /// called in order, on this thread, once for each batch, whose parts have been joined again.
    ///
    /// Given the same arguments for each part, a launch on the parts gives what it would on the whole
    /// batch, or is an [`Error::Arguments`]. So is one whose rows are not from the batch, and one that
    /// takes a uniform or `Rows` after `compute` has downloaded or counted anything of the part.
    ///
    /// The rest of `compute` is not checked. `len()` and downloads are those of the part, and a
    /// `clear()`, a `copy_from`, a change to a captured variable or another thread's launch on other
    /// tables happens once for each part. If the result depends on those, use
    /// [`whole_batches`](Self::whole_batches).
    ///
    /// # Errors
    ///
    /// The first error ends the stream, once `sink` has had all batches before it and each stage has
    /// returned from the call that it is in. One from `batches` or `sink` comes back as it is, and any
    /// other as [`Error::Batch`]. A panic in a stage ends it likewise, and goes on from here.
    pub fn run<B: Batch>(
        &self,
        batches: impl IntoIterator<Item = Result<B, Error>, IntoIter: Send>,
        mut compute: impl FnMut(&mut B::OnDevice) -> Result<(), Error> + Send,
        mut sink: impl FnMut(Result<B, TooLarge<B>>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let batches = batches.into_iter().map(|batch| {
            let mut tables = Vec::new();
            let layouts = batch?.into_tables(&mut tables);
            Ok((tables, layouts))
        });
        let mut joined: Vec<RawTable> = Vec::new();
        self.0.run(
            batches,
            |tables, layouts| {
                let mut batch = B::on_device(&mut tables.drain(..), layouts);
                let outcome = compute(&mut batch);
                B::off_device(batch, tables);
                outcome
            },
            |outcome| match outcome {
                Ok(part) => {
                    if joined.is_empty() {
                        joined = part.tables;
                    } else {
                        for (whole, table) in joined.iter_mut().zip(&part.tables) {
                            whole.append_rows(table, 0..table.len())?;
                        }
                    }
                    if !part.is_last {
                        return Ok(());
                    }
                    let batch = B::from_tables(&mut joined.drain(..), part.tag);
                    sink(Ok(batch))
                }
                Err(TooLarge { number, batch: (tables, layouts), cause, excess }) => {
                    let batch = B::from_tables(&mut tables.into_iter(), layouts);
                    sink(Err(TooLarge { number, batch, cause, excess }))
                }
            },
        )
    }
}

impl fmt::Debug for Stream<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a stream in {} bytes of {}", self.0.memory, self.0.device.info())
    }
}
