//! `soa-bench compare --builds`

use soa_core::raw::host::visible_path;

use super::{Findings, Flags};
use crate::failure::Failure;
use crate::report::Verdict;
use crate::show::{Columns, count, time};
use crate::turns::{Duel, Matchup, Work, duel};

pub(super) fn compare(flags: &Flags) -> Result<Findings, Failure> {
    let programs = [&*flags.old, &*flags.new];
    let Duel { mut matchups, unmatched } =
        duel(programs, &flags.selection, flags.threshold / 100.0)?;
    if matchups.is_empty() {
        let [old, new] = programs.map(visible_path);
        return Err(Failure::Usage(format!(
            "{old} and {new} have no work in common that can be timed"
        )));
    }
    matchups.sort_by_key(|matchup| matchup.verdict);
    let changed = Vec::from_iter(matchups.iter().filter(|t| t.verdict != Some(Verdict::Same)));
    let mut table = Columns::left([
        "verdict",
        "kernel",
        "layout",
        "device",
        "work",
        "old",
        "new / old",
        "passes",
    ]);
    changed.iter().for_each(|matchup| table.push(line(matchup)));
    let mut text = if changed.is_empty() { String::new() } else { format!("{table}\n") };
    for Matchup { work, layout, refusal, .. } in &changed {
        if let Some(why) = refusal {
            text +=
                &format!("{} as {layout} on {} is now {}\n", work.kernel, work.device, why.text);
        }
    }
    for (program, works) in programs.into_iter().zip(unmatched) {
        for Work { kernel, device, rows } in works {
            let (program, rows) = (visible_path(program), count(rows, "row"));
            text += &format!("only in {program}: {kernel} on {device} with {rows}\n");
        }
    }
    let verdicts = matchups.iter().filter_map(|matchup| matchup.verdict).collect();
    Ok(Findings { text, verdicts, is_incomplete: false })
}

fn line(Matchup { work, layout, evidence, verdict, .. }: &Matchup) -> [String; 8] {
    let (old, ratio) = match evidence.medians() {
        Some([old_ns, ratio]) => (time(old_ns), format!("{ratio:.2}x")),
        None => ("-".into(), "-".into()),
    };
    [
        format!("{:?}", verdict.unwrap_or(Verdict::Unclear)).to_lowercase(),
        work.kernel.clone(),
        layout.clone(),
        work.device.clone(),
        count(work.rows, "row"),
        old,
        ratio,
        evidence.passes().to_string(),
    ]
}
