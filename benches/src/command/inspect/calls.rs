//! The launches and algorithms of a pipeline, in order.

use serde_json::{Value, json};
use soa_core::raw::{Call, CallTable};

use crate::lists::joined;
use crate::show::{Columns, indented};

/// Nothing if there are no calls.
pub(super) fn text(pipeline: &str, calls: &[Call]) -> String {
    if calls.is_empty() {
        return String::new();
    }
    let mut columns = Columns::left(["step", "runs", "reads", "writes"]);
    for call in calls {
        let tables = |is: fn(&&CallTable) -> bool| {
            let name = |table: &CallTable| {
                table.name.map_or_else(|| format!("[{}]", table.schema.name()), str::to_owned)
            };
            joined(call.tables.iter().filter(is).map(name), ", ")
        };
        columns.push([
            call.step.unwrap_or("-").to_owned(),
            format!("{} {}", kind(call), call.name),
            tables(|table| table.is_read),
            tables(|table| table.is_written),
        ]);
    }
    let remark = match calls.iter().all(|call| call.is_launch) {
        true => "",
        false => {
            "The library's algorithms are not modelled, so they have no traffic or registers here.\n"
        }
    };
    format!("{pipeline}, a pipeline\n\n{}\n{remark}", indented(columns))
}

pub(super) fn json(calls: &[Call]) -> Value {
    let table = |table: &CallTable| {
        json!({
            "name": table.name,
            "record": table.schema.name(),
            "read": table.is_read,
            "written": table.is_written,
        })
    };
    Value::from_iter(calls.iter().map(|call| {
        let tables = Vec::from_iter(call.tables.iter().map(table));
        json!({ "step": call.step, "kind": kind(call), "name": call.name, "tables": tables })
    }))
}

fn kind(call: &Call) -> &'static str {
    if call.is_launch { "kernel" } else { "algorithm" }
}
