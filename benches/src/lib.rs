//! Runs a kernel over every memory layout and device, checks it, and says which is fastest.
//!
//! The `soa-bench` program is [`main`] with the kernels of `soa-kernels`. Hand it your own
//! [`Workload`]s to get the same program for them:
//!
//! ```no_run
//! use soa_core::prelude::*;
//! use soa_core::workload::{Mismatch, Rng, Workload};
//!
//! #[derive(Clone, Copy, Record)]
//! struct Hit { z: f32, time: f32 }
//!
//! #[kernel]
//! fn drift(hit: &mut Hit) {
//!     hit.z += 2.5 * hit.time;
//! }
//!
//! fn generate(rows: usize, rng: &mut Rng) -> (Vec<Hit>,) {
//!     ((0..rows).map(|_| Hit { z: 1.0, time: rng.uniform(0.0, 100.0) as f32 }).collect(),)
//! }
//!
//! fn check((before,): &(Vec<Hit>,), (after,): &(Vec<Hit>,)) -> Result<(), Mismatch> {
//!     for (row, (old, new)) in before.iter().zip(after).enumerate() {
//!         let expected = old.z + 2.5 * old.time;
//!         let close = (new.z - expected).abs() < 1e-4;
//!         if !close {
//!             return Err(Mismatch::new(row, "z", new.z, expected));
//!         }
//!     }
//!     Ok(())
//! }
//!
//! soa_core::start_without_cuda_driver!();
//!
//! fn main() -> std::process::ExitCode {
//!     soa_bench::main(&[Workload::new("drift", drift::kernel(), generate, check)])
//! }
//! ```
//!
//! [`criterion_main!`] runs the same workloads under `cargo bench`.
//!
//! # Features
//!
//! | feature | by default | gives |
//! |---|---|---|
//! | `kernels` | on | the `soa-bench` program, with the kernels of `soa-kernels` |
//! | `wgpu` | on | the wgpu backend |
//! | `cuda` | off | the CUDA backend |
//! | `hip` | off | the HIP backend |
//! | `parquet`, `root` | on | those formats, beside CSV |
//! | `arrow` | on through `parquet` | Arrow files and streams |
//!
//! # What is promised
//!
//! Later versions keep the commands, their flags and exit statuses, the keys of all JSON and the
//! columns of `results.csv`, and may add to them. They read the files that this one stores. Text
//! for people may change: tables, messages, `summary.md`, `report.html` and `gpu-report.md`.

mod advice;
mod apply;
mod campaign;
mod check;
mod choice;
mod command;
mod criterion;
mod errors;
mod failure;
mod files;
mod input;
mod lists;
mod measure;
mod model;
mod process;
mod report;
mod results;
mod show;
mod tables;
#[doc(hidden)]
pub mod testing;
mod tune;
mod turns;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use soa_core::workload::Workload;

// What `criterion_main!` refers to. The crate's stability promise does not cover it.
#[doc(hidden)]
pub use crate::criterion::{Case, for_each_case};
use crate::show::Escaping;

/// Runs the program for `workloads`, with this process's command line and standard streams.
///
/// The exit status is 0 when done; 1 after a wrong result, a fault, a failure of a device or a
/// regression; and 2 for bad usage, bad input or no such device.
///
/// `--threads` sizes rayon's global pool, so it is refused once the process has used that. On Unix,
/// signals that would end the process are caught, to delete unfinished files before they do.
pub fn main(workloads: &[Workload]) -> ExitCode {
    let arguments = std::env::args_os().collect();
    execute(workloads, arguments, &mut io::stdout(), &mut io::stderr(), process::prepare)
}

/// As [`main`], with the command line `arguments`, of which the first is the program's name.
///
/// Results go to `out`. Errors and warnings go to `err`. Progress is drawn on standard error if
/// that is a terminal, and `--output -` is the process's standard output. No signal is caught.
pub fn main_with(
    workloads: &[Workload],
    arguments: impl IntoIterator<Item: Into<OsString>>,
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> ExitCode {
    execute(workloads, arguments.into_iter().map(Into::into).collect(), out, err, || ())
}

fn execute(
    workloads: &[Workload],
    arguments: Vec<OsString>,
    out: &mut dyn Write,
    err: &mut dyn Write,
    prepare: fn(),
) -> ExitCode {
    let err = &mut Escaping(err);
    command::execute(workloads, arguments, out, err, prepare)
        .map_or_else(|f| f.report(err), |()| ExitCode::SUCCESS)
}
