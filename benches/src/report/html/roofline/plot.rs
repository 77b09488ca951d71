//! A roof and the points under it, on logarithmic axes.

use maud::{Markup, html};

use super::points::{Point, Roof};
use crate::lists::grouped_by;
use crate::report::html::{colour, percent};
use crate::show::figure;

/// In pixels: above the plot, and below it for the axis.
const TOP: f64 = 24.0;
const FOOT: f64 = 40.0;

/// As shares of the width.
const LEFT: f64 = 0.13;
const RIGHT: f64 = 0.97;

/// The room that a letter of a name takes, in pixels.
const LETTER: [f64; 2] = [6.6, 13.0];

/// The least width of a plot in pixels, for each class that the style sheet shows on some screen.
const SCREENS: [(&str, f64); 2] = [("narrow", 290.0), ("wide", 830.0)];

/// From a value to its share of an axis.
struct Axis {
    /// Logarithms.
    low: f64,
    high: f64,
}

impl Axis {
    /// It has a margin around `values`, and spans a factor of over 10, so that it has a tick.
    fn around(values: impl Iterator<Item = f64> + Clone) -> Self {
        let logs = values.map(f64::log10);
        let (low, high) = (logs.clone().fold(f64::MAX, f64::min), logs.fold(f64::MIN, f64::max));
        let high = high + 0.3;
        Self { low: (low - 0.3).min(high - 1.2), high }
    }

    fn share(&self, value: f64) -> f64 {
        (value.log10() - self.low) / (self.high - self.low)
    }

    /// Powers of ten, or 1, 2 and 5 times them on a short axis, each with its text.
    fn ticks(&self) -> Vec<(f64, String)> {
        let digits: &[f64] = if self.high - self.low < 2.2 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let every = ((self.high - self.low) / 6.0).ceil() as usize;
        let powers = (self.low.floor() as i32..=self.high as i32).step_by(every);
        let ticks = powers.flat_map(|power| {
            digits.iter().map(move |digit| {
                let (value, decimals) = (digit * 10f64.powi(power), (-power).max(0) as usize);
                match power {
                    3.. => (value, format!("{}k", value / 1000.0)),
                    _ => (value, format!("{value:.decimals$}")),
                }
            })
        });
        ticks.filter(|(value, _)| (0.0..=1.0).contains(&self.share(*value))).collect()
    }
}

struct Frame {
    across: Axis,
    up: Axis,
    bottom: f64,
}

impl Frame {
    /// As a share of the width.
    fn x(&self, intensity: f64) -> f64 {
        LEFT + (RIGHT - LEFT) * self.across.share(intensity)
    }

    /// In pixels.
    fn y(&self, gflop_per_s: f64) -> f64 {
        (10.0 * (self.bottom - (self.bottom - TOP) * self.up.share(gflop_per_s))).round() / 10.0
    }

    fn line(&self, class: &str, [from, to]: [(f64, f64); 2]) -> Markup {
        html! {
            line class=(class) x1=(percent(self.x(from.0))) y1=(self.y(from.1))
                x2=(percent(self.x(to.0))) y2=(self.y(to.1)) {}
        }
    }
}

/// A line joins the layouts of a comparison. A plot of several kernels is taller, and names them.
pub(super) fn plot(roof: Roof, points: &[Point<'_>], layouts: &[&str]) -> Markup {
    let mut groups = grouped_by(points, |point| point.setting);
    for (_, group) in &mut groups {
        group.sort_by(|a, b| a.intensity.total_cmp(&b.intensity));
    }
    let has_names = points.iter().any(|point| point.setting.kernel != points[0].setting.kernel);
    let height = if has_names { 440.0 } else { 230.0 };

    let across = Axis::around(points.iter().map(|point| point.intensity).chain([roof.ridge()]));
    let [least, most] = [across.low, across.high].map(|log| 10f64.powf(log));
    let rates = points.iter().flat_map(|point| [point.gflop_per_s, roof.at(point.intensity)]);
    let up = Axis::around(rates.chain([roof.gflop_per_s]));
    let start = least.max(10f64.powf(up.low) / roof.gb_per_s);
    let frame = Frame { across, up, bottom: height - FOOT };
    let on_roof = |intensity| (intensity, roof.at(intensity));
    let place = |point: &Point<'_>| (point.intensity, point.gflop_per_s);
    html! {
        svg.roofline width="100%" height=(height) role="img" aria-label="Operations per second against operations per byte" {
            text x="0" y="12" { "GFLOP/s" }
            @for (rate, text) in frame.up.ticks() {
                (frame.line("grid", [(least, rate), (most, rate)]))
                text x=(percent(LEFT - 0.015)) y=(frame.y(rate)) dy="4" text-anchor="end" { (text) }
            }
            @for (intensity, text) in frame.across.ticks() {
                @let x = percent(frame.x(intensity));
                line.grid x1=(x) x2=(x) y1=(TOP) y2=(frame.bottom) {}
                text x=(x) y=(frame.bottom + 16.0) text-anchor="middle" { (text) }
            }
            text x=(percent((LEFT + RIGHT) / 2.0)) y=(height - 5.0) text-anchor="middle" { "operations per byte moved" }
            (frame.line("roof", [start, roof.ridge()].map(on_roof)))
            (frame.line("roof", [roof.ridge(), most].map(on_roof)))
            @for (_, group) in &groups {
                @for [from, to] in group.array_windows() { (frame.line("joint", [place(from), place(to)])) }
            }
            @for point in points {
                @let fill = if point.may_be_cached() { " cached" } else { "" };
                circle class={ (colour(point.layout, layouts)) (fill) } r="4"
                    cx=(percent(frame.x(point.intensity))) cy=(frame.y(point.gflop_per_s)) {
                    title { (describe(point)) }
                }
            }
            @if has_names {
                @for (class, width) in SCREENS { g class=(class) { (names(&frame, points, width)) } }
            }
        }
    }
}

fn describe(point: &Point<'_>) -> String {
    format!(
        "{}, {}, {}: {}{} operations per byte and {} GFLOP/s",
        point.setting.kernel,
        point.layout,
        point.setting.size(),
        if point.is_upper_bound { "at most " } else { "" },
        figure(point.intensity),
        figure(point.gflop_per_s),
    )
}

/// Each kernel's name beside one of its points, the fastest if there is room. A name that would cover
/// a point or another name in a plot of `width` pixels is left out.
fn names(frame: &Frame, points: &[Point<'_>], width: f64) -> Markup {
    const GAP: f64 = 7.0;
    let centre = |point: &Point<'_>| (width * frame.x(point.intensity), frame.y(point.gflop_per_s));
    // Left, right, top and bottom.
    let mut taken = Vec::from_iter(
        points.iter().map(centre).map(|(x, y)| [x - 4.0, x + 4.0, y - 4.0, y + 4.0]),
    );
    let kernels = grouped_by(points, |point| &point.setting.kernel);
    let placed = kernels.into_iter().filter_map(|(name, mut own)| {
        own.sort_by(|a, b| b.gflop_per_s.total_cmp(&a.gflop_per_s));
        let length = LETTER[0] * name.chars().count() as f64;
        let sides = own.into_iter().flat_map(|point| [(point, GAP), (point, -GAP)]);
        let mut boxes = sides.map(|(point, dx)| {
            let (x, y) = centre(point);
            let left = if dx > 0.0 { x + dx } else { x + dx - length };
            (point, dx, [left, left + length, y - LETTER[1] / 2.0, y + LETTER[1] / 2.0])
        });
        let (point, dx, room) = boxes.find(|(.., a)| {
            let is_clear =
                |b: &[f64; 4]| a[1] <= b[0] || b[1] <= a[0] || a[3] <= b[2] || b[3] <= a[2];
            a[0] >= LEFT * width && a[1] <= width && taken.iter().all(is_clear)
        })?;
        taken.push(room);
        Some((name, point, dx))
    });
    html! {
        @for (name, point, dx) in placed {
            text x=(percent(frame.x(point.intensity))) y=(frame.y(point.gflop_per_s)) dx=(dx) dy="4"
                text-anchor=(if dx > 0.0 { "start" } else { "end" }) { (name) }
        }
    }
}
