//! Whether choices suit the workloads that they are given for.

use soa_core::workload::Workload;

use super::{Choice, Place};
use crate::failure::Failure;
use crate::lists::{distinct, joined};

/// Some workload must have each table and each conversion, and all must have the fields of the
/// groups for their tables.
pub(crate) fn check_choices(choices: &[Choice], workloads: &[&Workload]) -> Result<(), Failure> {
    for choice in choices {
        let refuse = |why: String| Failure::Usage(format!("--layout {choice}: {why}"));
        for place in choice.exceptions.keys() {
            check_place(place, workloads).map_err(refuse)?;
        }
        for workload in workloads {
            let name = workload.name();
            choice.layouts(workload).map_err(|error| refuse(format!("in `{name}`, {error}")))?;
        }
    }
    Ok(())
}

fn check_place(Place { table, step }: &Place, workloads: &[&Workload]) -> Result<(), String> {
    let tables = workloads.iter().flat_map(|workload| workload.tables_with_layouts());
    let tables = distinct(tables.map(|table| table.name));
    if !tables.contains(&table.as_str()) {
        // A pipeline that cannot be run has not shown its tables.
        workloads.iter().try_for_each(|one| one.calls().map(drop)).map_err(|e| e.to_string())?;
        let owner = match workloads {
            [workload] => format!("`{}` has no", workload.name()),
            _ => "none of these kernels has a".into(),
        };
        return Err(format!("{owner} table `{table}`; the tables are {}", joined(tables, ", ")));
    }
    let Some(step) = step else { return Ok(()) };
    match &distinct(workloads.iter().flat_map(|workload| workload.steps_that_read(table)))[..] {
        steps if steps.contains(&step.as_str()) => Ok(()),
        [] => Err(format!(
            "`{table}` cannot be converted, since no kernel in a named step of a pipeline only \
             reads it"
        )),
        steps => Err(format!(
            "no kernel of a step `{step}` only reads `{table}`; it can be converted in {}",
            joined(steps, ", ")
        )),
    }
}
