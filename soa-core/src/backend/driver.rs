//! What a backend implements.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use super::algorithm::Algorithm;
use super::argument::{Argument, BoundTable};
use super::budget::Budget;
use super::info::DeviceInfo;
use super::queue_id::QueueId;
use super::report::Outcome;
use super::storage::{Allocation, Arrival, Storage, Stored};
use crate::compiler::{Kernel, LaunchShape};
use crate::layout::Mapping;
use crate::table::RawTable;
use crate::{Error, Math};

/// Reads how long a launch took, once it is over. `None` if the clock's readings make no sense.
pub(crate) type TimingEvent = Box<dyn FnOnce() -> Result<Option<Duration>, Error> + Send>;

/// How a launch is to run.
#[derive(Clone, Copy)]
pub(crate) struct LaunchOptions {
    pub math: Math,
    pub shape: LaunchShape,
    /// Whether a [`TimingEvent`] is wanted.
    pub is_timed: bool,
    /// What the `RowIndex` counts from.
    pub first_row: u32,
}

/// What a launch leaves for later.
#[derive(Default)]
pub(crate) struct Started {
    /// If one is wanted and the device has a clock.
    pub timing: Option<TimingEvent>,
    /// Unless it is certain that nothing goes wrong.
    pub outcome: Option<Outcome>,
    pub aos_rows: AosRows,
}

/// How many rows the CPU has computed in each of its two ways for [`Aos`](crate::Aos) tables.
///
/// Launches that have no such choice count for neither. [`LaunchShape::simd`] pins it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AosRows {
    /// Copied to tiles of columns, and computed in SIMD lanes.
    pub simd: u64,
    /// Computed in place, a row at a time.
    pub one_lane: u64,
}

impl std::ops::AddAssign for AosRows {
    fn add_assign(&mut self, other: Self) {
        self.simd += other.simd;
        self.one_lane += other.one_lane;
    }
}

/// When a transfer takes place.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StreamOrder {
    /// After all earlier work, and before all later.
    InOrder,
    /// At once, if the device can copy while it computes. No queued work may use the table.
    Aside,
}

/// A queue of an open device. [`Device`](crate::Device) checks all arguments before they get here.
///
/// It does its work in the order of the calls. `chosen` says of each leaf whether it is meant, and
/// tables that meet in a call have one record, but may differ in layout.
pub(crate) trait Driver: Any + Send + Sync {
    fn info(&self) -> &DeviceInfo;

    fn budget(&self) -> &Budget;

    fn id(&self) -> QueueId;

    /// Another queue, which shares the budget and can read this one's tables.
    fn queue(&self) -> Result<Arc<dyn Driver>, Error>;

    /// Starts the work that a pipeline has collected.
    fn flush(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Zeroed bytes, which need not be valid rows. Within a pipeline they are from its pool.
    fn allocate(&self, allocation: Allocation<'_>) -> Result<Storage, Error>;

    /// As [`allocate`](Self::allocate), but only the first rows need be zeros: as many as the counter
    /// `zeroed` says, or none. The others are valid rows if zeros are, and may be an earlier table's.
    fn allocate_room(
        &self,
        allocation: Allocation<'_>,
        _zeroed: Option<Stored<'_>>,
    ) -> Result<Storage, Error> {
        self.allocate(allocation)
    }

    /// Copies all rows of `from` to the start of `to`. If `to` has more, the rest of the last
    /// block, or of the last word, may be set to zeros or to rows that `from` once had.
    fn write(
        &self,
        to: &mut Storage,
        from: &RawTable,
        chosen: &[bool],
        order: StreamOrder,
    ) -> Result<(), Error>;

    /// Copies all rows of `from` to the memory of a table that has room for them.
    fn read(
        &self,
        from: Stored<'_>,
        to: (&Mapping, &mut [u8]),
        chosen: &[bool],
        order: StreamOrder,
    ) -> Result<(), Error>;

    /// Queues a copy of the first `len` rows to the host. Nothing if [`read`](Self::read) never waits.
    fn start_read(&self, _from: &Storage, _len: usize) -> Result<Option<Arrival>, Error> {
        Ok(None)
    }

    /// Whether there has been a [`sync`](Self::sync) since it was started.
    fn has_arrived(&self, _: &Arrival) -> bool {
        unreachable!("it starts no read")
    }

    /// Copies `len` rows that have arrived to the memory of a table in their layout.
    fn finish_read(
        &self,
        _: &Arrival,
        _len: usize,
        _to: (&Mapping, &mut [u8]),
    ) -> Result<(), Error> {
        unreachable!("it starts no read")
    }

    /// Copies all rows of `from` to the start of `to`, and need not wait.
    fn convert(
        &self,
        from: Stored<'_>,
        to: &mut Storage,
        chosen: &[bool],
        is_timed: bool,
    ) -> Result<Started, Error>;

    /// Copies each row of `from` to the row of `to` that `places`, a table of `u32`, has for it. It need not wait.
    ///
    /// # Safety
    ///
    /// There is a place for each row, within `to`, and nothing else uses `to` during this call.
    unsafe fn place(
        &self,
        from: Stored<'_>,
        to: Stored<'_>,
        places: Stored<'_>,
    ) -> Result<(), Error>;

    /// Starts `kernel` on `rows` rows, from 1 to `u32::MAX`, and need not wait for it.
    ///
    /// If a per-row table is a list, `rows` is the least length or capacity, and may be 0. The
    /// driver then compares the lengths, and runs that many rows or faults.
    ///
    /// # Safety
    ///
    /// `arguments` match the kernel's parameters in role and record. Tables are this driver's;
    /// per-row ones have room for `rows` rows, all at most `u32::MAX`, and a list has a counter. Nothing else
    /// uses a table that the kernel may write during this call.
    unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        options: LaunchOptions,
        rows: usize,
        arguments: &[Argument<'_, BoundTable<'_>>],
    ) -> Result<Started, Error>;

    /// Starts `algorithm`, and need not wait for it.
    ///
    /// # Safety
    ///
    /// `tables` are those that it takes. They are this driver's, with at most `u32::MAX` rows, and
    /// nothing else uses one that it writes during this call.
    unsafe fn run(
        &self,
        algorithm: &dyn Algorithm,
        tables: &[Argument<'_, BoundTable<'_>>],
        is_timed: bool,
    ) -> Result<Started, Error>;

    /// Waits for all launches, and fills in the [`Outcome`] of each that went wrong.
    fn sync(&self) -> Result<(), Error>;

    /// As [`Device::is_lost`](crate::Device::is_lost).
    fn is_lost(&self) -> bool {
        false
    }
}
