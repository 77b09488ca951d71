//! The figures of one layout, as every table shows them.

use super::units::{figure, rate, ratio, time};
use crate::results::{Setting, Times, Transfers};

pub(crate) const FIGURES: [&str; 10] = [
    "layout", "median", "±", "rows/s", "GB/s", "of max", "vs aos", "upload", "download", "convert",
];

/// One for each of [`FIGURES`].
pub(crate) fn figures(layout: &str, times: &Times, setting: &Setting) -> [String; 10] {
    let Transfers { upload_ns, download_ns, convert_ns } = times.transfers;
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
    [
        layout.to_owned(),
        time(times.ns.median),
        format!("{:.1}%", 100.0 * times.ns.uncertainty()),
        rate(times.rows_per_s(setting)),
        figure(times.gb_per_s(setting)),
        or_dash(times.bandwidth_share(setting).map(|share| format!("{:.0}%", 100.0 * share))),
        or_dash(times.vs_aos.map(|estimate| ratio(&estimate, "x"))),
        or_dash(upload_ns.map(time)),
        or_dash(download_ns.map(time)),
        or_dash(convert_ns.map(time)),
    ]
}
