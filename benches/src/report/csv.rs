//! `results.csv`: a line for each cell.

use serde_json::Value;
use soa_core::raw::host::visible_lines;

use crate::results::Results;

/// Each column's name, and its place in a result of `results.json` if that is not the name.
const COLUMNS: [(&str, Option<&str>); 62] = [
    ("kernel", None),
    ("layout", None),
    ("device", None),
    ("backend", None),
    ("rows", None),
    ("status", None),
    ("median_ns", None),
    ("ci95_low_ns", Some("ci95_ns/0")),
    ("ci95_high_ns", Some("ci95_ns/1")),
    ("samples", None),
    ("quickest", None),
    ("vs_aos", None),
    ("vs_aos_low", Some("vs_aos_ci95/0")),
    ("vs_aos_high", Some("vs_aos_ci95/1")),
    ("rows_per_s", None),
    ("gb_per_s", None),
    ("bandwidth_share", None),
    ("upload_ns", None),
    ("download_ns", None),
    ("convert_ns", None),
    ("reason", None),
    ("bytes", None),
    ("seed", None),
    ("input", None),
    ("input_sha256", None),
    ("math", None),
    ("cache", None),
    ("tuned", None),
    ("shapes", None),
    ("clock", None),
    ("device_name", None),
    ("device_kind", None),
    ("device_detail", None),
    ("device_gb_per_s", None),
    ("host", Some("machine/host")),
    ("cpu", Some("machine/cpu")),
    ("system", Some("machine/system")),
    ("compiler", Some("machine/compiler")),
    ("version", Some("machine/version")),
    ("is_debug_build", Some("machine/is_debug_build")),
    ("measured_at", None),
    ("table_bytes", None),
    ("in_cache", None),
    ("device_cache_bytes", None),
    ("device_gflop_per_s", None),
    ("verdict", None),
    ("standing", None),
    ("scattered", None),
    ("time_over_best", None),
    ("time_over_best_low", Some("time_over_best_ci95/0")),
    ("time_over_best_high", Some("time_over_best_ci95/1")),
    ("reference_ns", None),
    ("solo_least_ns", None),
    ("solo_median_ns", None),
    ("solo_reference_ns", None),
    ("simd_share", None),
    ("in_flight", None),
    ("events_per_s", None),
    ("events_per_s_low", Some("events_per_s_ci95/0")),
    ("events_per_s_high", Some("events_per_s_ci95/1")),
    ("event_upload_bytes", None),
    ("in_flight_reason", None),
];

pub(super) fn table(results: &Results) -> String {
    let lines = results.rows().map(|row| {
        let row = serde_json::to_value(row).expect("all keys are strings");
        COLUMNS.map(|(name, place)| cell(row.pointer(&format!("/{}", place.unwrap_or(name)))))
    });
    let mut writer = csv::Writer::from_writer(Vec::new());
    for line in [COLUMNS.map(|(name, _)| name.to_owned())].into_iter().chain(lines) {
        writer.write_record(line).expect("it goes to memory");
    }
    String::from_utf8(writer.into_inner().expect("it goes to memory"))
        .expect("it is made of strings")
}

fn cell(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => match visible_lines(text) {
            // A spreadsheet would take such a name for a formula, and run it.
            text if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
            text => text.into_owned(),
        },
        Some(other) => other.to_string(),
    }
}
