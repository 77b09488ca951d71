//! From a [`Selection`] to a list of jobs. All bad usage shows here, before anything is timed.

use std::io::Write;
use std::rc::Rc;

use soa_core::raw::Input;
use soa_core::workload::Workload;
use soa_core::{Device, Error};

use super::find_kernels;
use super::opening::open_all;
use super::selection::Selection;
use crate::campaign::checksum;
use crate::choice::{Choice, check_choices};
use crate::failure::{Failure, warn};
use crate::input::as_structs;
use crate::lists::joined;
use crate::measure::{HostMemory, Sizing, has_room, layouts};

/// One kernel on one input and one device, whose layouts are compared.
pub(super) struct Job<'a> {
    pub workload: &'a Workload,
    pub device: Device,
    pub data: Data<'a>,
    pub layouts: Vec<Choice>,
    /// The places of its device and of its size among those that were asked for.
    pub place: (usize, usize),
    /// If its size is a GPU's default, the most rows that it could have instead.
    most_rows: Option<usize>,
}

#[derive(Clone)]
pub(super) enum Data<'a> {
    /// Made when its turn comes, so that only one input takes memory at a time.
    Generated {
        rows: usize,
    },
    Read {
        input: Rc<Input<'a>>,
        checksum: String,
    },
}

/// In the order of the kernels. Without `--rows` or `--input`, built-in data fills up to `bytes`,
/// or on a GPU is beyond its cache.
pub(super) fn jobs<'a>(
    flags: &Selection,
    bytes: usize,
    workloads: &'a [Workload],
    err: &mut dyn Write,
) -> Result<Vec<Job<'a>>, Failure> {
    jobs_with(flags, bytes, &|layouts| layouts, workloads, err)
}

/// As [`jobs`], in the layouts that `arrange` makes of each device's.
pub(super) fn jobs_with<'a>(
    flags: &Selection,
    bytes: usize,
    arrange: &dyn Fn(Vec<Choice>) -> Vec<Choice>,
    workloads: &'a [Workload],
    err: &mut dyn Write,
) -> Result<Vec<Job<'a>>, Failure> {
    flags.use_threads()?;
    let kernels = find_kernels(workloads, &flags.kernel)?;
    check_choices(&flags.layout, &kernels)?;
    let (devices, memory) = (open_all(&flags.device, err)?, HostMemory::now());

    let mut jobs = Vec::new();
    for workload in kernels {
        let read = read_data(flags, workload).map_err(|failure| match failure {
            Failure::Usage(why) if flags.kernel.is_empty() && workloads.len() > 1 => {
                Failure::Usage(format!(
                    "{why}\nThat is for kernel `{}`. Without --kernel, --input and --set must suit \
                 every kernel.",
                    workload.name()
                ))
            }
            other => other,
        })?;
        for (nth, device) in devices.iter().enumerate() {
            let layouts = arrange(layouts::named_or_usual(&flags.layout, device.info()));
            let fits = |rows| memory.check(workload, rows, &layouts);
            let has_room = |rows| has_room(workload, device, rows, &layouts, memory);
            let sizing = Sizing { workload, device: device.info(), fits: &has_room };
            let mut rows = Vec::from_iter(flags.rows.iter().map(|&size| sizing.rows(size)));
            rows.dedup();
            let is_default = read.is_none() && rows.is_empty();
            rows.extend(is_default.then(|| sizing.default_rows(bytes)));
            let generated = rows.into_iter().map(|rows| Data::Generated { rows });
            let sizes = generated.chain(read.clone());
            for (size, data) in sizes.enumerate() {
                fits(data.rows()).map_err(Failure::Usage)?;
                jobs.push(Job {
                    workload,
                    device: device.with_math(flags.math),
                    data,
                    layouts: layouts.clone(),
                    place: (nth, size),
                    most_rows: (is_default && sizing.is_gpu()).then(|| sizing.most_rows()),
                });
            }
        }
    }
    flags.source.tell_skipped(err);
    if cfg!(debug_assertions) {
        warn(err, "this is a debug build, so its times mislead; build with `cargo run --release`");
    }
    Ok(jobs)
}

/// Those that any of `jobs` has.
pub(super) fn all_layouts<'a>(jobs: &'a [Job<'_>]) -> Vec<&'a Choice> {
    let widest = jobs.iter().map(|job| &job.layouts).max_by_key(|layouts| layouts.len());
    widest.into_iter().flatten().collect()
}

/// Gives the built-in data of `jobs`, whose kernels work on one table, one size: the least of theirs,
/// or on a GPU the greatest that all have room for, so that each stays beyond the cache.
pub(super) fn share_one_size(jobs: &mut [Job<'_>]) {
    let greatest = jobs.iter().map(|job| job.data.rows()).max().unwrap_or(0);
    let limits = jobs.iter().map(|job| job.most_rows.unwrap_or(job.data.rows()));
    let shared = limits.fold(greatest, usize::min);
    for job in jobs {
        if let Data::Generated { rows } = &mut job.data {
            *rows = shared;
        }
    }
}

/// The rows of `--input`, if that is given.
fn read_data<'a>(flags: &Selection, workload: &'a Workload) -> Result<Option<Data<'a>>, Failure> {
    if !flags.source.has_files() {
        // A small sample shows whether the kernel takes each `--set`.
        flags.source.generate(workload, 100, flags.seed)?;
        return Ok(None);
    }
    let input = flags.source.read(workload)?;
    if input.rows() == 0 {
        let files = flags.source.files(workload);
        let names = joined(files.iter().map(|(_, file)| file.display()), ", ");
        return Err(Failure::Usage(format!("{names}: there are no rows to time")));
    }
    let checksum = checksum(input.arguments().map(|(_, table)| as_structs(table)));
    Ok(Some(Data::Read { checksum, input: Rc::new(input) }))
}

impl<'a> Job<'a> {
    pub(super) fn input(&self, flags: &Selection) -> Result<Rc<Input<'a>>, Error> {
        match &self.data {
            Data::Read { input, .. } => Ok(Rc::clone(input)),
            &Data::Generated { rows } => {
                flags.source.generate(self.workload, rows, flags.seed).map(Rc::new)
            }
        }
    }
}

impl Data<'_> {
    pub(super) fn rows(&self) -> usize {
        match self {
            Self::Generated { rows } => *rows,
            Self::Read { input, .. } => input.rows(),
        }
    }

    /// Of the rows from files.
    pub(super) fn checksum(&self) -> Option<&str> {
        if let Self::Read { checksum, .. } = self { Some(checksum) } else { None }
    }
}
