//! `soa-bench check`

mod report;

use std::io::Write;
use std::path::PathBuf;

use soa_core::raw::host::available_host_memory;
use soa_core::workload::Workload;
use soa_core::{Backend, Device, DeviceInfo, DeviceKind, Error, Math};

use self::report::Report;
use super::find_kernels;
use super::numbers::{parse_bytes, parse_rows};
use crate::campaign::Shard;
use crate::check::{PROBES, Setting, check_kernel};
use crate::choice::{Choice, check_choices};
use crate::failure::Failure;
use crate::lists::distinct;
use crate::measure::{HostMemory, layouts};
use crate::results::Outcome;
use crate::show::count;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Kernels that `list` shows [default: all]
    #[arg(long, value_name = "K,..", value_delimiter = ',')]
    kernel: Vec<String>,

    /// Layouts: aos, soa, aosoaN or grouped, then any +TABLE=LAYOUT, as in soa+hits=aos [default: aos,soa,aosoa8,aosoa32,grouped, and aosoa64 if a warp has 64 threads]
    #[arg(long, value_name = "L,..", value_delimiter = ',')]
    layout: Vec<Choice>,

    /// Devices that `devices` shows [default: every real GPU, through each backend]
    #[arg(long, value_name = "D,..", value_delimiter = ',')]
    device: Vec<String>,

    /// Rows of built-in data [default: 0, 1, 33, 3001, and as many as fill 30 MB]
    #[arg(long, value_name = "N,..", value_delimiter = ',', value_parser = parse_rows)]
    rows: Vec<usize>,

    /// The size of the large table [default: 5GB on a real GPU, else 300MB; less if memory is short]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    large: Option<u64>,

    /// Do only every N-th check, from I on, so that several processes can share them
    #[arg(long, value_name = "I/N", default_value = "0/1")]
    shard: Shard,

    /// The report, in Markdown; - only prints it
    #[arg(long, value_name = "FILE", default_value = "gpu-report.md")]
    #[arg(value_parser = super::output::parser())]
    out: PathBuf,

    /// Replace the report if it exists
    #[arg(long)]
    force: bool,
}

pub(super) fn execute(
    flags: &Flags,
    workloads: &[Workload],
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let kernels = find_kernels(workloads, &flags.kernel)?;
    let mut layouts = layouts::named_or_all(&flags.layout);
    check_choices(&layouts, &kernels)?;
    let (present, absent) = super::devices::survey();
    let devices: Vec<_> = match &flags.device[..] {
        [] => real_gpus(&present, &absent)?,
        names => names
            .iter()
            .map(|name| Ok(Device::open(name)?.info().clone()))
            .collect::<Result<_, Error>>()?,
    };
    layouts.extend(
        devices.iter().find_map(layouts::for_wide_warp).filter(|_| flags.layout.is_empty()),
    );
    // The probes have tables of their own.
    let defaults = distinct(layouts.iter().map(|choice| choice.default.clone()));
    let memory = HostMemory::now();
    for (workload, layout) in kernels.iter().flat_map(|w| layouts.iter().map(move |l| (w, l))) {
        let rows = sizes(flags, workload).into_iter().max().unwrap_or(0);
        memory
            .check(workload, workload.capped(rows), std::slice::from_ref(layout))
            .map_err(Failure::Usage)?;
    }

    let mut report = Report::create(&flags.out, flags.force, out)?;
    report.introduce(&present, &absent, &layouts)?;
    for info in &devices {
        report.start_device(info)?;
        let open = || Device::open(&info.id).map_err(Outcome::from);
        let (mut device, mut nth) = (open(), 0);
        let mut attempt = |name: &str, check: &dyn Fn(&Device) -> Result<String, Outcome>| {
            nth += 1;
            if (nth - 1) % flags.shard.count != flags.shard.index {
                return Ok(());
            }
            report.start_check(name)?;
            let verdict = device.as_ref().map_err(Outcome::clone).and_then(check);
            if device.as_ref().is_ok_and(Device::is_lost) {
                // Only another process can use that GPU through CUDA or HIP again.
                let reopened = (!matches!(info.backend, Backend::Cuda | Backend::Hip))
                    .then(open)
                    .and_then(Result::ok);
                device = reopened.ok_or_else(Outcome::lost);
            }
            report.end_check(&verdict)
        };
        for (workload, math) in kernels.iter().flat_map(|w| [(w, Math::Exact), (w, Math::Fast)]) {
            attempt(&format!("{}, {math}", workload.name()), &|device| {
                let sizes = sizes(flags, workload);
                check_kernel(workload, &device.with_math(math), &layouts, &sizes)?;
                let most = workload.capped(sizes.into_iter().max().unwrap_or(0));
                Ok(format!("up to {}", count(most, "row")))
            })?;
        }
        for (name, probe) in PROBES {
            attempt(name, &|device| {
                let large_bytes = large_bytes(flags, device);
                probe(&Setting { device, layouts: &defaults, large_bytes })
            })?;
        }
    }
    Failure::unless_none(report.finish()?)
}

fn real_gpus(
    present: &[DeviceInfo],
    absent: &[(Backend, String)],
) -> Result<Vec<DeviceInfo>, Failure> {
    let (gpus, others): (Vec<_>, Vec<_>) =
        (present.iter().filter(|info| info.backend != Backend::Cpu).cloned())
            .partition(|info| info.kind == DeviceKind::Gpu);
    if !gpus.is_empty() {
        return Ok(gpus);
    }
    let absent = absent.iter().map(|(backend, reason)| format!("\n  {backend}: {reason}"));
    let others = others.iter().map(|info| {
        format!("\n  {info} is no real GPU; check it all the same with --device {}", info.id)
    });
    Err(Failure::Usage(format!("no real GPU is found{}", String::from_iter(absent.chain(others)))))
}

/// The largest is no multiple of any block, and has several levels in a sum.
fn sizes(flags: &Flags, workload: &Workload) -> Vec<usize> {
    match &flags.rows[..] {
        [] => vec![0, 1, 33, 3001, (30_000_000 / workload.row_size().max(30)) | 1],
        rows => rows.to_vec(),
    }
}

/// By default, past 4 GiB, or past two of a software adapter's bindings.
fn large_bytes(flags: &Flags, device: &Device) -> u64 {
    let default = if device.info().kind == DeviceKind::Gpu { 5_000_000_000 } else { 300_000_000 };
    let on_device = if flags.large.is_some() { u64::MAX } else { device.memory_budget() / 4 * 3 };
    let on_host = available_host_memory().map_or(u64::MAX, |bytes| bytes / 5 * 2);
    flags.large.unwrap_or(default).min(on_device).min(on_host)
}
