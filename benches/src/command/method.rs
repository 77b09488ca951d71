//! The flags that say how to measure, and a job measured so.

use std::path::PathBuf;
use std::time::Duration;

use soa_core::{DeviceKind, Error, Tuning};

use super::jobs::Job;
use super::numbers::parse_time;
use super::selection::Selection;
use crate::measure::{BandwidthProbes, Budget, Entrant, PipelineWork, Solo, Trial, usual_queues};
use crate::results::{Cache, Comparison};
use crate::tune::shapes;

#[derive(clap::Args)]
pub(super) struct Method {
    /// What the caches hold before each launch: the kernel's own tables, or none of them
    #[arg(long, default_value = "warm", ignore_case = true)]
    pub cache: Cache,

    /// The time to sample each layout for, such as 2s [default: 300ms; 45ms for a run of all kernels]
    #[arg(long, value_parser = parse_time)]
    time: Option<Duration>,

    /// The most time for each layout while the verdict is open [default: --time, or else 4 times its default]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub max_time: Option<Duration>,

    /// Leave out the times of upload, download and conversion, and events in flight, which take long for large tables
    #[arg(long)]
    no_transfers: bool,

    /// Launch in the shapes that `tune` has stored, or that it has written to DIR
    #[arg(long, value_name = "DIR")]
    pub tuned: Option<Option<PathBuf>>,

    /// Only `run` has these flags, and measures what they are about.
    #[arg(skip)]
    pub pipelines: Option<PipelineFlags>,
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct PipelineFlags {
    /// Measure a pipeline's events per second with N in flight, up to 64; 0 leaves that out [default: 4, but no more than the CPU's threads]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=64))]
    pub in_flight: Option<u8>,
}

impl Method {
    pub(super) fn budget(&self, selection: &Selection) -> Budget {
        let default = Duration::from_millis(if selection.is_quick() { 45 } else { 300 });
        let most = self.max_time.or(self.time).unwrap_or(4 * default);
        Budget { usual: self.time.unwrap_or(default).min(most), most }
    }

    /// The same with another default for `--time`.
    pub(super) fn with_default_time(self, time: Duration) -> Self {
        let max_time = self.max_time.or(self.time).or(Some(4 * time));
        Self { time: self.time.or(Some(time)), max_time, ..self }
    }

    pub(super) fn tuning(&self, job: &Job<'_>) -> Result<Tuning, Error> {
        match &self.tuned {
            Some(folder) => Tuning::load(job.device.info(), folder.as_deref()),
            None => Ok(Tuning::new(job.device.info())),
        }
    }

    fn pipeline_work(&self, job: &Job<'_>, selection: &Selection) -> PipelineWork {
        let flags = self.pipelines.filter(|_| job.workload.is_pipeline());
        flags.map_or_else(PipelineWork::default, |PipelineFlags { in_flight }| {
            // There they would take most of the look at all kernels, and say nothing about GPUs.
            let is_brief = selection.is_quick() && job.device.info().kind == DeviceKind::Software;
            let usual =
                if self.no_transfers || is_brief { 0 } else { usual_queues(job.device.info()) };
            PipelineWork {
                times_steps: !is_brief || in_flight.is_some(),
                queues: in_flight.map_or(usual, usize::from),
            }
        })
    }

    pub(super) fn measure(
        &self,
        job: &Job<'_>,
        selection: &Selection,
        entrants: &[Entrant],
        probes: &mut BandwidthProbes,
        solo: Option<&mut Solo>,
    ) -> Result<Comparison, Error> {
        let (probe, tuning) = (probes.get(&job.device, self.cache), self.tuning(job)?);
        let (workload, input, device) =
            (job.workload, &*job.input(selection)?, &job.device.with_tuning(&tuning)?);
        let trial = Trial {
            workload,
            input,
            device,
            probe,
            cache: self.cache,
            times_transfers: !self.no_transfers,
            budget: self.budget(selection),
            solo,
            pipeline: self.pipeline_work(job, selection),
        };
        let Comparison { mut setting, mut cells } = trial.compare(entrants);
        for (cell, entrant) in cells.iter_mut().zip(entrants) {
            cell.shapes =
                shapes(workload, input, &tuning, (&entrant.layouts(workload)?, device.math()));
        }
        setting.tuned = self.tuned.is_some();
        setting.input = selection.source.describe();
        setting.input_sha256 = job.data.checksum().map(String::from);
        setting.seed = setting.input_sha256.is_none().then_some(selection.seed);
        Ok(Comparison { setting, cells })
    }
}
