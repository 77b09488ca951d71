//! Workloads under criterion, which stays the caller's dependency.

use std::time::Duration;

use soa_core::raw::{Input, Staged};
use soa_core::workload::Workload;
use soa_core::{AnyLayout, Backend, Device, DeviceKind, Error};

use crate::measure::{HostMemory, SEED, Sizing, has_room, layouts, result_of};

/// Makes `main` for a `cargo bench` target that times `workloads` in each layout, on the best device
/// of each backend.
///
/// The target has `harness = false`, and its crate has criterion 0.8 as a dev-dependency. Benchmarks
/// are named `kernel/device/layout`. As in `soa-bench run`, a result is checked first, inputs are
/// restored outside the timing, and a GPU's time is from its own clock. A kernel that a device cannot
/// run is left out there, and a wrong result is a panic.
///
/// ```no_run
/// soa_bench::criterion_main!(soa_kernels::workloads());
/// ```
#[macro_export]
macro_rules! criterion_main {
    ($workloads:expr) => {
        fn main() {
            let workloads = $workloads;
            let mut criterion = ::criterion::Criterion::default()
                .sample_size(20)
                .warm_up_time(::std::time::Duration::from_millis(200))
                .measurement_time(::std::time::Duration::from_secs(1))
                .configure_from_args();
            $crate::for_each_case(&workloads, |case| {
                let mut group = criterion.benchmark_group(case.name());
                let (elements, bytes) = case.rows_and_bytes();
                group.throughput(::criterion::Throughput::ElementsAndBytes { elements, bytes });
                group.sampling_mode(::criterion::SamplingMode::Flat);
                for (layout, mut time) in case.timers() {
                    group.bench_function(layout, |bencher| {
                        // No launches: this only sets up, which criterion must not take for slowness.
                        time(0);
                        bencher.iter_custom(&mut time);
                    });
                }
                group.finish();
            });
            criterion.final_summary();
        }
    };
}

/// One kernel on one device.
pub struct Case<'a> {
    workload: &'a Workload,
    device: &'a Device,
    input: Input<'a>,
}

/// Leaves out, with a word, what a device cannot run.
pub fn for_each_case(workloads: &[Workload], mut bench: impl FnMut(&Case<'_>)) {
    let devices = Backend::ALL.iter().filter_map(|backend| Device::open(&backend.to_string()).ok());
    let devices =
        Vec::from_iter(devices.filter(|device| device.info().kind != DeviceKind::StandIn));
    for (workload, device) in workloads.iter().flat_map(|w| devices.iter().map(move |d| (w, d))) {
        if let Err(Error::Unsupported { reason, .. }) = workload.verify(device, &AnyLayout::Aos, 1)
        {
            eprintln!("left out: {reason}");
            continue;
        }
        let has_room =
            |rows| has_room(workload, device, rows, &[AnyLayout::Soa.into()], HostMemory::now());
        let rows =
            Sizing { workload, device: device.info(), fits: &has_room }.default_rows(32_000_000);
        let input = workload.generate(rows, SEED).unwrap_or_else(|error| panic!("{error}"));
        bench(&Case { workload, device, input });
    }
}

impl Case<'_> {
    /// `kernel/device`.
    pub fn name(&self) -> String {
        let info = self.device.info();
        let mark = if info.kind == DeviceKind::Software { " (software)" } else { "" };
        format!("{}/{}{mark}", self.workload.name(), info.backend)
    }

    /// What one launch works on.
    pub fn rows_and_bytes(&self) -> (u64, u64) {
        (self.input.rows() as u64, self.input.bytes_touched())
    }

    /// For each layout, a function that times so many launches. Its first call uploads and checks,
    /// so what criterion filters out costs nothing.
    pub fn timers(&self) -> impl Iterator<Item = (String, impl FnMut(u64) -> Duration)> {
        layouts::named_or_usual(&[], self.device.info()).into_iter().map(move |choice| {
            let (name, layout, mut staged) = (choice.to_string(), choice.default, None);
            let time = move |launches| {
                let total = self.time(&layout, &mut staged, launches);
                total.unwrap_or_else(|error| panic!("{}/{layout}: {error}", self.name()))
            };
            (name, time)
        })
    }

    fn time<'a>(
        &'a self,
        layout: &AnyLayout,
        staged: &mut Option<Staged<'a>>,
        launches: u64,
    ) -> Result<Duration, Error> {
        let staged = match staged {
            Some(staged) => staged,
            None => {
                let mut new = self.input.stage(self.device, layout)?;
                result_of(&mut new)?.check()?;
                staged.insert(new)
            }
        };
        (0..launches).map(|_| staged.restore().and_then(|()| Ok(staged.time()?.duration))).sum()
    }
}
