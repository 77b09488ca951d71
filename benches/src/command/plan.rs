//! From a [`Selection`] to a list of jobs. All bad usage shows here, before anything is timed.

use std::io::Write;
use std::rc::Rc;

use soa_core::workload::{Input, Workload};
use soa_core::{Backend, Device, DeviceKind, Error};

use super::find_kernels;
use super::selection::Selection;
use crate::failure::{Failure, warn};
use crate::measure::HostMemory;

/// Built-in data is the same in every run, so that runs can be compared.
const SEED: u64 = 1;

/// Built-in data fills up to this many bytes, unless a command has a reason to take less.
pub(super) const FULL_BYTES: usize = 128_000_000;

/// One kernel on one input and one device, whose layouts are compared.
pub(super) struct Job<'a> {
    pub workload: &'a Workload,
    pub device: Device,
    data: Data<'a>,
}

#[derive(Clone)]
enum Data<'a> {
    /// Made when its turn comes, so that only one input takes memory at a time.
    Generated {
        rows: usize,
    },
    Read(Rc<Input<'a>>),
}

/// Without `--rows` or `--input`, built-in data fills up to `bytes`.
pub(super) fn plan<'a>(
    flags: &Selection,
    bytes: usize,
    workloads: &'a [Workload],
    err: &mut dyn Write,
) -> Result<Vec<Job<'a>>, Failure> {
    flags.use_threads()?;
    let kernels = find_kernels(workloads, &flags.kernel)?;
    let devices = match &flags.device[..] {
        [] => default_devices(err)?,
        names => names.iter().map(|name| Device::open(name)).collect::<Result<_, _>>()?,
    };
    let memory = HostMemory::now();

    let mut jobs = Vec::new();
    for workload in kernels {
        let asked = asked_data(flags, workload).map_err(|failure| match failure {
            Failure::Usage(why) if flags.kernel.is_empty() && workloads.len() > 1 => {
                Failure::Usage(format!(
                    "{why}\nThat is for kernel `{}`. Without --kernel, --input and --set must suit \
                     every kernel.",
                    workload.name()
                ))
            }
            other => other,
        })?;
        for device in &devices {
            let default = [default_data(workload, device, flags, bytes, memory)];
            for data in if asked.is_empty() { &default[..] } else { &asked } {
                memory.check(workload, data.rows(), &flags.layout).map_err(Failure::Usage)?;
                jobs.push(Job {
                    workload,
                    device: device.with_math(flags.math),
                    data: data.clone(),
                });
            }
        }
    }
    if cfg!(debug_assertions) {
        warn(err, "this is a debug build, so its times mislead; build with `cargo run --release`");
    }
    Ok(jobs)
}

/// The best device of each backend that has any.
fn default_devices(err: &mut dyn Write) -> Result<Vec<Device>, Failure> {
    let mut devices = Vec::new();
    for &backend in Backend::ALL.iter().filter(|&&backend| Device::list(backend).is_ok()) {
        match Device::open(&backend.to_string()) {
            Ok(device) => devices.push(device),
            Err(error) if backend == Backend::Cpu => return Err(error.into()),
            Err(error) => warn(err, &format!("leaving out {backend}: {error}")),
        }
    }
    Ok(devices)
}

/// What `--input` or `--rows` ask for, which is nothing if neither is given.
fn asked_data<'a>(flags: &Selection, workload: &'a Workload) -> Result<Vec<Data<'a>>, Failure> {
    if !flags.source.has_files() {
        // A small sample shows whether the kernel takes each `--set`.
        flags.source.generate(workload, 100, SEED)?;
        return Ok(flags
            .rows
            .iter()
            .map(|&rows| Data::Generated { rows: workload.capped(rows) })
            .collect());
    }
    let input = flags.source.read(workload)?;
    if input.rows() == 0 {
        let files = flags.source.files(workload);
        let names: Vec<_> = files.iter().map(|(_, file)| file.to_string_lossy()).collect();
        return Err(Failure::Usage(format!("{}: there are no rows to time", names.join(", "))));
    }
    Ok(vec![Data::Read(Rc::new(input))])
}

/// A round number of rows that fills `bytes`; fewer where only answers count, or memory is short.
fn default_data<'a>(
    workload: &Workload,
    device: &Device,
    flags: &Selection,
    bytes: usize,
    memory: HostMemory,
) -> Data<'a> {
    let share = if matches!(device.info().kind, DeviceKind::Software | DeviceKind::StandIn) {
        10
    } else {
        1
    };
    let fits = |&rows: &usize| {
        rows * workload.row_size() <= bytes
            && memory.check(workload, rows / share, &flags.layout).is_ok()
    };
    let rows =
        [1_000_000, 300_000, 100_000, 30_000, 10_000, 3000].into_iter().find(fits).unwrap_or(1000);
    Data::Generated { rows: workload.capped(rows / share) }
}

impl<'a> Job<'a> {
    pub(super) fn input(&self, flags: &Selection) -> Result<Rc<Input<'a>>, Error> {
        match &self.data {
            Data::Read(input) => Ok(Rc::clone(input)),
            &Data::Generated { rows } => {
                flags.source.generate(self.workload, rows, SEED).map(Rc::new)
            }
        }
    }
}

impl Data<'_> {
    fn rows(&self) -> usize {
        match self {
            Self::Generated { rows } => *rows,
            Self::Read(input) => input.rows(),
        }
    }
}
