//! The command line. Each subcommand has a file with its flags and its work.

mod advise;
mod apply;
mod check;
mod compare;
mod devices;
mod inspect;
mod jobs;
mod list;
mod method;
mod numbers;
mod occupancy;
mod opening;
mod output;
mod report;
mod run;
mod selection;
mod shares;
mod source;
mod tune;
mod turns;

use std::ffi::OsString;
use std::io::Write;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};
use soa_core::workload::Workload;

use crate::failure::Failure;
use crate::lists::joined;
use crate::show::Escaping;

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
    /// Merge runs, shards and machines into one report
    Report(report::Flags),
    /// Find what has become slower from one run to another
    Compare(compare::Flags),
    /// Find the best layout of each table of a pipeline, or of a record for a set of kernels
    Advise(advise::Flags),
    /// Run a kernel once on a file, and write the result to another
    Apply(apply::Flags),
    /// Show what a kernel reads, writes and moves in each layout, or its GPU source. Needs no GPU
    Inspect(inspect::Flags),
    /// Say how many threads a GPU holds at once, and what limits that. Needs no GPU
    Occupancy(occupancy::Flags),
    /// Search for the fastest launch shapes, and store them
    Tune(tune::Flags),
    /// Check every kernel on this machine's GPUs, and write a report to attach to an issue
    Check(check::Flags),
    /// Time launches when `compare --builds` asks for them
    #[command(hide = true)]
    Turns(selection::Selection),
}

/// `prepare` is called between the parsing and the work.
pub(crate) fn execute(
    workloads: &[Workload],
    arguments: Vec<OsString>,
    out: &mut dyn Write,
    err: &mut dyn Write,
    prepare: fn(),
) -> Result<(), Failure> {
    let command = CommandLine::try_parse_from(arguments).map(|line| line.command);
    prepare();
    // JSON and GPU source hold no names from users, and must stay as they are.
    let text = &mut Escaping(out);
    match command {
        Ok(Command::Devices(flags)) => devices::execute(&flags, out)?,
        Ok(Command::List(flags)) => list::execute(&flags, workloads, out)?,
        Ok(Command::Run(flags)) => run::execute(flags, workloads, text, err)?,
        Ok(Command::Report(flags)) => report::execute(&flags, text, err)?,
        Ok(Command::Compare(flags)) => compare::execute(&flags, text)?,
        Ok(Command::Advise(flags)) => advise::execute(flags, workloads, text, err)?,
        Ok(Command::Apply(flags)) => apply::execute(&flags, workloads, err)?,
        Ok(Command::Inspect(flags)) => inspect::execute(&flags, workloads, out)?,
        Ok(Command::Occupancy(flags)) => occupancy::execute(&flags, out)?,
        Ok(Command::Tune(flags)) => tune::execute(&flags, workloads, text, err)?,
        Ok(Command::Check(flags)) => check::execute(&flags, workloads, text)?,
        Ok(Command::Turns(selection)) => turns::execute(&selection, workloads, out)?,
        Err(help) if matches!(help.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => {
            write!(out, "{help}")?;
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
        let known = joined(workloads.iter().map(Workload::name), ", ");
        Failure::Usage(format!("unknown kernel `{name}`; the kernels are {known}"))
    })
}

/// All kernels, if there are no `names`.
fn find_kernels<'a>(
    workloads: &'a [Workload],
    names: &[String],
) -> Result<Vec<&'a Workload>, Failure> {
    match names {
        [] => Ok(workloads.iter().collect()),
        _ => names.iter().map(|name| find_kernel(workloads, name)).collect(),
    }
}
