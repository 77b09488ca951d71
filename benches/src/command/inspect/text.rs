//! The findings of `inspect`, for a terminal.

use soa_core::raw::Spread;

use super::findings::{Findings, LaunchFindings, paths};
use crate::choice::Choice;
use crate::model::{Gpu, Granularity, Traffic};
use crate::show::{Columns, fields, figure, indented, percent};
use crate::tables::{LeafUse, TableUse, Walk};

pub(super) fn of(findings: &Findings<'_>) -> String {
    let mut text = String::new();
    for launch in &findings.launches {
        text += &match findings.launches.len() {
            1 if !findings.workload.is_pipeline() => format!("{}\n", findings.workload.name()),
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
    text + &legend(&findings.gpu)
}

fn legend(gpu: &Gpu) -> String {
    let (Granularity { fetch, sector }, warp) = (gpu.granularity(), gpu.warp as usize);
    format!(
        "Traffic and occupancy come from a model of the {}, and are not measured.\n\
         useful: the fields read, plus those written.\n\
         moved: the {fetch}-byte pieces that loads fetch, plus the {sector}-byte sectors stored to.\n\
         sectors/warp: what {warp} threads ask for, field by field; a column of f32 takes {}.\n",
        gpu.name,
        warp * size_of::<f32>() / sector,
    )
}

fn table(table: &TableUse, layouts: &[Choice], traffic: &[Traffic]) -> String {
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
            percent(traffic.useful_share),
            figure(traffic.sectors_per_warp),
            figure(traffic.sectors_per_warp / traffic.requests as f64),
        ]);
    }
    let unit = match table.walk {
        Walk::PerRow => "each row",
        Walk::Indexed => match table.spread {
            Spread::Shared => "each use of an index, which a whole warp shares",
            Spread::Consecutive => {
                "each use of an index, which is consecutive in neighbouring rows"
            }
            Spread::Scattered => "each use of an index, if neighbouring rows use distant ones",
        },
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
    let table = if findings.gpu.is_amd() {
        let headings = [
            "layout",
            "VGPRs",
            "SGPRs",
            "spilled B",
            "scratch B",
            "waves/SIMD",
            "block",
            "occupancy",
            "limited by",
        ];
        resources(headings, findings, launch)
    } else {
        let headings =
            ["layout", "registers", "spilled B", "stack B", "block", "occupancy", "limited by"];
        resources(headings, findings, launch)
    };
    format!("compiled by {compiler} for the {}:\n{table}", findings.gpu.name)
}

/// `headings` has one for each number that the compiler gives.
fn resources<const N: usize>(
    headings: [&str; N],
    findings: &Findings<'_>,
    launch: &LaunchFindings,
) -> String {
    let mut columns = Columns::right(headings);
    for (layout, compiled) in findings.layouts.iter().zip(&launch.compiled) {
        match compiled {
            Ok((used, occupancy)) => {
                let numbers = [
                    Some(used.registers),
                    used.scalar_registers,
                    Some(used.spilled_bytes),
                    Some(used.stack_bytes),
                    used.waves_per_simd,
                    Some(occupancy.block.threads),
                ];
                let numbers = numbers.into_iter().flatten().map(|number| number.to_string());
                let modelled = [percent(occupancy.share()), occupancy.limited_by().join(", ")];
                let mut cells = [layout.to_string()].into_iter().chain(numbers).chain(modelled);
                columns.push(headings.map(|_| cells.next().unwrap_or_default()));
            }
            Err(reason) => columns.push_remark(layout.to_string(), reason.clone()),
        }
    }
    indented(columns)
}
