//! `soa-bench apply`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::slice;

use soa_core::workload::Workload;
use soa_core::{AnyLayout, Device, Math};

use super::find_kernel;
use super::source::Source;
use crate::failure::Failure;
use crate::measure::HostMemory;

#[derive(clap::Args)]
#[command(mut_arg("input", |input| input.required(true)))]
pub(super) struct Flags {
    /// One of the kernels that `list` shows
    kernel: String,

    #[command(flatten)]
    source: Source,

    /// The .csv, .tsv, .csv.gz, .parquet or .arrow file to write: the tables that the kernel may change, its list or its totals
    #[arg(long, value_name = "FILE")]
    output: PathBuf,

    /// aos, soa, aosoaN or grouped
    #[arg(long, default_value = "soa")]
    layout: AnyLayout,

    /// auto, cpu, wgpu, cuda, or one that `devices` shows
    #[arg(long, default_value = "cpu")]
    device: String,

    /// exact, or fast to let the device fuse operations and append in any order
    #[arg(long, default_value = "exact")]
    math: Math,
}

pub(super) fn execute(
    flags: &Flags,
    workloads: &[Workload],
    err: &mut dyn Write,
) -> Result<(), Failure> {
    let workload = find_kernel(workloads, &flags.kernel)?;
    keep_the_input(flags, workload, &flags.output)?;
    let device = Device::open(&flags.device)?.with_math(flags.math);
    let input = flags.source.read(workload)?;
    HostMemory::now()
        .check(workload, input.rows(), slice::from_ref(&flags.layout))
        .map_err(Failure::Usage)?;

    let mut staged = input.stage(&device, &flags.layout)?;
    staged.launch()?;
    let output = staged.download()?;
    output
        .files(&flags.output)
        .iter()
        .try_for_each(|file| keep_the_input(flags, workload, file))?;
    for file in output.write(&flags.output)?.iter().skip(1) {
        writeln!(err, "further results are in {}", file.display())?;
    }
    Ok(())
}

/// The output lacks the columns that the kernel does not change, so it may not replace an input.
fn keep_the_input(flags: &Flags, workload: &Workload, path: &Path) -> Result<(), Failure> {
    let Ok(output) = path.canonicalize() else { return Ok(()) };
    let files = flags.source.files(workload);
    if files.iter().any(|(_, file)| file.canonicalize().is_ok_and(|file| file == output)) {
        return Err(Failure::Usage(format!(
            "{} is an input, and the result would replace it; give --output another name",
            path.display()
        )));
    }
    Ok(())
}
