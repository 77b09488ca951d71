//! Starting an algorithm on a device: the checks, and the records of faults and times.

use super::faults::{Effect, Use};
use super::{Device, RawDeviceTable};
use crate::Error;
use crate::backend::{Algorithm, Argument};

/// What an algorithm does with one of its tables.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Usage {
    Reads,
    /// It reads and writes.
    Changes,
    /// Nothing is left of the rows.
    Replaces,
    /// It adds rows to a list that shares no counter, and that an error calls by this name.
    Appends(&'static str),
}

impl Device {
    /// Checks the tables and starts `algorithm`, on the queue of those that it writes. This does not wait.
    ///
    /// # Safety
    ///
    /// `tables` are those that it takes, and the caller has borrowed exclusively each that it writes.
    pub(crate) unsafe fn run_algorithm(
        &self,
        algorithm: &dyn Algorithm,
        tables: &[(&RawDeviceTable, Usage)],
    ) -> Result<(), Error> {
        let written = tables.iter().find(|(_, usage)| *usage != Usage::Reads);
        if let Some(home) = written.map(|(table, _)| table.device())
            && !self.shares_tables_with(home)
            && self.shares_memory_with(home)
        {
            // SAFETY: the caller's promise.
            return unsafe { home.run_algorithm(algorithm, tables) };
        }
        let name = algorithm.name();
        tables.iter().try_for_each(|(table, _)| self.check_table(name, table))?;
        for &(table, usage) in tables {
            if let Some(obstacle) = self.queue_obstacle(table, usage != Usage::Reads) {
                let reason =
                    format!("`{name}`: the table of `{}` {obstacle}", table.schema().name());
                return Err(Error::Usage { reason });
            }
            self.order_use(table, usage != Usage::Reads)?;
        }
        let uses = tables.iter().map(|&(table, usage)| {
            (table, matches!(usage, Usage::Reads | Usage::Changes), usage != Usage::Reads)
        });
        self.trace_algorithm(name, algorithm.only_leaf(), uses);
        let bound = Vec::from_iter(tables.iter().map(|(table, _)| Argument::Table(table.bound())));
        self.ledger.make_room(&*self.driver)?;
        // SAFETY: checked above, and the caller's promise.
        let start = |is_timed| unsafe { self.driver.run(algorithm, &bound, is_timed) };
        let outcome = self.with_timing(name, start)?;
        if outcome.is_some() || !self.ledger.is_clear(tables.iter().map(|(t, _)| &t.history)) {
            let uses = tables.iter().map(|&(table, usage)| Use {
                history: table.history.clone(),
                reads: matches!(usage, Usage::Reads | Usage::Changes),
                effect: match usage {
                    Usage::Reads => Effect::None,
                    Usage::Changes => Effect::Changes,
                    Usage::Replaces if table.is_view() => Effect::Changes,
                    Usage::Replaces => Effect::Replaces,
                    Usage::Appends(name) => Effect::Appends { name, capacity: table.len() },
                },
            });
            self.ledger.record(name, outcome, uses.collect());
        }
        Ok(())
    }

    pub(super) fn check_table(&self, algorithm: &str, table: &RawDeviceTable) -> Result<(), Error> {
        table.refuse_cache()?;
        let obstacle = if !self.shares_memory_with(table.device()) {
            let (home, here) = (table.device().info(), self.info());
            format!(
                "was uploaded through another `Device` ({home}) than the others ({here}); upload \
                 all through one"
            )
        } else if u32::try_from(table.end()).is_err() {
            format!("has {} rows, and it takes at most {}", table.end(), u32::MAX)
        } else if table.marking.is_of_split_batch() {
            "has rows of a batch that the stream has split into parts; call `whole_batches()` on \
             the stream, or give it smaller batches or more memory"
                .into()
        } else {
            return Ok(());
        };
        let reason = format!("`{algorithm}`: the table of `{}` {obstacle}", table.schema().name());
        Err(Error::Usage { reason })
    }
}
