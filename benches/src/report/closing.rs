//! The table that ends a `run`: kernels down, and devices across.

use super::overview::{Overview, answer, on};
use crate::lists::distinct;
use crate::results::{Comparison, Results};
use crate::show::{indented, lined_up};

pub(crate) fn closing_table(results: &Results) -> String {
    let overview = Overview::of(results);
    let devices = &overview.devices;
    let ids = devices.iter().map(|device| {
        let all = on(device, &results.comparisons);
        distinct(all.iter().map(|one| one.setting.device.as_str())).join(", ")
    });
    let ids = Vec::from_iter(ids);
    let mut lines = vec![[vec!["kernel".to_owned()], ids.clone()].concat()];
    for (kernel, comparisons) in &overview.kernels {
        let columns = Vec::from_iter(devices.iter().map(|device| on(device, comparisons)));
        let sizes = columns.iter().map(Vec::len).max().unwrap_or(0);
        for size in 0..sizes {
            let cells = columns
                .iter()
                .map(|all| all.get(size).map_or("-".into(), |one| cell(one, sizes > 1)));
            lines.push([kernel.clone()].into_iter().chain(cells).collect());
        }
    }
    let mut notes = String::new();
    for (id, device) in ids.iter().zip(devices) {
        let is_hardware = on(device, overview.comparisons())[0].setting.device_kind.is_hardware();
        let caveat = if is_hardware { "" } else { ", which says nothing about GPUs" };
        notes += &format!("{id} is {device}{caveat}\n");
    }
    notes.extend(overview.warnings.iter().map(|warning| format!("note: {warning}\n")));
    format!("Best layouts, and their speed against aos\n{}\n{notes}", indented(lined_up(lines)))
}

fn cell(comparison: &Comparison, with_size: bool) -> String {
    let size = if with_size { format!("{}: ", comparison.setting.size()) } else { String::new() };
    let lead = comparison.lead().map(|lead| format!("{:.2}x ", lead.median));
    format!("{size}{}{}", lead.unwrap_or_default(), answer(comparison))
}
