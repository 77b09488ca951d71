//! The findings of `inspect`, as JSON.

use serde_json::{Value, json};
use soa_core::raw::Spread;

use super::findings::{Findings, LaunchFindings, paths};
use crate::command::occupancy;
use crate::model::Traffic;
use crate::tables::{TableUse, Walk};

pub(super) fn of(findings: &Findings<'_>) -> Value {
    json!({
        "kernel": findings.workload.name(),
        "model": true,
        "gpu": findings.gpu.name,
        "fetch_bytes": findings.gpu.granularity().fetch,
        "sector_bytes": findings.gpu.granularity().sector,
        "warp": findings.gpu.warp,
        "compiler": findings.compiler.as_ref().ok(),
        "why_no_compiler": findings.compiler.as_ref().err(),
        "launches": Vec::from_iter(findings.launches.iter().map(|found| launch(findings, found))),
    })
}

fn launch(findings: &Findings<'_>, found: &LaunchFindings) -> Value {
    let layouts = findings.layouts.iter().enumerate().map(|(index, layout)| {
        let tables = found.tables.iter().map(|(table, all)| traffic(table, &all[index]));
        let compiled = found.compiled.get(index).map(|compiled| match compiled {
            Ok((used, resident)) => json!({
                "registers": used.registers,
                "spilled_bytes": used.spilled_bytes,
                "stack_bytes": used.stack_bytes,
                "scalar_registers": used.scalar_registers,
                "waves_per_simd": used.waves_per_simd,
                "occupancy": occupancy::to_json(resident, None),
            }),
            Err(reason) => json!({ "error": reason }),
        });
        json!({ "layout": layout.to_string(), "traffic": Vec::from_iter(tables), "compiled": compiled })
    });
    json!({
        "name": found.name,
        "dispatches": found.dispatches,
        "tables": Vec::from_iter(found.tables.iter().map(|(used, _)| table(used))),
        "layouts": Vec::from_iter(layouts),
    })
}

fn table(table: &TableUse) -> Value {
    json!({
        "name": table.name,
        "type": table.spelled_type,
        "row_bytes": table.schema.size(),
        "access": match table.walk {
            Walk::PerRow => "per_row",
            Walk::Indexed => "indexed",
            Walk::Appended => "appended",
        },
        "spread": match table.spread {
            Spread::Shared => "shared",
            Spread::Consecutive => "consecutive",
            Spread::Scattered => "scattered",
        },
        "reads": paths(table, |leaf| leaf.read),
        "writes": paths(table, |leaf| leaf.written),
    })
}

fn traffic(table: &TableUse, traffic: &Traffic) -> Value {
    let rounded = |mean: f64| (100.0 * mean).round() / 100.0;
    json!({
        "table": table.name,
        "useful_bytes": traffic.useful_bytes,
        "moved_bytes": rounded(traffic.moved_bytes),
        "sectors_per_warp": rounded(traffic.sectors_per_warp),
        "requests": traffic.requests,
    })
}
