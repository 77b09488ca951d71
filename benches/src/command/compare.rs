//! `soa-bench compare`

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use soa_core::raw::host::visible_path;

use crate::campaign::load;
use crate::failure::Failure;
use crate::report::{Change, Changes, Verdict};
use crate::results::{Cell, Outcome};
use crate::show::{Columns, count, ratio, time};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// A folder from `run --out` or `report`, or its results.json; with --builds, a program
    old: PathBuf,

    /// The same, of the later run
    new: PathBuf,

    /// The least change in time that counts
    #[arg(long, value_name = "PERCENT", default_value = "10", value_parser = parse_percent)]
    threshold: f64,

    /// Run two builds of soa-bench in turns, which finds changes on a noisy machine too
    #[arg(long)]
    builds: bool,

    /// With --builds, those flags of `run` that say what to measure, such as --kernel and --rows
    #[arg(last = true, requires = "builds", value_name = "FLAGS")]
    selection: Vec<OsString>,
}

pub(super) fn execute(flags: &Flags, out: &mut dyn Write) -> Result<(), Failure> {
    if flags.builds {
        let programs = [&*flags.old, &*flags.new];
        return super::compare_builds::execute(programs, &flags.selection, flags.threshold, out);
    }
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
    for (path, (results, cells)) in
        [&flags.old, &flags.new].iter().zip([&old, &new].iter().zip(&changes.unmatched))
    {
        text.extend(results.gaps().iter().map(|gap| format!("in {}, {gap}\n", visible_path(path))));
        let mut names = Vec::from_iter(cells.iter().map(|(setting, _)| {
            format!("{} on {} with {}", setting.kernel, setting.device, setting.size_and_remarks())
        }));
        names.dedup();
        if !cells.is_empty() {
            text += &format!(
                "only in {}: {} of {}\n",
                visible_path(path),
                count(cells.len(), "cell"),
                names.join("; ")
            );
        }
    }
    if !changed.is_empty() {
        text += "old, new, median: as measured, with the machine's drift. judged: the least time; on a CPU, \
                 of one thread and against a fixed reference\n";
    }
    let [broken, slower, faster, unclear, unmeasured, ignored] = [
        Verdict::Broken,
        Verdict::Slower,
        Verdict::Faster,
        Verdict::Unclear,
        Verdict::Unmeasured,
        Verdict::Ignored,
    ]
    .map(|verdict| changes.count(verdict));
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
    text += &format!(
        "{} compared: {slower} slower and {faster} faster by over {}%, {broken} broken, {unclear} unclear\n",
        count(changes.cells.len() - unmeasured, "cell"),
        flags.threshold
    );
    let is_left = |change: &Change<'_>| matches!(change.new.outcome, Outcome::NotMeasured(_));
    let may_hide = changes.cells.iter().any(is_left)
        || !new.gaps().is_empty() && !changes.unmatched[0].is_empty();
    let printed = out.write_all(text.as_bytes());
    match broken + slower {
        0 if may_hide => Err(Failure::Usage(format!(
            "{} is incomplete, so it may hide a regression; finish it with --resume",
            visible_path(&flags.new)
        ))),
        0 => Ok(printed?),
        regressions => Err(Failure::Kernel(count(regressions, "regression"))),
    }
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

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse::<f64>().ok();
    percent
        .filter(|percent| percent.is_finite() && *percent >= 0.0)
        .ok_or("write a percentage, such as 10")
}
