//! `soa-bench run`

use std::io::Write;
use std::time::Duration;

use soa_core::workload::Workload;
use soa_core::{AnyLayout, Math};

use super::plan::{Data, Job, SEED, plan};
use super::source::Source;
use crate::failure::{Failure, warn};
use crate::measure::{Comparison, compare};
use crate::show::{self, Progress, count};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Kernels that `list` shows [default: a quick look at all]
    #[arg(long, value_name = "K,..", value_delimiter = ',')]
    pub kernel: Vec<String>,

    /// Layouts: aos, soa, aosoaN or grouped
    #[arg(long, value_name = "L,..", value_delimiter = ',')]
    #[arg(default_value = "aos,soa,aosoa8,aosoa32")]
    pub layout: Vec<AnyLayout>,

    /// Devices: auto, cpu, wgpu, cuda, or ones that `devices` shows [default: one of each backend]
    #[arg(long, value_name = "D,..", value_delimiter = ',')]
    pub device: Vec<String>,

    /// Rows of built-in data, such as 4k or 1M [default: up to 1M, by the size of a row]
    #[arg(long, value_name = "N,..", value_delimiter = ',', value_parser = parse_rows)]
    #[arg(conflicts_with = "input", allow_negative_numbers = true)]
    pub rows: Vec<usize>,

    #[command(flatten)]
    pub source: Source,

    /// exact, or fast to let a device fuse operations and append in any order
    #[arg(long, default_value = "exact")]
    pub math: Math,

    /// Threads of the CPU backend [default: RAYON_NUM_THREADS, or all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

impl Flags {
    /// The bytes of built-in data and the time for each layout. The look at all kernels takes less
    /// of both, so that it is over within a minute.
    pub(super) fn effort(&self) -> (usize, Duration) {
        if self.kernel.is_empty() {
            (12_000_000, Duration::from_millis(45))
        } else {
            (128_000_000, Duration::from_millis(300))
        }
    }
}

pub(super) fn execute(
    flags: &Flags,
    workloads: &[Workload],
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<(), Failure> {
    if let Some(threads) = flags.threads {
        use_threads(threads.into())?;
    }
    let jobs = plan(flags, workloads, err)?;
    if cfg!(debug_assertions) {
        warn(err, "this is a debug build, so its times mislead; build with `cargo run --release`");
    }

    let progress = Progress::new(jobs.len());
    let (mut bad_cells, mut any_timed, mut printed) = (0, false, Ok(()));
    for job in &jobs {
        progress.start(job.workload.name(), &job.device.info().id);
        let comparison = measure(job, flags)?;
        bad_cells += comparison.cells.iter().filter(|cell| cell.outcome.is_bad()).count();
        any_timed |= comparison.timed().next().is_some();
        printed = progress.finish(|| writeln!(out, "{}", show::comparison(&comparison)));
        if printed.is_err() {
            break;
        }
    }
    drop(progress);
    if any_timed {
        printed = printed.and_then(|()| writeln!(out, "{}", show::LEGEND));
    }
    match bad_cells {
        0 => Ok(printed?),
        _ => Err(Failure::Kernel(format!("{} wrong or failed", count(bad_cells, "result")))),
    }
}

fn measure(job: &Job<'_>, flags: &Flags) -> Result<Comparison, Failure> {
    let generated;
    let input = match &job.data {
        Data::Read(input) => input,
        &Data::Generated { rows } => {
            generated = flags.source.generate(job.workload, rows, SEED)?;
            &generated
        }
    };
    Ok(compare(job.workload, input, &job.device, &flags.layout, flags.effort().1))
}

/// Sizes rayon's global pool, which is the one that a library user's launches run on too.
fn use_threads(threads: usize) -> Result<(), Failure> {
    let built = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    built.map_err(|error| Failure::Usage(format!("cannot use --threads {threads}: {error}")))
}

/// Reads `250`, `4k` or `1.5M`. The suffixes are powers of 1,000.
fn parse_rows(text: &str) -> Result<usize, String> {
    let text = text.trim().replace('_', "");
    let exponents = [(['k', 'K'], 3), (['m', 'M'], 6), (['g', 'G'], 9)];
    // Parsed as one number, `1.1k` is exactly 1,100, which a multiplication would miss.
    let number = exponents
        .into_iter()
        .find_map(|(suffix, exponent)| Some(format!("{}e{exponent}", text.strip_suffix(suffix)?)));
    match number.unwrap_or(text).parse::<f64>() {
        Ok(rows) if rows > f64::from(u32::MAX) => {
            Err(format!("a launch takes at most {}", count(u32::MAX as usize, "row")))
        }
        Ok(rows) if rows >= 1.0 && rows.fract() == 0.0 => Ok(rows as usize),
        _ => Err("write a whole number from 1, such as 250, 4k or 1M".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::parse_rows;

    #[test]
    fn suffixes_are_powers_of_a_thousand() {
        let spellings =
            [("250", 250), ("4k", 4000), ("1.1K", 1100), ("2M", 2_000_000), ("1_000", 1000)];
        for (text, rows) in spellings {
            assert_eq!(parse_rows(text), Ok(rows), "{text}");
        }
    }

    #[test]
    fn only_counts_that_a_launch_takes_are_rows() {
        for text in ["", "k", "0", "-1", "1.5", "0.0001k", "4kk", "4Ki", "nan", "inf", "5G"] {
            assert!(parse_rows(text).is_err(), "{text}");
        }
    }
}
