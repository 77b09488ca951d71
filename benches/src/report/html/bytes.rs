//! A table's memory in each layout, with the bytes that the kernel touches marked.

use maud::{Markup, html};

use crate::results::{TableMap, Use};

/// The memory is wrapped, like text, into this many lines.
const LINES: u64 = 8;

fn look(kind: Use) -> (&'static str, &'static str) {
    match kind {
        Use::Read => ("read", "read"),
        Use::Written => ("written", "written"),
        Use::Both => ("both", "read and written"),
        Use::Untouched => ("untouched", "untouched"),
    }
}

pub(super) fn card(table: &TableMap) -> Markup {
    let maps =
        Vec::from_iter(table.layouts.iter().map(|(layout, runs)| (layout, TableMap::runs(runs))));
    let is_used = |kind: &Use| maps.iter().flat_map(|(_, runs)| runs).any(|(used, _)| used == kind);
    html! {
        figure {
            figcaption {
                b { (table.name) ": " (table.record) }
                span.quiet { "the memory of " (TableMap::ROWS) " rows of " (table.row_bytes) " bytes, line by line" }
            }
            .maps { @for (layout, runs) in &maps { span { (layout) } (map(layout, runs)) } }
            p.legend { @for (class, name) in Use::ALL.into_iter().filter(is_used).map(look) { span { i class=(class) {} (name) } } }
            @for (verb, fields) in [("Reads ", &table.reads), ("Writes ", &table.writes)] {
                @if fields.iter().any(|field| !field.is_empty()) { p.quiet { (verb) (fields.join(", ")) "." } }
            }
        }
    }
}

fn map(layout: &str, runs: &[(Use, u32)]) -> Markup {
    let width = runs.iter().map(|&(_, bytes)| u64::from(bytes)).sum::<u64>().div_ceil(LINES).max(1);
    let (mut paths, mut at) = (Use::ALL.map(|_| String::new()), 0);
    for &(kind, bytes) in runs {
        let end = at + u64::from(bytes);
        while at < end {
            let len = (end - at).min(width - at % width);
            paths[kind as usize] += &format!("M{} {}.5h{len}", at % width, at / width);
            at += len;
        }
    }
    html! {
        svg viewBox={ "0 0 " (width) " " (LINES) } preserveAspectRatio="none" role="img" aria-label={ "The bytes of " (layout) } {
            @for (kind, path) in Use::ALL.into_iter().zip(paths).filter(|(_, path)| !path.is_empty()) {
                path class=(look(kind).0) d=(path) {}
            }
        }
    }
}
