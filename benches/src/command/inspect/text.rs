//! The findings of `inspect`, for a terminal.

use soa_core::__private::{LeafUse, TableUse, Walk};
use soa_core::AnyLayout;

use super::findings::{Findings, LaunchFindings, paths};
use crate::model::Traffic;
use crate::show::{Columns, fields, figure, indented, percent};

const LEGEND: &str = "\
Traffic and occupancy come from a model, and are not measured.
useful: the fields read, plus those written. moved: the 32-byte sectors that they lie in.
sectors/warp: what 32 threads ask for, field by field; 4 for each f32 is the least.
";

pub(super) fn of(findings: &Findings<'_>) -> String {
    let mut text = String::new();
    for launch in &findings.launches {
        text += &match findings.launches.len() {
            1 => format!("{}\n", findings.workload.name()),
            _ => format!("{}, launch of {}\n", findings.workload.name(), launch.name),
        };
        for (used, traffic) in &launch.tables {
            text += &format!("\n{}", indented(table(used, &findings.layouts, traffic)));
        }
        if let Ok(compiler) = &findings.compiler {
            text += &format!("\n{}", indented(compiled(findings, compiler, launch)));
        }
        text += "\n";
    }
    if let Err(reason) = &findings.compiler {
        text += &format!("No registers, spills or occupancy: {reason}\n");
    }
    text + LEGEND
}

fn table(table: &TableUse, layouts: &[AnyLayout], traffic: &[Traffic]) -> String {
    let list = |is: fn(&LeafUse) -> bool| match &paths(table, is)[..] {
        [] => "nothing".to_owned(),
        [""] => "its value".to_owned(),
        paths => fields(paths.iter().copied()).join(", "),
    };
    let mut columns =
        Columns::right(["layout", "useful B", "moved B", "useful", "sectors/warp", "per request"]);
    for (layout, traffic) in layouts.iter().zip(traffic).filter(|(_, t)| t.requests > 0) {
        columns.push([
            layout.to_string(),
            traffic.useful_bytes.to_string(),
            figure(traffic.moved_bytes),
            percent(traffic.useful_bytes / traffic.moved_bytes),
            figure(traffic.sectors_per_warp),
            figure(traffic.sectors_per_warp / traffic.requests as f64),
        ]);
    }
    let unit = match table.walk {
        Walk::PerRow => "each row",
        Walk::Indexed => "each use of an index, if neighbouring rows use distant ones",
        Walk::Appended => "each appended row",
    };
    format!(
        "{}: {}, {} bytes a row\n  reads  {}\n  writes {}\n  model of {unit}:\n{}",
        table.name,
        table.spelled_type,
        table.schema.size(),
        list(|leaf| leaf.read),
        list(|leaf| leaf.written),
        indented(columns)
    )
}

fn compiled(findings: &Findings<'_>, compiler: &str, launch: &LaunchFindings) -> String {
    let headings =
        ["layout", "registers", "spilled B", "stack B", "block", "occupancy", "limited by"];
    let mut columns = Columns::right(headings);
    for (layout, compiled) in findings.layouts.iter().zip(&launch.compiled) {
        match compiled {
            Ok((used, occupancy)) => columns.push([
                layout.to_string(),
                used.registers.to_string(),
                used.spilled_bytes.to_string(),
                used.stack_bytes.to_string(),
                occupancy.block.threads.to_string(),
                percent(occupancy.share()),
                occupancy.limited_by().join(", "),
            ]),
            Err(reason) => columns.push_remark(layout.to_string(), reason.clone()),
        }
    }
    format!("compiled by {compiler} for the {}:\n{}", findings.gpu.name, indented(columns))
}
