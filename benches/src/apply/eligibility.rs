//! Which kernels give the same result in batches as in one launch.

use soa_core::raw::{Input, RawTable, Reduction, Role};
use soa_core::workload::Workload;
use soa_core::{AnyLayout, Error, ScalarType};

use crate::errors::NotInBatches;
use crate::input::as_structs;

pub(super) fn check_batchable(workload: &Workload) -> Result<(), Error> {
    obstacle_to_batches(workload).map_or(Ok(()), |obstacle| Err(refusal(workload, &obstacle)))
}

fn refusal(workload: &Workload, obstacle: &str) -> Error {
    Error::other(NotInBatches(format!(
        "kernel `{}`: it cannot run in batches, since {obstacle}; run it as one process or with \
         --alone, without --memory and --checkpoint",
        workload.name()
    )))
}

/// Lets `prepare` see the per-row tables of `batch` and the others of `shared`, but change none. What
/// it makes of one batch may differ from what it would make of all rows.
pub(super) fn check_unprepared(
    workload: &Workload,
    batch: &[RawTable],
    shared: &[RawTable],
) -> Result<(), Error> {
    if workload.prepared_tables().is_none() {
        return Ok(());
    }
    let all = workload.parameters().iter().zip(batch.iter().zip(shared));
    let all = all.map(|(p, (own, shared))| if p.role.is_per_row() { own } else { shared });
    let copy = |table: &RawTable| table.copy_as(AnyLayout::Aos, 0);
    let before: Vec<_> = all.map(copy).collect::<Result<_, _>>()?;
    let input = Input::new(workload, before.iter().map(copy).collect::<Result<_, _>>()?)?;
    let mut pairs = input.arguments().zip(&before);
    let changed = pairs.find(|((_, new), old)| as_structs(new) != as_structs(old));
    changed.map_or(Ok(()), |((parameter, _), _)| {
        Err(refusal(workload, &format!("`{}` is prepared from the rows", parameter.name)))
    })
}

/// Why it cannot run in batches, if it cannot.
pub(super) fn obstacle_to_batches(workload: &Workload) -> Option<String> {
    let parameters = workload.parameters();
    if workload.is_pipeline() {
        return Some("it is a pipeline, whose steps may need all rows at once".into());
    }
    match workload.prepared_tables() {
        Some([name, ..]) => return Some(format!("`{name}` is prepared from the whole input")),
        Some([]) if parameters.iter().any(|parameter| parameter.role == Role::Lookup) => {
            return Some("its tables are prepared as a whole".into());
        }
        _ => {}
    }
    if workload.invocations().iter().any(|kernel| kernel.takes_row_index()) {
        return Some("it takes the index of its row".into());
    }
    parameters.iter().enumerate().find_map(|(index, parameter)| {
        let is_mixed =
            workload.roles(index).any(|role| role.is_per_row() != parameter.role.is_per_row());
        let is_float =
            || matches!(parameter.schema.leaves()[0].ty(), ScalarType::F32 | ScalarType::F64);
        let obstacle = workload.roles(index).find_map(|role| match role {
            Role::Reduce(Reduction::Sum) if is_float() => {
                Some("is a sum of floats, whose rounding depends on the batches")
            }
            Role::Reduce(Reduction::Min | Reduction::Max) => Some("names a row of the launch"),
            Role::Scatter | Role::Combine(_) => Some("may be written anywhere by any row"),
            Role::Read(_) if workload.roles(index).any(Role::is_accumulator) => {
                Some("is a total that one kernel adds to and another reads")
            }
            Role::Append => Some("is a list"),
            _ => is_mixed.then_some("is both passed row by row and indexed"),
        });
        Some(format!("`{}` {}", parameter.name, obstacle?))
    })
}
