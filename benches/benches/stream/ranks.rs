//! `soa-bench apply` from Parquet to Parquet, as one rank and as two, in turns.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use soa_core::workload::Rng;
use soa_core::{Error, Table};
use soa_kernels::{Step, Track, propagation_input};

use crate::quartiles;

pub fn compare(folder: &Path, rows: usize, turns: usize) -> Result<(), Error> {
    let (tracks, steps) = propagation_input(rows, &mut Rng::new(1));
    Table::<Track>::from_iter(tracks).write_file(folder.join("tracks.parquet"))?;
    Table::<Step>::from_iter(steps).write_file(folder.join("steps.parquet"))?;

    println!(
        "apply on {rows} tracks, with one thread and one core for each rank; medians (and quartiles) of {turns} turns"
    );
    println!(
        "kernel         one rank ms   in batches ms   two ranks ms   two / one             two / one in batches"
    );
    for (kernel, more) in [("pt_histogram", ""), ("propagate", "--input step=steps.parquet")] {
        let run = |ranks: usize, flags: &str| {
            let arguments = format!(
                "apply {kernel} --input tracks.parquet {more} --output out.parquet {flags}"
            );
            let start = Instant::now();
            let children =
                Vec::from_iter((0..ranks).map(|rank| spawn(folder, &arguments, rank, ranks)));
            for child in children {
                let output = child.wait_with_output().expect("it has started");
                assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            }
            let (time, path) = (1e3 * start.elapsed().as_secs_f64(), folder.join("out.parquet"));
            let bytes = fs::read(&path).and_then(|bytes| fs::remove_file(&path).map(|()| bytes));
            bytes.map(|bytes| (time, bytes)).map_err(Error::other)
        };
        let mut figures = [const { Vec::new() }; 5];
        for _ in 0..turns {
            let ((one, expected), (in_batches, batched), (two, shared)) =
                (run(1, "")?, run(1, "--memory 256MiB")?, run(2, "")?);
            assert!(batched == expected && shared == expected, "the outputs differ");
            let turn = [one, in_batches, two, two / one, two / in_batches];
            figures.iter_mut().zip(turn).for_each(|(all, one)| all.push(one));
        }
        let [[_, one, _], [_, in_batches, _], [_, two, _], ratios @ ..] = figures.map(quartiles);
        let ratios = ratios.map(|[low, ratio, high]| format!("{ratio:.2} ({low:.2} to {high:.2})"));
        println!(
            "{kernel:<14} {one:>11.0} {in_batches:>15.0} {two:>14.0}   {}",
            ratios.join("   ")
        );
    }
    println!();
    Ok(())
}

/// As `mpirun` does, it binds the rank to a core on Linux. The stages of a single rank would use both.
fn spawn(folder: &Path, arguments: &str, rank: usize, ranks: usize) -> Child {
    let program = env!("CARGO_BIN_EXE_soa-bench");
    let core = cores().get(rank).map(usize::to_string);
    let mut command = Command::new(if core.is_some() { "taskset" } else { program });
    command.args(core.iter().flat_map(|core| ["-c", core, program]));
    command.args(arguments.split_whitespace()).current_dir(folder).env("RAYON_NUM_THREADS", "1");
    command.env("PMI_RANK", rank.to_string()).env("PMI_SIZE", ranks.to_string());
    command.stderr(Stdio::piped()).spawn().expect("the program is built, and Linux has taskset")
}

/// Those that this process may use, if the system tells.
fn cores() -> Vec<usize> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
    let ranges = list.unwrap_or_default().trim().split(',').filter_map(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some(first.parse().ok()?..=last.parse().ok()?)
    });
    ranges.flatten().collect()
}
