//! Which kernels give the same result in batches as in one launch.

use crate::kernel::Role;
use crate::kernel::accumulators::Reduction;
use crate::table::RawTable;
use crate::workload::{Input, Workload};
use crate::{AnyLayout, Error};

impl Workload {
    pub(super) fn check_streamable(&self) -> Result<(), Error> {
        self.obstacle_to_batches().map_or(Ok(()), |obstacle| Err(self.not_in_batches(&obstacle)))
    }

    fn not_in_batches(&self, obstacle: &str) -> Error {
        let reason = format!(
            "kernel `{}`: it cannot run in batches, since {obstacle}; run it as one process or with \
             --alone, without --memory and --checkpoint",
            self.name()
        );
        Error::Unsupported { reason }
    }

    /// Lets `prepare` see a table for each parameter, but change none. What it makes of one batch
    /// may differ from what it would make of all rows.
    pub(super) fn check_unprepared<'a>(
        &self,
        tables: impl Iterator<Item = &'a RawTable>,
    ) -> Result<(), Error> {
        fn rows(table: &RawTable) -> &[u8] {
            &table.bytes()[..table.len() * table.schema().size()]
        }
        let as_structs = |table: &RawTable| table.copy_as(AnyLayout::Aos, 0);
        let before: Vec<_> = tables.map(as_structs).collect::<Result<_, _>>()?;
        let input = Input::new(self, before.iter().map(as_structs).collect::<Result<_, _>>()?)?;
        let changed = input.arguments().zip(&before).find(|((_, new), old)| rows(new) != rows(old));
        changed.map_or(Ok(()), |((parameter, _), _)| {
            Err(self.not_in_batches(&format!("`{}` is prepared from the rows", parameter.name)))
        })
    }

    /// Why it cannot run in batches, if it cannot.
    #[doc(hidden)]
    pub fn obstacle_to_batches(&self) -> Option<String> {
        let parameters = &self.chain.parameters;
        if let Some(name) = self.prepared.first() {
            return Some(format!("`{name}` is prepared from the whole input"));
        }
        if self.prepare.is_some()
            && parameters.iter().any(|parameter| parameter.role == Role::Lookup)
        {
            return Some("its tables are prepared as a whole".into());
        }
        if self.chain.launches.iter().any(|launch| launch.kernel.takes_row_index) {
            return Some("it takes the index of its row".into());
        }
        parameters.iter().enumerate().find_map(|(index, parameter)| {
            let is_mixed = self
                .chain
                .roles(index)
                .any(|role| role.is_per_row() != parameter.role.is_per_row());
            let obstacle = self.chain.roles(index).find_map(|role| match role {
                Role::Reduce(Reduction::Sum) if parameter.schema.leaves()[0].ty().is_float() => {
                    Some("is a sum of floats, whose rounding depends on the batches")
                }
                Role::Reduce(Reduction::Min | Reduction::Max) => Some("names a row of the launch"),
                Role::Scatter => Some("may be written anywhere by any row"),
                Role::Append => Some("is a list"),
                _ => is_mixed.then_some("is both passed row by row and indexed"),
            });
            Some(format!("`{}` {}", parameter.name, obstacle?))
        })
    }
}
