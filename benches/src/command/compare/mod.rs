//! `soa-bench compare`

mod builds;
mod runs;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use soa_core::raw::host::visible_path;

use crate::failure::Failure;
use crate::report::Verdict;
use crate::show::count;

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

struct Findings {
    /// All but the last line.
    text: String,
    /// Of the cells that were compared.
    verdicts: Vec<Verdict>,
    /// Whether the new run lacks cells that could have a regression.
    is_incomplete: bool,
}

pub(super) fn execute(flags: &Flags, out: &mut dyn Write) -> Result<(), Failure> {
    let (Findings { mut text, verdicts, is_incomplete }, how) = match flags.builds {
        true => (builds::compare(flags)?, " in turns"),
        false => (runs::compare(flags)?, ""),
    };
    let [broken, slower, faster, unclear] =
        [Verdict::Broken, Verdict::Slower, Verdict::Faster, Verdict::Unclear]
            .map(|verdict| verdicts.iter().filter(|&&one| one == verdict).count());
    text += &format!(
        "{} compared{how}: {slower} slower and {faster} faster by over {}%, {broken} broken, {unclear} unclear\n",
        count(verdicts.len(), "cell"),
        flags.threshold
    );
    let printed = out.write_all(text.as_bytes());
    match broken + slower {
        0 if is_incomplete => Err(Failure::Usage(format!(
            "{} is incomplete, so it may hide a regression; finish it with --resume",
            visible_path(&flags.new)
        ))),
        0 => Ok(printed?),
        regressions => Err(Failure::Kernel(count(regressions, "regression"))),
    }
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse::<f64>().ok();
    percent
        .filter(|percent| percent.is_finite() && *percent >= 0.0)
        .ok_or("write a percentage, such as 10")
}
