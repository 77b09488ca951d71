//! Queues of one device, and tables that are read from another queue than their own.

use std::sync::Arc;

use super::{Device, RawDeviceTable};
use crate::Error;

impl Device {
    /// Another queue on this device, with its own order, waits and faults. It shares the memory
    /// budget and the compiled kernels, and starts with this one's arithmetic and tuning.
    ///
    /// A table is changed only on the queue that made it, and any queue may read it. The first such
    /// read waits for the table's own queue. Changing or dropping the table waits for the queues that
    /// have read it.
    ///
    /// # Errors
    ///
    /// If the device fails.
    pub fn queue(&self) -> Result<Self, Error> {
        let (math, tuning) = (self.math, self.tuning.clone());
        Ok(Self { math, tuning, ..Self::new(self.driver.queue()?) })
    }

    /// Whether the two are queues of one device.
    pub(super) fn shares_memory_with(&self, other: &Self) -> bool {
        self.driver.budget().is(other.driver.budget())
    }

    /// Why work on this queue cannot have `table`, if it is of another queue of the same device.
    pub(super) fn queue_obstacle(
        &self,
        table: &RawDeviceTable,
        writes: bool,
    ) -> Option<&'static str> {
        let is_guest = !self.shares_tables_with(table.device());
        if is_guest && writes {
            Some("belongs to another queue, so this one can only read it; make it on this queue")
        } else if is_guest && table.directory().is_some() {
            Some("is the row cache of another queue; make the cache on this queue")
        } else {
            None
        }
    }

    /// Puts work on this queue that uses `table` after that of other queues on it. A write also
    /// ends the table's converted copy.
    #[inline]
    pub(super) fn order_use(&self, table: &RawDeviceTable, writes: bool) -> Result<(), Error> {
        if writes {
            table.drop_copy();
            table.guests().try_for_each(|guests| guests.dismiss())
        } else if self.shares_tables_with(table.device()) {
            Ok(())
        } else {
            self.visit(table)
        }
    }

    #[cold]
    fn visit(&self, table: &RawDeviceTable) -> Result<(), Error> {
        // Settling also brings the table's faults up to date, which this queue's ledger reads.
        let (home, mut is_settled) = (table.device(), false);
        table.guests().try_for_each(|guests| {
            guests.admit(self.driver.id(), || {
                if !std::mem::replace(&mut is_settled, true) {
                    home.ledger.settle(&*home.driver)?;
                }
                let (ledger, driver) = (Arc::clone(&self.ledger), Arc::clone(&self.driver));
                Ok(Box::new(move || ledger.settle(&*driver)))
            })
        })
    }
}
