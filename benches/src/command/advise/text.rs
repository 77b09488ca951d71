//! The advice for one device.

use soa_core::{AnyLayout, Schema};

use crate::advice::{Grouping, Standing, as_attributes, as_value, rank};
use crate::measure::Entrant;
use crate::results::Comparison;
use crate::show::{Columns, count, indented, ratio, time};

/// Each of `comparisons` has its weight, and a cell for each of `entrants`.
pub(super) fn advice(
    record: &Schema,
    comparisons: &[(f64, Comparison)],
    entrants: &[Entrant],
    groupings: &[Grouping],
) -> String {
    let setting = &comparisons[0].1.setting;
    let mix = Vec::from_iter(
        comparisons.iter().map(|(weight, one)| format!("{weight} × {}", one.setting.kernel)),
    );
    let mut text = format!(
        "advice for `{}` on {}, with {}\n",
        record.name(),
        setting.hardware(),
        mix.join(", ")
    );
    text += "  each layout is for this record alone, with any other tables as aos\n";
    let standings = rank(comparisons);
    let Some(best) = standings.first() else {
        return text + "  no layout was timed for all kernels, so there is none\n";
    };
    let name = |standing: &Standing| entrants[standing.cell].name.as_str();
    let aos = standings.iter().find(|standing| name(standing) == "aos");
    let grouping =
        |standing: &Standing| groupings.iter().find(|grouping| grouping.name == name(standing));

    let mut table = Columns::right(["layout", "mean launch", "vs aos", "convert", "pays after"]);
    for standing in &standings {
        let against = aos.filter(|aos| aos.cell != standing.cell);
        table.push([
            name(standing).into(),
            time(standing.ns.median),
            against.map_or("-".into(), |aos| ratio(&aos.ns.over(&standing.ns), "x")),
            standing.convert_ns.map_or("-".into(), time),
            against.and_then(|aos| standing.pays_after(aos)).map_or("-".into(), launches),
        ]);
    }
    text += &indented(table);

    // A change that may gain nothing is not worth advising.
    let tied = Vec::from_iter(standings.iter().filter(|standing| !best.ns.beats(&standing.ns)));
    let winner = tied.iter().copied().find(|standing| name(standing) == "aos").unwrap_or(best);
    text += &format!("\nadvised: {}", name(winner));
    if let Some(aos) = aos.filter(|aos| aos.cell != winner.cell) {
        text += &format!(", {:.2} times as fast as aos", aos.ns.median / winner.ns.median);
        if let Some(after) = winner.pays_after(aos) {
            text += &format!("; converting from aos pays for itself after {}", launches(after));
        }
    }
    let others = Vec::from_iter(
        tied.iter().filter(|other| other.cell != winner.cell).map(|other| name(other)),
    );
    if !others.is_empty() {
        text += &format!("\nit ties with {}", others.join(", "));
    }
    text += "\n\n";
    text += &indented(code(record, &entrants[winner.cell].layout, grouping(winner)));

    // Groups keep a row's fields together, which code that is not measured here may need.
    let runner_up = standings.iter().find(|standing| grouping(standing).is_some()).zip(aos);
    if let Some((second, aos)) =
        runner_up.filter(|(second, aos)| second.cell != winner.cell && second.ns.beats(&aos.ns))
    {
        text += &format!(
            "\nthe best groups: {}, {:.2} times as fast as aos\n\n",
            name(second),
            aos.ns.median / second.ns.median
        );
        text += &indented(code(record, &entrants[second.cell].layout, grouping(second)));
    }
    text
}

fn launches(n: usize) -> String {
    count(n, "launch")
}

fn code(record: &Schema, layout: &AnyLayout, grouping: Option<&Grouping>) -> String {
    let layout = match layout {
        AnyLayout::Aos => "Aos".to_owned(),
        AnyLayout::Soa => "Soa".to_owned(),
        AnyLayout::Aosoa(rows) => format!("Aosoa<{rows}>"),
        _ => "Grouped".to_owned(),
    };
    let alias = format!("type {0}Table = Table<{0}, {layout}>;\n", record.name());
    let Some(grouping) = grouping else { return alias };
    let value = as_value(record, grouping);
    match as_attributes(record, grouping) {
        Some(structs) => format!(
            "// In place of the groups that they have:\n{structs}\n{alias}\n// Or with no attributes, for `Table::with_layout`:\n{value}"
        ),
        None => format!(
            "{alias}\n// For `Table::with_layout`. Attributes cannot split one type in two ways.\n{value}"
        ),
    }
}
