//! `compare` for the stored results of two runs.

use soa_core::raw::host::visible_path;

use super::{Findings, Flags};
use crate::campaign::load;
use crate::failure::Failure;
use crate::report::{Change, Changes, Verdict};
use crate::results::Cell;
use crate::show::{Columns, count, ratio, time};

pub(super) fn compare(flags: &Flags) -> Result<Findings, Failure> {
    let (old, new) = (load(&flags.old)?, load(&flags.new)?);
    let changes = Changes::between(&old, &new, flags.threshold / 100.0).map_err(|reason| {
        let (old, new) = (visible_path(&flags.old), visible_path(&flags.new));
        Failure::Usage(format!("{old} and {new} did different work: {reason}. Run both with the same flags, on the same device"))
    })?;

    let mut text = String::new();
    let mut table = Columns::left([
        "verdict",
        "kernel",
        "layout",
        "device",
        "work",
        "old",
        "new",
        "median (95%)",
        "judged",
    ]);
    let changed =
        Vec::from_iter(changes.cells.iter().filter(|change| change.verdict < Verdict::Unmeasured));
    changed.iter().for_each(|change| table.push(line(change)));
    if !changed.is_empty() {
        text += &format!("{table}\n");
    }
    for Change { setting, new, .. } in
        changed.iter().filter(|change| change.verdict == Verdict::Broken)
    {
        text += &format!(
            "{} as {} on {} is now {}\n",
            setting.kernel, new.layout, setting.device, new.outcome
        );
    }
    let runs = [(&flags.old, &old), (&flags.new, &new)];
    for ((path, results), cells) in runs.into_iter().zip(&changes.unmatched) {
        let path = visible_path(path);
        text.extend(results.gaps().iter().map(|gap| format!("in {path}, {gap}\n")));
        let mut names = Vec::from_iter(cells.iter().map(|(setting, _)| {
            format!("{} on {} with {}", setting.kernel, setting.device, setting.size_and_remarks())
        }));
        names.dedup();
        if !cells.is_empty() {
            let cells = count(cells.len(), "cell");
            text += &format!("only in {path}: {cells} of {}\n", names.join("; "));
        }
    }
    if !changed.is_empty() {
        text += "old, new, median: as measured, with the machine's drift. judged: the least time; on a CPU, \
                 of one thread and against a fixed reference\n";
    }
    let verdicts = changes.cells.iter().map(|change| change.verdict);
    let [unclear, unmeasured, ignored] = [Verdict::Unclear, Verdict::Unmeasured, Verdict::Ignored]
        .map(|verdict| verdicts.clone().filter(|&one| one == verdict).count());
    if unclear > 0 {
        text += "unclear: the machine or chance may explain it; `compare --builds` runs the two programs in turns, and can tell\n";
    }
    if unmeasured > 0 {
        text += &format!("not measured in one of the runs: {}\n", count(unmeasured, "cell"));
    }
    if ignored > 0 {
        let times = count(ignored, "time");
        text +=
            &format!("not judged: {times} of software adapters, which say nothing about GPUs\n");
    }
    let is_incomplete = changes.cells.iter().any(|change| change.new.outcome.is_left())
        || !new.gaps().is_empty() && !changes.unmatched[0].is_empty();
    let verdicts = verdicts.filter(|&verdict| verdict != Verdict::Unmeasured).collect();
    Ok(Findings { text, verdicts, is_incomplete })
}

fn line(change: &Change<'_>) -> [String; 9] {
    let state = |cell: &Cell| {
        cell.outcome.times().map_or(cell.outcome.status().0.into(), |times| time(times.ns.median))
    };
    [
        format!("{:?}", change.verdict).to_lowercase(),
        change.setting.kernel.clone(),
        change.new.layout.clone(),
        change.setting.device.clone(),
        change.setting.size_and_remarks(),
        state(change.old),
        state(change.new),
        change.ratio.map_or("-".into(), |estimate| ratio(&estimate, "x")),
        change.judged.map_or("-".into(), |ratio| format!("{ratio:.2}x")),
    ]
}
