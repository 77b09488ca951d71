//! The table that `run` prints for each kernel and device.

use soa_core::{DeviceInfo, DeviceKind, Math};

use super::units::{count, figure, time};
use super::{Columns, indented};
use crate::measure::{Cell, Comparison, Outcome, Timing};

pub(crate) const LEGEND: &str = "\
median: wall clock of one launch and the wait for it, with its 95% interval (±).
GB/s: the fields that the kernel reads and writes. vs aos: above 1 is faster than aos.";

/// The uncertainty of a median from which a reader is warned.
const NOISY: f64 = 0.1;

pub(crate) fn kind_name(kind: DeviceKind) -> &'static str {
    match kind {
        DeviceKind::Cpu => "cpu",
        DeviceKind::Gpu => "gpu",
        DeviceKind::Software => "software",
        DeviceKind::StandIn => "stand-in",
        _ => "other",
    }
}

/// The work and the device, and below them what the device's times are worth.
pub(crate) fn heading(kernel: &str, rows: usize, device: &DeviceInfo, math: Math) -> String {
    let math = if math == Math::Exact { String::new() } else { format!(", {math} arithmetic") };
    let caveat = match device.kind {
        DeviceKind::Software => {
            "  software adapter: it runs on the CPU and says nothing about GPUs\n"
        }
        DeviceKind::StandIn => "  stand-in driver: results are checked, and nothing is timed\n",
        _ => "",
    };
    format!("{kernel}, {}, on {device} ({}){math}\n{caveat}", count(rows, "row"), device.detail)
}

/// A heading, a line for each layout, and the verdict.
pub(crate) fn comparison(comparison: &Comparison) -> String {
    let Comparison { kernel, device, math, rows, .. } = comparison;
    let mut text = heading(kernel, *rows, device, *math) + &indented(table(comparison));
    for cell in comparison.cells.iter().filter(|cell| !cell.shapes.is_empty()) {
        text += &format!("  tuned for {}: {}\n", cell.layout, cell.shapes);
    }
    text += &indented(verdict(comparison).unwrap_or_default());
    if comparison.timed().any(|(_, timing)| timing.uncertainty() > NOISY) {
        text.push_str("  these times scatter widely; is the machine busy?\n");
    }
    text
}

fn table(comparison: &Comparison) -> Columns<6> {
    let mut table = Columns::right(match comparison.timed().next() {
        Some(_) => ["layout", "median", "±", "ns/row", "GB/s", "vs aos"],
        None => ["layout", "result", "", "", "", ""],
    });
    for Cell { layout, outcome, .. } in &comparison.cells {
        let remark = match outcome {
            Outcome::Timed(timing) => {
                table.push([
                    layout.to_string(),
                    time(timing.median_ns),
                    format!("{:.1}%", 100.0 * timing.uncertainty()),
                    figure(timing.median_ns / comparison.rows as f64),
                    figure(comparison.bytes as f64 / timing.median_ns),
                    comparison.speedup(timing).map_or("-".into(), |ratio| format!("{ratio:.2}x")),
                ]);
                continue;
            }
            other => other.to_string(),
        };
        table.push_remark(layout.to_string(), remark);
    }
    table
}

/// The winner or the tie, unless fewer than two layouts were timed.
fn verdict(comparison: &Comparison) -> Option<String> {
    comparison.timed().nth(1)?;
    let scope = match comparison.device.kind {
        DeviceKind::Software => " on this software adapter only",
        _ => "",
    };
    let lead = |timing: &Timing| {
        let ratio = comparison.speedup(timing).filter(|&ratio| ratio > 1.0);
        ratio.map(|ratio| format!(", {ratio:.2} times as fast as aos")).unwrap_or_default()
    };
    Some(match &comparison.fastest()[..] {
        [(layout, timing)] => format!("winner{scope}: {layout}{}", lead(timing)),
        tied => {
            let names: Vec<String> = tied.iter().map(|(layout, _)| layout.to_string()).collect();
            format!("winner{scope}: a tie of {} (too close to call)", names.join(", "))
        }
    })
}

#[cfg(test)]
mod tests {
    use soa_core::{Device, DeviceKind, Math};

    use crate::measure::{Cell, Comparison, Outcome, Timing};

    /// A median and an interval, in ms.
    fn timed(median: f64, low: f64, high: f64) -> Outcome {
        Outcome::Timed(Timing { median_ns: median * 1e6, ci95_ns: [low * 1e6, high * 1e6] })
    }

    /// The lines under the heading, for a million rows of 48 bytes in aos, soa and aosoa8.
    fn shown(kind: DeviceKind, outcomes: [Outcome; 3]) -> Vec<String> {
        let mut device = Device::open("cpu").unwrap().info().clone();
        device.kind = kind;
        let cells = (["aos", "soa", "aosoa8"].into_iter().zip(outcomes))
            .map(|(layout, outcome)| Cell {
                layout: layout.parse().unwrap(),
                outcome,
                shapes: String::new(),
            })
            .collect();
        let comparison = Comparison {
            kernel: "k".into(),
            device,
            math: Math::Exact,
            rows: 1_000_000,
            bytes: 48_000_000,
            cells,
        };
        super::comparison(&comparison).lines().skip(1).map(String::from).collect()
    }

    #[test]
    fn a_table_gives_rates_ratios_reasons_and_the_winner() {
        let lacking = Outcome::Unsupported("needs f64".into());
        let lines =
            shown(DeviceKind::Gpu, [timed(12.0, 11.4, 12.3), timed(4.0, 4.0, 4.1), lacking]);
        let expected = [
            "  layout    median      ±   ns/row   GB/s   vs aos",
            "  aos      12.0 ms   5.0%     12.0   4.00    1.00x",
            "  soa      4.00 ms   2.5%     4.00   12.0    3.00x",
            "  aosoa8   unsupported: needs f64",
            "  winner: soa, 3.00 times as fast as aos",
        ];
        assert_eq!(lines, expected);
    }

    #[test]
    fn overlapping_intervals_are_a_tie() {
        let outcomes = [timed(5.0, 4.6, 5.1), timed(4.4, 4.1, 4.7), timed(4.0, 3.9, 4.2)];
        let lines = shown(DeviceKind::Cpu, outcomes);
        assert_eq!(lines[4], "  winner: a tie of aosoa8, soa (too close to call)");
    }

    #[test]
    fn a_lead_of_under_five_percent_is_a_tie() {
        let lines = shown(DeviceKind::Cpu, [1.06, 1.04, 1.0].map(|ms| timed(ms, ms, ms)));
        assert_eq!(lines[4], "  winner: a tie of aosoa8, soa (too close to call)");
    }

    #[test]
    fn a_wide_interval_is_pointed_out() {
        let lines = shown(DeviceKind::Cpu, [1.0, 1.0, 1.2].map(|high| timed(1.0, 1.0, high)));
        assert!(lines[5].contains("busy"), "{lines:?}");
    }

    #[test]
    fn a_software_adapter_s_winner_is_marked_as_its_own() {
        let outcomes = [timed(1.0, 1.0, 1.0), timed(2.0, 2.0, 2.0), timed(3.0, 3.0, 3.0)];
        let lines = shown(DeviceKind::Software, outcomes);
        assert!(lines[0].contains("says nothing about GPUs"));
        assert_eq!(lines[5], "  winner on this software adapter only: aos");
    }

    #[test]
    fn a_lone_timed_layout_wins_nothing() {
        let [aos, soa] = ["a", "b"].map(|reason| Outcome::Failed(reason.into()));
        let lines = shown(DeviceKind::Cpu, [aos, soa, timed(1.0, 1.0, 1.0)]);
        assert!(lines.len() == 4 && lines[3].ends_with(" -"), "{lines:?}");
    }
}
