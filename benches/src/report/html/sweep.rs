//! Throughput against size.

use maud::{Markup, html};

use super::{colour, percent};
use crate::lists::distinct;
use crate::results::Comparison;
use crate::show::rate;

/// In pixels, from the top.
const TOP: f64 = 10.0;
const BOTTOM: f64 = 190.0;

/// As shares of the width.
const LEFT: f64 = 0.17;
const RIGHT: f64 = 0.94;

/// `sizes` differ only in their rows, which ascend. One size makes no plot.
pub(super) fn card(sizes: &[&Comparison], layouts: &[&str]) -> Markup {
    let sizes = Vec::from_iter(sizes.iter().filter(|one| one.timed().next().is_some()));
    let rows = distinct(sizes.iter().map(|one| one.setting.rows));
    let [least, .., most] = rows[..] else { return html! {} };
    let x = |rows: usize| {
        LEFT + (RIGHT - LEFT) * (rows as f64 / least as f64).ln()
            / (most as f64 / least as f64).ln()
    };

    // For each layout, its rows and their rate at the median and at each end of the interval.
    let names = distinct(sizes.iter().flat_map(|one| one.timed()).map(|(layout, _)| layout));
    let curves = Vec::from_iter(names.iter().map(|name| {
        Vec::from_iter(sizes.iter().filter_map(|one| {
            let (rows, ns) = (one.setting.rows, one.times_of(name)?.ns);
            Some((rows, [ns.median, ns.ci95[0], ns.ci95[1]].map(|ns| 1e9 * rows as f64 / ns)))
        }))
    }));
    let highest = curves.iter().flatten().map(|(_, rates)| rates[1]).fold(0.0, f64::max);
    let step = round_step(highest / 5.0);
    let steps = (highest / step).ceil();
    let y = |rate: f64| format!("{:.1}", BOTTOM - (BOTTOM - TOP) * rate / (steps * step));

    // Labels that would run into the one before are left out.
    let mut labelled = rows.clone();
    labelled.dedup_by(|rows, before| x(*rows) - x(*before) < 0.13);
    let setting = &sizes[0].setting;
    html! {
        figure {
            figcaption { b { (setting.hardware()) } span.quiet { "rows per second against rows" (setting.remarks()) } }
            svg width="100%" height="214" role="img" aria-label="Throughput against size" {
                @for level in (0..=steps as u32).map(|nth| f64::from(nth) * step) {
                    line.grid x1=(percent(LEFT - 0.02)) x2="100%" y1=(y(level)) y2=(y(level)) {}
                    text x=(percent(LEFT - 0.03)) y=(y(level)) dy="4" text-anchor="end" { (short(level)) }
                }
                @for rows in labelled { text x=(percent(x(rows))) y="208" text-anchor="middle" { (short(rows as f64)) } }
                @for (name, curve) in names.iter().zip(&curves) {
                    g class={ "curve " (colour(name, layouts)) } {
                        @for [(left, from), (right, to)] in curve.array_windows() {
                            line x1=(percent(x(*left))) y1=(y(from[0])) x2=(percent(x(*right))) y2=(y(to[0])) {}
                        }
                        @for &(rows, [median, high, low]) in curve {
                            @let at = percent(x(rows));
                            line x1=(at) x2=(at) y1=(y(high)) y2=(y(low)) {}
                            circle cx=(at) cy=(y(median)) r="3" { title { (name) ": " (rate(median)) " rows/s" } }
                        }
                    }
                }
            }
            p.legend { @for name in &names { span { i class=(colour(name, layouts)) {} (name) } } }
        }
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `step`.
fn round_step(step: f64) -> f64 {
    let power = 10f64.powf(step.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&round| round >= step)
        .unwrap_or(10.0 * power)
}

/// `1.5M`.
fn short(value: f64) -> String {
    let text = rate(value);
    let (number, unit) = text.split_once(' ').unwrap_or((&text, ""));
    let number = if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    };
    format!("{number}{unit}")
}
