//! `soa-bench apply`

use std::path::PathBuf;
use std::slice;

use soa_core::workload::Workload;
use soa_core::{AnyLayout, Device};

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

    /// The CSV file to write: every field of the tables that the kernel may change
    #[arg(long, value_name = "FILE")]
    output: PathBuf,

    /// aos, soa, aosoaN or grouped
    #[arg(long, default_value = "soa")]
    layout: AnyLayout,

    /// auto, cpu, wgpu, cuda, or one that `devices` shows
    #[arg(long, default_value = "cpu")]
    device: String,
}

pub(super) fn execute(flags: &Flags, workloads: &[Workload]) -> Result<(), Failure> {
    let workload = find_kernel(workloads, &flags.kernel)?;
    keep_the_input(flags, workload)?;
    let device = Device::open(&flags.device)?;
    let input = flags.source.read(workload)?;
    HostMemory::now()
        .check(workload, input.rows(), slice::from_ref(&flags.layout))
        .map_err(Failure::Usage)?;

    let mut staged = input.stage(&device, &flags.layout)?;
    staged.launch()?;
    Ok(staged.download()?.write(&flags.output)?)
}

/// The output lacks the columns that the kernel does not change, so it may not replace an input.
fn keep_the_input(flags: &Flags, workload: &Workload) -> Result<(), Failure> {
    let Ok(output) = flags.output.canonicalize() else { return Ok(()) };
    let files = flags.source.files(workload);
    if files.iter().any(|(_, file)| file.canonicalize().is_ok_and(|file| file == output)) {
        return Err(Failure::Usage(format!(
            "{} is an input, and the result would replace it; give --output another name",
            flags.output.display()
        )));
    }
    Ok(())
}
