//! `report.html`: one file with no script and no link out of it. maud escapes every name.

mod bars;
mod bytes;
mod front;
mod pipeline;
mod roofline;
mod sweep;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::roofline::Roofline;
use super::overview::{Overview, on};
use crate::lists::{distinct, grouped_by};
use crate::results::{Comparison, Machine, Results, Setting};
use crate::show::figure;

pub(super) fn page(results: &Results) -> String {
    let overview = Overview::of(results);
    let layouts = distinct(
        overview.comparisons().flat_map(|one| &one.cells).map(|cell| cell.layout.as_str()),
    );
    let rooflines = Roofline::all(&overview, &results.kernels);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Best layouts" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                (front::front(&overview))
                (roofline::section(&rooflines, &layouts))
                @for (index, (name, comparisons)) in overview.kernels.iter().enumerate() {
                    section id={ "kernel-" (index) } {
                        h2 { (name) }
                        (kernel(results, &overview, name, comparisons, &rooflines, &layouts))
                    }
                }
                (method(results))
            }
        }
    };
    page.into_string()
}

/// A layout has the colour of its place among `layouts`.
fn kernel(
    results: &Results,
    overview: &Overview,
    name: &str,
    comparisons: &[Comparison],
    rooflines: &[Roofline<'_>],
    layouts: &[&str],
) -> Markup {
    let map = results.kernels.iter().rev().filter(|map| map.name == name);
    let map =
        map.max_by_key(|map| map.tables.iter().map(|table| table.layouts.len()).sum::<usize>());
    let series = overview.devices.iter().flat_map(|device| {
        grouped_by(on(device, comparisons), |one| {
            (one.setting.remarks(), one.setting.work()[1..].to_vec())
        })
    });
    html! {
        @if let Some(map) = map { p.quiet { (map.about) } }
        .cards {
            @for comparison in comparisons { (bars::card(comparison, layouts)) (pipeline::cards(comparison, layouts)) }
            @for (_, sizes) in series { (sweep::card(&sizes, layouts)) }
            @for roofline in rooflines { (roofline.of_kernel(name, layouts)) }
        }
        @if let Some(map) = map { .cards { @for table in &map.tables { (bytes::card(table)) } } }
    }
}

fn colour(layout: &str, layouts: &[&str]) -> String {
    format!("c{}", layouts.iter().position(|known| *known == layout).unwrap_or(0) % 8)
}

/// A place in a plot that is as wide as its card, whose text keeps its size.
fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// The first of `lines` has the headings.
fn table(lines: &[Vec<String>]) -> Markup {
    html! {
        @if let [headings, lines @ ..] = lines {
            .scrolls { table {
                tr { @for heading in headings { th { (heading) } } }
                @for line in lines { tr { @for cell in line { td { (cell) } } } }
            } }
        }
    }
}

fn method(results: &Results) -> Markup {
    let settings = results.comparisons.iter().map(|comparison| &comparison.setting);
    let seeds = distinct(settings.clone().filter_map(|setting| Some(setting.seed?.to_string())));
    let devices = grouped_by(settings, |s| {
        (s.machine.clone(), s.device_name.clone(), s.device_detail.clone())
    });
    html! {
        section {
            h2 { "Machines and method" }
            @for (_, settings) in &devices { (machine(settings[0])) }
            p {
                "Each result was checked before it was timed. The layouts took turns, on input that was "
                "restored before each launch. A time is the median of one launch, and an interval holds "
                "the median with 95% confidence. Verdicts come from each layout's ratio to the best within rounds: "
                "it ties if that is shown to be within 5%, and is otherwise behind if that is shown to exceed 2.5%. "
                "The same work from several machines of one kind is shown as its geometric mean."
                @if !seeds.is_empty() { " Built-in data has the seed " (seeds.join(", ")) "." }
            }
            p {
                "GB/s counts the fields that the kernel reads and writes. “Of max” compares that with the "
                "bandwidth measured on a table far larger than the caches, so a small table can pass 100%."
            }
            @if results.comparisons.iter().flat_map(Comparison::timed).any(|(_, times)| !times.steps.is_empty()) {
                p {
                    "A pipeline's steps were timed in further rounds, with a wait around each launch, so they need "
                    "not add up to the time of a whole run. Events per second are by the host's clock, and include "
                    "the transfers. Neither decides a verdict."
                }
            }
        }
    }
}

fn machine(setting: &Setting) -> Markup {
    let Machine { host, cpu, system, compiler, version, .. } = &setting.machine;
    let bandwidth = setting.device_gb_per_s.map(|rate| format!("{} GB/s", figure(rate)));
    let day = setting.measured_at.split('T').next().unwrap_or_default();
    let version = (!version.is_empty()).then(|| format!("soa-bench {version}"));
    let facts = [
        &setting.device_detail,
        &bandwidth.unwrap_or_default(),
        host,
        cpu,
        system,
        compiler,
        &version.unwrap_or_default(),
        day,
    ];
    html! {
        p { b { (setting.hardware()) } br; span.quiet { (distinct(facts.into_iter().filter(|fact| !fact.is_empty())).join(" · ")) } }
    }
}
