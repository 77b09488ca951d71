//! Which kernels give the same result in batches as in one launch.

use crate::Error;
use crate::kernel::{Reduction, Role};
use crate::workload::Workload;

impl Workload {
    pub(super) fn check_streamable(&self) -> Result<(), Error> {
        self.obstacle_to_batches().map_or(Ok(()), |obstacle| {
            Err(self.usage(format!(
                "it cannot run in batches, since {obstacle}; run it as one process, without --memory and --checkpoint"
            )))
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
