//! The command line. Each subcommand has a file with its flags and its work.

mod apply;
mod devices;
mod list;
mod plan;
mod run;
mod source;

use std::ffi::OsString;
use std::io::Write;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};
use soa_core::workload::Workload;

use crate::failure::Failure;

/// Runs a kernel over every memory layout and device, checks it, and says which is fastest
#[derive(Parser)]
#[command(name = "soa-bench", version, arg_required_else_help = false)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the devices of this machine, and say why a backend has none
    Devices(devices::Flags),
    /// List the kernels
    List(list::Flags),
    /// Check and time kernels in each layout, and name the fastest
    Run(run::Flags),
    /// Run a kernel once on a file, and write the result to another
    Apply(apply::Flags),
}

pub(crate) fn execute(
    workloads: &[Workload],
    arguments: Vec<OsString>,
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<(), Failure> {
    match CommandLine::try_parse_from(arguments).map(|line| line.command) {
        Ok(Command::Devices(flags)) => devices::execute(&flags, out)?,
        Ok(Command::List(flags)) => list::execute(&flags, workloads, out)?,
        Ok(Command::Run(flags)) => run::execute(&flags, workloads, out, err)?,
        Ok(Command::Apply(flags)) => apply::execute(&flags, workloads, err)?,
        Err(text) if matches!(text.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => {
            write!(out, "{text}")?;
        }
        Err(error) => {
            let message = error.to_string();
            return Err(Failure::Usage(message.trim_start_matches("error: ").trim_end().into()));
        }
    }
    Ok(out.flush()?)
}

fn find_kernel<'a>(workloads: &'a [Workload], name: &str) -> Result<&'a Workload, Failure> {
    workloads.iter().find(|workload| workload.name() == name.trim()).ok_or_else(|| {
        let known: Vec<&str> = workloads.iter().map(Workload::name).collect();
        Failure::Usage(format!("unknown kernel `{name}`; the kernels are {}", known.join(", ")))
    })
}
