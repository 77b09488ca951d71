//! One comparison, as bars of speed with their intervals.

use maud::{Markup, html};

use super::{colour, percent, table};
use crate::results::{Comparison, Estimate, Times};
use crate::show::{FIGURES, figures, ratio, verdict};

pub(super) fn card(comparison: &Comparison, layouts: &[&str]) -> Markup {
    let Comparison { setting, cells } = comparison;
    let base = comparison.times_of("aos").map(|aos| ("aos", aos)).or(comparison.timed().next());
    let speed = |times: &Times| match (times.vs_aos, base) {
        (None, Some((_, base))) if base != times => base.ns.over(&times.ns),
        (ratio, _) => ratio.unwrap_or(Estimate::ONE),
    };
    let most = 1.02 * comparison.timed().map(|(_, times)| speed(times).ci95[1]).fold(1.0, f64::max);
    let lines = comparison.timed().map(|(layout, times)| figures(layout, times, setting).into());
    let lines = Vec::from_iter([FIGURES.map(String::from).into()].into_iter().chain(lines));
    html! {
        figure {
            figcaption {
                b { (setting.hardware()) }
                span.quiet { (setting.size_and_remarks()) @if let Some((base, _)) = base { "; speed against " (base) } }
            }
            .bars {
                @for cell in cells {
                    span { (cell.layout) }
                    @if let Some(speed) = cell.outcome.times().map(speed) {
                        (bar(&speed, Some(1.0), most, &colour(&cell.layout, layouts)))
                        span.number { (ratio(&speed, "×")) }
                    } @else {
                        span.reason.bad[cell.outcome.is_bad()] { (cell.outcome) }
                    }
                }
            }
            @if let Some(verdict) = verdict(comparison) { p { (verdict) } }
            @if comparison.is_scattered() { p.quiet { "These times scattered widely." } }
            @if base.is_some() { details { summary { "All figures" } (table(&lines)) } }
        }
    }
}

/// The whole width stands for `most`, and a dashed line for `base`.
pub(super) fn bar(speed: &Estimate, base: Option<f64>, most: f64, colour: &str) -> Markup {
    let place = |x: f64| percent(x / most);
    let [median, low, high] = [speed.median, speed.ci95[0], speed.ci95[1]].map(place);
    html! {
        svg width="100%" height="22" aria-hidden="true" {
            rect class=(colour) y="3" width=(median) height="16" rx="2" {}
            @if let Some(base) = base.map(place) { line.base x1=(base) x2=(base) y1="0" y2="22" {} }
            @if low != high {
                line.whisker x1=(low) x2=(high) y1="11" y2="11" {}
                @for end in [&low, &high] { line.whisker x1=(end) x2=(end) y1="7" y2="15" {} }
            }
        }
    }
}
