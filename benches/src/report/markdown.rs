//! `summary.md`: the answer and the scores, for a CI page.

use super::overview::{Overview, VERDICTS, answer, on};
use super::scores::{self, Lines, scores};
use crate::lists::joined;
use crate::results::{Comparison, Results};
use crate::show::{markdown_text as text, ratio, time};

pub(crate) fn summary(results: &Results) -> String {
    let overview = Overview::of(results);
    let mut page = format!("# Best layouts\n\n{VERDICTS}\n");
    for warning in &overview.warnings {
        page += &format!("\n> **Warning:** {}.\n", text(warning));
    }
    for device in &overview.devices {
        let comparisons = on(device, overview.comparisons());
        page += &format!("\n## {}\n\n", text(device));
        if comparisons.iter().any(|comparison| !comparison.setting.device_kind.is_hardware()) {
            page += "This runs on the CPU, and says nothing about GPUs.\n\n";
        }
        let headings =
            ["kernel", "work", "best", "against aos (95%)", "median"].map(String::from).into();
        page += &table(
            &[headings].into_iter().chain(comparisons.iter().map(|one| line(one))).collect(),
        );
        for Comparison { setting, cells } in comparisons {
            for cell in cells.iter().filter(|cell| cell.outcome.is_bad()) {
                page += &format!(
                    "\n- {}\n",
                    text(&format!("{} as {} is {}", setting.kernel, cell.layout, cell.outcome))
                );
            }
        }
    }
    let scores = scores(&overview);
    for (title, lines) in
        [("Scores", &scores.hardware), ("Scores of software adapters", &scores.software)]
    {
        if !lines.is_empty() {
            page += &format!("\n## {title}\n\n{}", table(lines));
        }
    }
    if !(scores.hardware.is_empty() && scores.software.is_empty()) {
        page += &format!("\n{}\n", scores::EXPLANATION);
    }
    page
}

fn line(comparison: &Comparison) -> Vec<String> {
    let median = comparison.fastest().first().map(|(_, times)| time(times.ns.median));
    vec![
        comparison.setting.kernel.clone(),
        comparison.setting.size_and_remarks(),
        answer(comparison),
        comparison.lead().map(|lead| ratio(&lead, "×")).unwrap_or_default(),
        median.unwrap_or_default(),
    ]
}

fn table(lines: &Lines) -> String {
    let row = |line: &Vec<String>| joined(line.iter().map(|cell| text(cell)), " | ");
    let mut rows = Vec::from_iter(lines.iter().map(|line| format!("| {} |\n", row(line))));
    rows.insert(1, "|---".repeat(lines[0].len()) + "|\n");
    rows.concat()
}
