//! `soa-bench compare --builds`

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use soa_core::raw::host::visible_path;

use crate::failure::Failure;
use crate::report::Verdict;
use crate::show::{Columns, count, time};
use crate::turns::{Duel, Matchup, Work, duel};

/// `threshold` is in percent.
pub(super) fn execute(
    programs: [&Path; 2],
    arguments: &[OsString],
    threshold: f64,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let Duel { mut matchups, unmatched } = duel(programs, arguments, threshold / 100.0)?;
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
        let Work { kernel, device, .. } = work;
        text.extend(
            refusal
                .iter()
                .map(|why| format!("{kernel} as {layout} on {device} is now {}\n", why.text)),
        );
    }
    for (program, works) in programs.into_iter().zip(unmatched) {
        for Work { kernel, device, rows } in works {
            let (program, rows) = (visible_path(program), count(rows, "row"));
            text += &format!("only in {program}: {kernel} on {device} with {rows}\n");
        }
    }
    let [broken, slower, faster, unclear] =
        [Verdict::Broken, Verdict::Slower, Verdict::Faster, Verdict::Unclear].map(|verdict| {
            matchups.iter().filter(|matchup| matchup.verdict == Some(verdict)).count()
        });
    text += &format!(
        "{} compared in turns: {slower} slower and {faster} faster by over {threshold}%, {broken} broken, {unclear} unclear\n",
        count(matchups.len(), "cell")
    );
    let printed = out.write_all(text.as_bytes());
    match broken + slower {
        0 => Ok(printed?),
        regressions => Err(Failure::Kernel(count(regressions, "regression"))),
    }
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
