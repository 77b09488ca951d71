//! The slots of a row cache, which stand for a longer table.

use super::RawDeviceTable;
use crate::compiler::CachedRun;
use crate::{AnyLayout, Error, Schema};

/// What turns the indices of the whole table into slots.
pub(in crate::device) struct Directory {
    /// Of the whole table.
    pub rows: u32,
    /// The runs of the part that is being computed.
    lent: Option<RawDeviceTable>,
    /// Those at any other time: none.
    empty: RawDeviceTable,
}

impl Directory {
    /// An AoS table of `CachedRun`s, whose slots are all within the cache.
    pub(in crate::device) fn runs(&self) -> &RawDeviceTable {
        self.lent.as_ref().unwrap_or(&self.empty)
    }
}

impl RawDeviceTable {
    /// Makes this the slots of a table of `rows` rows, none of which is there yet.
    pub(crate) fn into_cache(self, rows: u32) -> Result<Self, Error> {
        let empty = Self::blank(&self.device, Schema::of::<CachedRun>(), &AnyLayout::Aos, 0)?;
        Ok(Self { directory: Some(Directory { rows, lent: None, empty }.into()), ..self })
    }

    /// Lets launches reach the rows of `runs`, which is an upload of `checked`.
    pub(crate) fn lend_runs(&mut self, runs: Self, checked: &[CachedRun]) {
        let directory = self.directory.as_mut().expect("only a cache has runs");
        assert!(runs.len == checked.len() && self.device.shares_tables_with(&runs.device));
        assert!(runs.schema() == directory.empty.schema());
        assert!(runs.mapping().properties().rows_are_structs);
        let is_within = |slot: u32, len: u32| len > 0 && slot as usize + len as usize <= self.len;
        assert!(checked.iter().all(|run| is_within(run.slot, run.len)));
        directory.lent = Some(runs);
    }

    /// Gives back what was lent.
    pub(crate) fn take_runs(&mut self) -> Option<Self> {
        self.directory.as_mut()?.lent.take()
    }

    pub(in crate::device) fn directory(&self) -> Option<&Directory> {
        self.directory.as_deref()
    }

    /// The length that a kernel sees.
    pub(in crate::device) fn whole_len(&self) -> usize {
        self.directory().map_or(self.len, |directory| directory.rows as usize)
    }

    /// Slots are in no order, so only `Rows::get` can make sense of them.
    pub(in crate::device) fn refuse_cache(&self) -> Result<(), Error> {
        let Some(_) = self.directory else { return Ok(()) };
        let reason = format!(
            "the cache of `{}` has only some of its rows on the device, so `on_device()` can only \
             be passed for a kernel's `Rows`; on the host, call `RowCache::read`",
            self.schema().name()
        );
        Err(Error::Usage { reason })
    }
}
