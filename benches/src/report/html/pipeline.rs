//! A pipeline's time by step as stacked bars, and its events per second.

use maud::{Markup, html};

use super::bars::bar;
use super::{colour, percent, table};
use crate::results::{Comparison, InFlight, Step};
use crate::show::{bytes, events_in_flight, rate, step_footnote, step_lines, step_names, time};

/// `style.css` has so many colours for steps.
const COLOURS: usize = 15;

/// The share of a bar that has room for a digit on a narrow screen.
const DIGIT: f64 = 0.03;

/// Nothing for a kernel.
pub(super) fn cards(comparison: &Comparison, layouts: &[&str]) -> Markup {
    html! { (steps(comparison)) (events(comparison, layouts)) }
}

/// So many colours are hard to tell apart, so each step has a number too.
fn steps(comparison: &Comparison) -> Markup {
    let (setting, names) = (&comparison.setting, step_names(comparison));
    let layouts = comparison.timed().filter(|(_, times)| !times.steps.is_empty());
    let most = layouts.clone().map(|(_, times)| Step::total_ns(&times.steps)).fold(0.0, f64::max);
    html! {
        @if !names.is_empty() {
            figure.steps {
                figcaption {
                    b { "Time by step" }
                    span.quiet { (setting.hardware()) ", " (setting.size_and_remarks()) }
                }
                @for (layout, times) in layouts {
                    .stack {
                        span { (layout) }
                        span.number { (time(Step::total_ns(&times.steps))) }
                        (stack(&times.steps, &names, most))
                    }
                }
                ol { @for (nth, name) in names.iter().enumerate() { li { b class=(step_colour(nth)) { (nth + 1) } (name) } } }
                details {
                    summary { "All figures" }
                    (table(&step_lines(comparison)))
                    @if let Some(footnote) = step_footnote(comparison) { p.quiet { (footnote) } }
                }
            }
        }
    }
}

/// The `steps` in the order of `names`. The whole width stands for `most_ns`.
fn stack(steps: &[Step], names: &[&str], most_ns: f64) -> Markup {
    let mut end = 0.0;
    let parts = names.iter().enumerate().filter_map(|(nth, name)| {
        let step = steps.iter().find(|step| step.name == *name)?;
        let (start, width) = (end, step.median_ns / most_ns);
        end += width;
        Some((nth, step, start, width))
    });
    html! {
        svg width="100%" height="24" aria-hidden="true" {
            @for (nth, step, start, width) in parts {
                @let number = (nth + 1).to_string();
                g {
                    title { (step.name) ": " (time(step.median_ns)) }
                    rect class=(step_colour(nth)) x=(percent(start)) width=(percent(width)) height="24" {}
                    @if width >= DIGIT * number.len() as f64 {
                        text x=(percent(start + width / 2.0)) y="16" { (number) }
                    }
                }
            }
        }
    }
}

fn step_colour(nth: usize) -> String {
    format!("s{}", nth % COLOURS)
}

fn events(comparison: &Comparison, layouts: &[&str]) -> Markup {
    let setting = &comparison.setting;
    let all =
        comparison.timed().filter_map(|(name, times)| Some((name, times.in_flight.as_ref()?)));
    let rates = all.clone().filter_map(|(_, in_flight)| in_flight.rate.as_ref().ok());
    let most = 1.02 * rates.clone().map(|rate| rate.per_s.ci95[1]).fold(0.0, f64::max);
    html! {
        @if let Some((_, InFlight { queues, .. })) = all.clone().next() {
            figure {
                figcaption {
                    b { "Events per second, with " (events_in_flight(*queues)) }
                    span.quiet { (setting.hardware()) ", " (setting.size_and_remarks()) }
                }
                .bars {
                    @for (layout, in_flight) in all {
                        span { (layout) }
                        @match &in_flight.rate {
                            Ok(own) => {
                                (bar(&own.per_s, None, most, &colour(layout, layouts)))
                                span.number { (rate(own.per_s.median)) (format!(" ±{:.0}%", 100.0 * own.per_s.uncertainty())) }
                            }
                            Err(reason) => span.reason { "not measured: " (reason) },
                        }
                    }
                }
                @if let Some(first) = rates.clone().next() {
                    p.quiet { "Each event uploads " (bytes(first.upload_bytes as f64)) ", runs, and downloads its results." }
                }
            }
        }
    }
}
