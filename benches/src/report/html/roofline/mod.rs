//! Rooflines: each result against the most that its device's memory and arithmetic allow.

mod plot;
mod points;

use maud::{Markup, html};

use self::points::{Point, Roof};
use super::{colour, table};
use crate::lists::{distinct, grouped_by, joined};
use crate::report::overview::Overview;
use crate::results::{Comparison, KernelMap, granularity_of};
use crate::show::{figure, percent};

/// The comparisons that share a roof, and differ only in kernel, size and input.
pub(super) struct Roofline<'a> {
    roof: Roof,
    comparisons: Vec<&'a Comparison>,
    maps: &'a [KernelMap],
}

impl<'a> Roofline<'a> {
    /// Results that lack the device's rates have none.
    pub(super) fn all(overview: &'a Overview, maps: &'a [KernelMap]) -> Vec<Self> {
        let mut devices = grouped_by(overview.comparisons(), |Comparison { setting, .. }| {
            let method = (&setting.math, setting.cache, setting.tuned);
            (setting.hardware(), method, setting.machine.is_debug_build)
        });
        devices.sort_by_key(|((device, ..), _)| overview.devices.iter().position(|d| d == device));
        let rooflines = devices.into_iter().filter_map(|(_, comparisons)| {
            Some(Self { roof: Roof::of(&comparisons)?, comparisons, maps })
        });
        rooflines.collect()
    }

    /// One kernel in all its sizes.
    pub(super) fn of_kernel(&self, name: &str, layouts: &[&str]) -> Markup {
        let own = self.comparisons.iter().filter(|one| one.setting.kernel == name);
        self.card(&Vec::from_iter(own.flat_map(|one| Point::all(one, self.maps))), layouts)
    }

    /// Each kernel in its largest size.
    fn largest(&self) -> Vec<Point<'a>> {
        let kernels = grouped_by(self.comparisons.iter().copied(), |one| &one.setting.kernel);
        let largest = kernels.into_iter().filter_map(|(_, sizes)| {
            let sizes = sizes.into_iter().map(|one| Point::all(one, self.maps));
            sizes.max_by_key(|points| points.first().map(|point| point.setting.rows))
        });
        largest.flatten().collect()
    }

    fn card(&self, points: &[Point<'_>], layouts: &[&str]) -> Markup {
        let Some(Point { setting, .. }) = points.first() else { return html! {} };
        let granularity = granularity_of(setting);
        let has_one_input = points.iter().all(|point| point.setting.remarks() == setting.remarks());
        html! {
            figure {
                figcaption {
                    b { (setting.hardware()) }
                    span.quiet {
                        "roofline of " (figure(self.roof.gb_per_s)) " GB/s and " (figure(self.roof.gflop_per_s)) " GFLOP/s in f32"
                        @if has_one_input { (setting.remarks()) } @else { ", " (setting.math) " arithmetic" }
                    }
                }
                (plot::plot(self.roof, points, layouts))
                p.legend {
                    @for name in distinct(points.iter().map(|point| point.layout)) { span { i class=(colour(name, layouts)) {} (name) } }
                    @if points.iter().any(Point::may_be_cached) { span { i.ring {} "may be in cache" } }
                }
                details {
                    summary { "Figures" }
                    (table(&self.figures(points)))
                    p.quiet { "Loads are counted in pieces of " (granularity.fetch) " bytes, and stores of " (granularity.sector) "." }
                }
            }
        }
    }

    fn figures(&self, points: &[Point<'_>]) -> Vec<Vec<String>> {
        let headings = ["kernel", "size", "layout", "B/row", "operations/B", "GFLOP/s", "of roof"];
        let lines = points.iter().map(|point| {
            let bound = if point.is_upper_bound { "≤ " } else { "" };
            vec![
                point.setting.kernel.clone(),
                point.setting.size(),
                point.layout.to_owned(),
                figure(point.bytes_per_row),
                format!("{bound}{}", figure(point.intensity)),
                format!("{bound}{}", figure(point.gflop_per_s)),
                percent(point.gflop_per_s / self.roof.at(point.intensity)),
            ]
        });
        [headings.map(String::from).to_vec()].into_iter().chain(lines).collect()
    }
}

/// A plot of all kernels for each device, and how to read it.
pub(super) fn section(rooflines: &[Roofline<'_>], layouts: &[&str]) -> Markup {
    let Some(Roofline { maps, .. }) = rooflines.first() else { return html! {} };
    let plots = Vec::from_iter(rooflines.iter().map(|one| (one, one.largest())));
    let kernels = |is: fn(&Point<'_>) -> bool| {
        let points = plots.iter().flat_map(|(_, points)| points).filter(|point| is(point));
        distinct(points.map(|point| point.setting.kernel.as_str())).join(", ")
    };
    let (bounded, in_f64) = (kernels(|point| point.is_upper_bound), kernels(|point| point.has_f64));
    let left_out = maps.iter().filter_map(|map| Some((map.why_no_work.as_ref()?, &*map.name)));
    html! {
        section #roofline {
            h2 { "Roofline" }
            @if plots.iter().any(|(_, points)| !points.is_empty()) {
                p {
                    "The roof is the most that the device was measured to do: its memory limits the slope, and its "
                    "arithmetic the flat part. Each point is a kernel in one layout, at its largest size. All layouts "
                    "do the same operations, so one that moves fewer bytes lies further right, where the slope is higher. "
                    "If a kernel’s points climb along the slope, that is why the layout won. If they lie one above the "
                    "other, or far below the roof, something else decided, such as SIMD, latency or divisions."
                }
                p.quiet {
                    "Times are measured; operations are counted in the kernel’s code, and bytes come from a model. "
                    "A ring is a result whose data fitted in cache, or may have, so it can lie above the slope. "
                    "Each kernel has a roofline of its own below."
                }
            }
            @for (roofline, points) in &plots { (roofline.card(points, layouts)) }
            @if !bounded.is_empty() {
                p.quiet {
                    "Counted by their longest branches: " (bounded) ". Their true points may be further down and "
                    "to the left."
                }
            }
            @if !in_f64.is_empty() {
                p.quiet { "Computed in f64, whose flat roof is lower and is not measured: " (in_f64) "." }
            }
            @for (reason, kernels) in grouped_by(distinct(left_out), |(reason, _)| *reason) {
                p.quiet { "Left out, since " (reason) ": " (joined(kernels.iter().map(|(_, name)| name), ", ")) "." }
            }
        }
    }
}
