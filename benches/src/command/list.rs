//! `soa-bench list`

use std::io::{self, Write};

use serde_json::json;
use soa_core::raw::Role;
use soa_core::workload::Workload;

use crate::lists::joined;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(
    flags: &Flags,
    workloads: &[Workload],
    out: &mut dyn Write,
) -> io::Result<()> {
    if flags.json {
        let kernels = workloads.iter().map(|workload| {
            let parameters = workload
                .parameters()
                .iter()
                .map(|p| json!({ "name": p.name, "type": p.spelled_type() }));
            json!({
                "name": workload.name(),
                "about": workload.description(),
                "pipeline": workload.is_pipeline(),
                "parameters": Vec::from_iter(parameters),
            })
        });
        return writeln!(out, "{:#}", json!({ "kernels": Vec::from_iter(kernels) }));
    }

    for workload in workloads {
        let (results, taken): (Vec<_>, Vec<_>) = (workload.parameters().iter())
            .partition(|p| workload.is_pipeline() && p.role == Role::Append);
        let taken = taken.iter().map(|p| format!("{}: {}", p.name, p.spelled_type()));
        let arrow = if results.is_empty() { "" } else { " -> " };
        let results = results.iter().map(|p| format!("{}: [{}]", p.name, p.schema.name()));
        let (name, taken, results) = (workload.name(), joined(taken, ", "), joined(results, ", "));
        writeln!(out, "{name}({taken}){arrow}{results}")?;
        if !workload.description().is_empty() {
            writeln!(out, "    {}", workload.description())?;
        }
    }
    Ok(())
}
