//! The advice for one device.

use soa_core::workload::Workload;
use soa_core::{AnyLayout, Schema};

use crate::advice::{Candidate, Grouping, as_attributes, as_value, rank};
use crate::choice::TableLayout;
use crate::lists::joined;
use crate::measure::Entrant;
use crate::results::{Comparison, Standing};
use crate::show::{Columns, count, indented, ratio, time};

/// Each of `comparisons` has its weight, and a cell for each of `entrants`.
pub(super) fn advice(
    (record, workloads): (&Schema, &[&Workload]),
    comparisons: &[(f64, Comparison)],
    entrants: &[Entrant],
    groupings: &[Grouping],
) -> String {
    let mix = comparisons.iter().map(|(weight, one)| format!("{weight} × {}", one.setting.kernel));
    let (mix, device) = (joined(mix, ", "), comparisons[0].1.setting.hardware());
    let mut text = format!("advice for `{}` on {device}, with {mix}\n", record.name());
    text += "  each layout is for this record alone, with any other tables as aos\n";
    let candidates = rank(comparisons);
    let Some(best) = candidates.first() else {
        return text + "  no layout was timed for all kernels, so there is none\n";
    };
    let name = |candidate: &Candidate| entrants[candidate.cell].name.as_str();
    let aos = candidates.iter().find(|candidate| name(candidate) == "aos");
    let grouping =
        |candidate: &Candidate| groupings.iter().find(|grouping| grouping.name == name(candidate));
    let to_run = |candidate: &Candidate| {
        let entrant = &entrants[candidate.cell];
        let shared = entrant.choice_for(workloads);
        // Two kernels may have one name for tables of different records.
        let suits = |&workload: &&Workload| {
            let own = entrant.choice_for(&[workload]);
            own.exceptions_in(workload).eq(shared.exceptions_in(workload))
        };
        if workloads.iter().all(suits) {
            return format!("\nto run it: --layout {shared}\n");
        }
        let line = |&workload: &&Workload| {
            let own = entrant.choice_for(&[workload]);
            format!("to run it: --kernel {} --layout {own}\n", workload.name())
        };
        format!("\n{}", String::from_iter(workloads.iter().map(line)))
    };

    let mut table = Columns::right(["layout", "mean launch", "vs aos", "convert", "pays after"]);
    for candidate in &candidates {
        let against = aos.filter(|aos| aos.cell != candidate.cell);
        table.push([
            name(candidate).into(),
            time(candidate.ns()),
            against.map_or("-".into(), |aos| ratio(&aos.over(candidate), "x")),
            candidate.convert_ns.map_or("-".into(), time),
            against.and_then(|aos| candidate.pays_after(aos)).map_or("-".into(), launches),
        ]);
    }
    text += &indented(table);

    // A change that may gain nothing is not worth advising.
    let winner = aos.filter(|aos| aos.against(best) != Standing::Behind).unwrap_or(best);
    text += &format!("\nadvised: {}", name(winner));
    if let Some(aos) = aos.filter(|aos| aos.cell != winner.cell) {
        text += &format!(", {:.2} times as fast as aos", aos.over(winner).median);
        if let Some(after) = winner.pays_after(aos) {
            text += &format!("; converting from aos pays for itself after {}", launches(after));
        }
    }
    if winner.cell != best.cell {
        text += ", since it is not shown to be behind";
    }
    let those = |standing| {
        let rest = candidates[1..].iter().filter(|other| other.against(best) == standing);
        Some(joined(rest.map(name), ", ")).filter(|names| !names.is_empty())
    };
    if let Some(tied) = those(Standing::Tied) {
        text += &format!("\ntie: {}, {tied}", name(best));
    }
    if let Some(open) = those(Standing::Open) {
        text +=
            &format!("\ninconclusive: {} against {open}; a longer --time may decide", name(best));
    }
    text += "\n\n";
    text += &indented(code(record, &entrants[winner.cell], grouping(winner)));
    text += &to_run(winner);

    // Groups keep a row's fields together, which code that is not measured here may need.
    let runner_up = candidates.iter().find(|candidate| grouping(candidate).is_some()).zip(aos);
    if let Some((second, aos)) = runner_up.filter(|(second, aos)| {
        second.cell != winner.cell && aos.against(second) == Standing::Behind
    }) {
        text += &format!(
            "\nthe best groups: {}, {:.2} times as fast as aos\n\n",
            name(second),
            aos.over(second).median
        );
        text += &indented(code(record, &entrants[second.cell], grouping(second)));
        text += &to_run(second);
    }
    text
}

fn launches(n: usize) -> String {
    count(n, "launch")
}

fn code(record: &Schema, entrant: &Entrant, grouping: Option<&Grouping>) -> String {
    let layout = match entrant.record.as_ref().map(|(_, layout)| layout) {
        Some(TableLayout::Named(AnyLayout::Aos)) => "Aos".to_owned(),
        Some(TableLayout::Named(AnyLayout::Soa)) => "Soa".to_owned(),
        Some(TableLayout::Named(AnyLayout::Aosoa(rows))) => format!("Aosoa<{rows}>"),
        Some(TableLayout::Named(AnyLayout::Grouped(_)) | TableLayout::Groups(_)) => {
            "Grouped".to_owned()
        }
        _ => "AnyLayout".to_owned(),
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

#[cfg(test)]
mod tests {
    use soa_core::{AnyLayout, Record, Schema};

    use crate::measure::Entrant;
    use crate::results::{Cell, Comparison, Estimate, Outcome, Setting, Times};

    #[derive(Clone, Copy, Record)]
    struct Point {
        x: f32,
    }

    /// The verdict, if AoS takes from `low` to `high` times as long as SoA within rounds.
    fn advised(low: f64, high: f64) -> String {
        let entrants = Entrant::all(&[AnyLayout::Aos.into(), AnyLayout::Soa.into()]);
        let ratios = [Estimate { median: low.midpoint(high), ci95: [low, high] }, Estimate::ONE];
        let cells = entrants.iter().zip(ratios).map(|(entrant, ratio)| {
            let ns = Estimate { median: 100.0, ci95: [20.0, 500.0] };
            let times = Times { ns, over_best: Some(ratio), ..Times::default() };
            let outcome = Outcome::Timed(times.into());
            Cell { layout: entrant.name.clone(), outcome, shapes: String::new() }
        });
        let comparison = Comparison { setting: Setting::default(), cells: cells.collect() };
        let text =
            super::advice((Schema::of::<Point>(), &[]), &[(1.0, comparison)], &entrants, &[]);
        text.split("\n\n").nth(1).unwrap().to_owned()
    }

    #[test]
    fn a_change_of_layout_is_advised_only_if_it_is_shown_to_gain() {
        let stay = "advised: aos, since it is not shown to be behind";
        assert_eq!(advised(1.9, 2.1), "advised: soa, 2.00 times as fast as aos");
        assert_eq!(advised(1.0, 1.04), format!("{stay}\ntie: soa, aos"));
        assert!(advised(0.9, 3.0).starts_with(&format!("{stay}\ninconclusive: soa against aos")));
    }
}
