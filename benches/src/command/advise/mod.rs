//! `soa-bench advise`

mod pipeline;
mod text;

use std::io::Write;
use std::time::Duration;

use soa_core::AnyLayout;
use soa_core::workload::Workload;

use super::find_kernel;
use super::jobs::{jobs_with, share_one_size};
use super::method::Method;
use super::numbers::parse_time;
use super::selection::{FULL_BYTES, Selection};
use crate::advice::{Weighted, propose, record};
use crate::choice::{Choice, TableLayout};
use crate::failure::{Failure, warn_of_early_end};
use crate::measure::{BandwidthProbes, Entrant};
use crate::show::{self, Progress};

#[derive(clap::Args)]
#[command(mut_arg("kernel", |kernel| kernel.value_name("K[=WEIGHT],..").help(
    "One pipeline, or kernels, each with how often it is launched beside the others, such as fit=1,select_tracks=20 \
     [default: all that use the record, once each]"
)))]
#[command(mut_arg("device", |device| device.help("Devices: auto, cpu, wgpu, cuda, hip, or ones that `devices` shows [default: auto]")))]
pub(super) struct Flags {
    #[command(flatten)]
    selection: Selection,

    /// The record to advise on [default: the one that the kernels use most]
    #[arg(long, value_name = "NAME")]
    record: Option<String>,

    /// For a pipeline, the time to search for the layouts of its tables [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = parse_time, conflicts_with = "record")]
    search_time: Option<Duration>,

    #[command(flatten)]
    method: Method,
}

pub(super) fn execute(
    flags: Flags,
    workloads: &[Workload],
    out: &mut dyn Write,
    err: &mut dyn Write,
) -> Result<(), Failure> {
    let Flags { mut selection, record: name, search_time, method } = flags;
    let mut kernels = weighted(&selection.kernel, workloads)?;
    if selection.rows.len() > 1 {
        return Err(Failure::Usage("advice is for one size; give --rows only one".into()));
    }
    if selection.device.is_empty() {
        selection.device.push("auto".into());
    }
    if let ([Weighted { workload, .. }], None) = (&kernels[..], &name)
        && workload.is_pipeline()
    {
        selection.kernel = vec![workload.name().into()];
        return pipeline::execute((selection, method, search_time), workloads, out, err);
    }
    if search_time.is_some() {
        let why = "--search-time is for a pipeline; name one, and nothing else, with --kernel";
        return Err(Failure::Usage(why.into()));
    }
    let record = record(&kernels, name.as_deref()).map_err(Failure::Usage)?;
    if let Some(idle) = kernels
        .iter()
        .find(|kernel| kernel.tables(record).is_empty() && !selection.kernel.is_empty())
    {
        return Err(Failure::Usage(format!(
            "kernel `{}` has no table of the `{}` that the others use; leave it out, or name another --record",
            idle.workload.name(),
            record.name()
        )));
    }
    kernels.retain(|kernel| !kernel.tables(record).is_empty());
    // A whole pipeline takes so long that the kernels beside it would not count.
    if selection.kernel.is_empty() && kernels.iter().any(|kernel| !kernel.workload.is_pipeline()) {
        kernels.retain(|kernel| !kernel.workload.is_pipeline());
    }

    let (aos, groupings) = (Choice::from(AnyLayout::Aos), propose(record, &kernels));
    // Each grouping takes as much memory as AoS, so that holds its place after the named layouts.
    let arrange = |named: Vec<Choice>| {
        let baseline = vec![aos.clone(); usize::from(!named.contains(&aos))];
        [baseline, named, vec![aos.clone(); groupings.len()]].concat()
    };
    let entrants_of = |layouts: &[Choice]| {
        let mut entrants = Entrant::all(&layouts[..layouts.len() - groupings.len()]);
        for entrant in &mut entrants {
            let layout = std::mem::replace(&mut entrant.choice.default, AnyLayout::Aos);
            entrant.record = Some((record, TableLayout::Named(layout)));
        }
        for grouping in &groupings {
            let record = Some((record, grouping.layout()));
            entrants.push(Entrant { name: grouping.name.into(), choice: aos.clone(), record });
        }
        entrants
    };
    let chosen = Vec::from_iter(kernels.iter().map(|kernel| kernel.workload));
    selection.kernel = chosen.iter().map(|workload| workload.name().into()).collect();
    let mut jobs = jobs_with(&selection, FULL_BYTES, &arrange, workloads, err)?;
    jobs.sort_by_key(|job| job.place);

    let (progress, mut probes, mut bad_cells) =
        (Progress::new(jobs.len()), BandwidthProbes::default(), 0);
    let (mut left, mut printed) = (jobs.len(), Ok(()));
    'devices: for on_device in jobs.chunks_mut(kernels.len()) {
        share_one_size(on_device);
        let (entrants, mut comparisons) = (entrants_of(&on_device[0].layouts), Vec::new());
        for (job, kernel) in on_device.iter().zip(&kernels) {
            progress.start(job.workload.name(), &job.device.info().id);
            let comparison = method.measure(job, &selection, &entrants, &mut probes, None)?;
            bad_cells += comparison.bad_cells();
            left -= 1;
            let text = show::comparison(&comparison, job.device.info());
            printed = progress.finish(|| printed.and_then(|()| writeln!(out, "{text}")));
            if printed.is_err() {
                break 'devices;
            }
            if job.device.is_lost() {
                return Err(Failure::lost_device(left + 1, "leave out what failed"));
            }
            comparisons.push((kernel.weight, comparison));
        }
        let advice = text::advice((record, &chosen), &comparisons, &entrants, &groupings);
        printed = progress.aside(|| writeln!(out, "{advice}"));
    }
    drop(progress);
    warn_of_early_end(err, left);
    Failure::unless_none(bad_cells)?;
    Ok(printed?)
}

/// Each of `names` is `KERNEL` or `KERNEL=WEIGHT`. No names are all kernels.
fn weighted<'a>(names: &[String], workloads: &'a [Workload]) -> Result<Vec<Weighted<'a>>, Failure> {
    let one = |text: &String| {
        let whole = find_kernel(workloads, text).map(|workload| Weighted { workload, weight: 1.0 });
        let Some((name, weight)) = text.rsplit_once(['=', ':']).filter(|_| whole.is_err()) else {
            return whole;
        };
        match weight.trim().parse::<f64>() {
            Ok(weight) if weight > 0.0 && weight < 1e100 => {
                Ok(Weighted { workload: find_kernel(workloads, name)?, weight })
            }
            _ => Err(Failure::Usage(format!(
                "--kernel {text}: a weight is a number above 0, as in {name}=2.5"
            ))),
        }
    };
    match names {
        [] => Ok(workloads.iter().map(|workload| Weighted { workload, weight: 1.0 }).collect()),
        _ => names.iter().map(one).collect(),
    }
}
