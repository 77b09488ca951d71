//! `soa-bench report`

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use soa_core::raw::host::visible_path;

use crate::campaign::load;
use crate::failure::{Failure, warn};
use crate::report;
use crate::results::Results;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Folders from `run --out` or `report`, or their results.json
    #[arg(required = true, value_name = "DIR")]
    inputs: Vec<PathBuf>,

    /// The folder to write the merged report to [default: only print its summary]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Replace a report in --out
    #[arg(long, requires = "out")]
    force: bool,
}

pub(super) fn execute(
    flags: &Flags,
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<(), Failure> {
    let mut results = Results::default();
    for input in &flags.inputs {
        results.merge(load(input)?);
    }
    results.gaps().iter().for_each(|gap| warn(err, gap));
    let Some(folder) = &flags.out else { return Ok(write!(out, "{}", report::summary(&results))?) };

    // A folder that is among the inputs loses nothing.
    let is_input = flags.inputs.iter().any(|input| is_same(input, folder));
    if let Some(file) = report::existing(folder).filter(|_| !flags.force && !is_input) {
        return Err(Failure::Usage(format!(
            "{} exists; replace it with --force, or give --out another folder",
            visible_path(&file)
        )));
    }
    fs::create_dir_all(folder).map_err(|error| Failure::writing(folder, &error))?;
    report::write(&results, folder)?;
    Ok(writeln!(
        out,
        "{}\nThe report is {}",
        report::summary(&results),
        visible_path(&folder.join("report.html"))
    )?)
}

fn is_same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
