//! The table that `run` prints for each kernel and device.

use soa_core::DeviceInfo;

use super::pipeline::pipeline;
use super::{Columns, FIGURES, figures, indented};
use crate::results::{Cell, Comparison, Kind, Verdict};

pub(crate) const LEGEND: &str = "\
median: of one launch, with its 95% interval (±). vs aos: above 1 is faster, with its 95% interval.
GB/s: the fields that the kernel reads and writes. of max: of the device's measured memory bandwidth.
upload, download, convert (from aos, on the device): all tables once; not part of the median.
tie: shown to be within 5% of the best. inconclusive: shown neither to tie nor to be behind it.";

/// The `work` and the device, and below them what the device's times are worth.
pub(crate) fn heading(work: &str, device: &DeviceInfo, remarks: &str) -> String {
    format!("{work}, on {device} ({}){remarks}\n{}", device.detail, caveat(device.kind.into()))
}

fn caveat(kind: Kind) -> &'static str {
    match kind {
        Kind::Software => "  software adapter: it runs on the CPU and says nothing about GPUs\n",
        Kind::StandIn => "  stand-in driver: results are checked, and nothing is timed\n",
        _ => "",
    }
}

/// A heading, a line for each layout, and the verdict. For a pipeline, its steps follow.
pub(crate) fn comparison(comparison: &Comparison, device: &DeviceInfo) -> String {
    let setting = &comparison.setting;
    let work = format!("{}, {}", setting.kernel, setting.size());
    let mut text = heading(&work, device, &setting.remarks()) + &indented(table(comparison));
    for cell in comparison.cells.iter().filter(|cell| !cell.shapes.is_empty()) {
        text += &format!("  tuned for {}: {}\n", cell.layout, cell.shapes);
    }
    for (layout, times) in comparison.timed() {
        text.extend(
            times.simd_share.map(|share| format!("  the CPU ran {layout} {}\n", lanes(share))),
        );
    }
    text += &indented(verdict(comparison).unwrap_or_default());
    if comparison.is_scattered() {
        text.push_str("  these times scatter widely; is the machine busy?\n");
    }
    text + &indented(pipeline(comparison))
}

/// The CPU's choice for AoS. The few rows of its trials do not count.
fn lanes(simd_share: f64) -> String {
    match simd_share {
        ..0.05 => "a row at a time".into(),
        0.95.. => "in SIMD lanes".into(),
        _ => format!("in SIMD lanes for {:.0}% of the rows", 100.0 * simd_share),
    }
}

fn table(comparison: &Comparison) -> Columns<10> {
    let mut table = Columns::right(match comparison.timed().next() {
        Some(_) => FIGURES,
        None => ["layout", "result", "", "", "", "", "", "", "", ""],
    });
    for Cell { layout, outcome, .. } in &comparison.cells {
        match outcome.times() {
            Some(times) => table.push(figures(layout, times, &comparison.setting)),
            None => table.push_remark(layout.clone(), outcome.to_string()),
        }
    }
    table
}

/// The winner, the tie or what is left open, unless fewer than two layouts were timed.
pub(crate) fn verdict(comparison: &Comparison) -> Option<String> {
    let verdict = comparison.verdict()?;
    let is_software = comparison.setting.device_kind == Kind::Software;
    let scope = if is_software { " on this software adapter only" } else { "" };
    let names = Vec::from_iter(comparison.fastest().into_iter().map(|(layout, _)| layout));
    let lead = comparison.lead().map(|lead| format!("{:.2} times as fast as aos", lead.median));
    let lead = lead.map(|lead| match verdict {
        Verdict::Winner => format!(", {lead}"),
        _ => format!("; {} is {lead}", names[0]),
    });
    let among = if verdict == Verdict::Inconclusive { "the best is among " } else { "" };
    Some(format!("{verdict}{scope}: {among}{}{}", names.join(", "), lead.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use soa_core::{Device, DeviceKind};

    use crate::results::{Cell, Comparison, Estimate, Outcome, Setting, Times, Transfers};

    /// A median and an interval, in ms. AoS is taken to need 12.
    fn timed(median: f64, low: f64, high: f64) -> Outcome {
        let ns = Estimate { median: median * 1e6, ci95: [low * 1e6, high * 1e6] };
        let vs_aos = Some(Estimate { median: 12e6, ci95: [12e6; 2] }.over(&ns));
        let transfers = Transfers { upload_ns: Some(2e7), ..Transfers::default() };
        Outcome::Timed(Box::new(Times { ns, vs_aos, transfers, ..Times::default() }))
    }

    /// The lines under the heading, for a million rows of 48 bytes in aos, soa and aosoa8.
    fn shown(kind: DeviceKind, outcomes: [Outcome; 3]) -> Vec<String> {
        let mut device = Device::open("cpu").unwrap().info().clone();
        device.kind = kind;
        let cells =
            (["aos", "soa", "aosoa8"].into_iter().zip(outcomes)).map(|(layout, outcome)| Cell {
                layout: layout.into(),
                outcome,
                shapes: String::new(),
            });
        let setting = Setting {
            rows: 1_000_000,
            bytes: 48_000_000,
            device_kind: kind.into(),
            device_gb_per_s: Some(16.0),
            ..Setting::default()
        };
        let text = super::comparison(&Comparison { setting, cells: cells.collect() }, &device);
        text.lines().skip(1).map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect()
    }

    #[test]
    fn a_table_gives_rates_ratios_reasons_and_the_winner() {
        let lacking = Outcome::Unsupported("needs f64".into());
        let lines =
            shown(DeviceKind::Gpu, [timed(12.0, 12.0, 12.0), timed(4.0, 4.0, 4.1), lacking]);
        let expected = [
            "layout median ± rows/s GB/s of max vs aos upload download convert",
            "aos 12.0 ms 0.0% 83.3 M 4.00 25% 1.00x 20.0 ms - -",
            "soa 4.00 ms 2.5% 250 M 12.0 75% 3.00x (2.93-3.00) 20.0 ms - -",
            "aosoa8 unsupported: needs f64",
            "winner: soa, 3.00 times as fast as aos",
        ];
        assert_eq!(lines, expected);
    }

    #[test]
    fn overlapping_intervals_are_no_tie() {
        let outcomes = [timed(12.0, 11.0, 13.0), timed(4.4, 4.1, 4.7), timed(4.0, 3.9, 4.2)];
        let open =
            "inconclusive: the best is among aosoa8, soa; aosoa8 is 3.00 times as fast as aos";
        assert_eq!(shown(DeviceKind::Cpu, outcomes)[4], open);
    }

    #[test]
    fn a_lead_of_under_five_percent_is_a_tie_and_no_lead() {
        let lines = shown(DeviceKind::Cpu, [12.0, 12.3, 11.5].map(|ms| timed(ms, ms, ms)));
        assert_eq!(lines[4], "tie: aosoa8, aos");
    }

    #[test]
    fn a_wide_interval_is_pointed_out() {
        let lines = shown(DeviceKind::Cpu, [1.0, 1.0, 1.2].map(|high| timed(1.0, 1.0, high)));
        assert!(lines[5].contains("busy"), "{lines:?}");
    }

    #[test]
    fn a_software_adapter_s_winner_is_marked_as_its_own() {
        let lines = shown(DeviceKind::Software, [12.0, 20.0, 30.0].map(|ms| timed(ms, ms, ms)));
        assert!(lines[0].contains("says nothing about GPUs"));
        assert_eq!(lines[5], "winner on this software adapter only: aos");
    }

    #[test]
    fn a_lone_timed_layout_wins_nothing() {
        let [aos, soa] = ["a", "b"].map(|reason| Outcome::Failed(reason.into()));
        let lines = shown(DeviceKind::Cpu, [aos, soa, timed(1.0, 1.0, 1.0)]);
        assert!(lines.len() == 4 && lines[3].starts_with("aosoa8"), "{lines:?}");
    }
}
