//! Each kernel against its own check, and against itself elsewhere.

use soa_core::workload::{Input, Output};
use soa_core::{AnyLayout, Backend, Device, Math};

const SIZES: [usize; 7] = [0, 1, 7, 8, 9, 33, 3001];

fn launch<'a>(
    input: &'a Input<'_>,
    device: &Device,
    layout: &AnyLayout,
) -> Result<Output<'a>, soa_core::Error> {
    let mut staged = input.stage(device, layout)?;
    staged.launch()?;
    staged.download()
}

/// Every kernel, layout and size on `device` passes its check, and has the bits that `Aos` has on `oracle`.
fn matrix(device: &Device, oracle: &Device) {
    for workload in soa_kernels::workloads() {
        for rows in SIZES {
            let input = workload.generate(rows, rows as u64).unwrap();
            let expected = launch(&input, oracle, &AnyLayout::Aos)
                .unwrap_or_else(|error| panic!("{input:?}: {error}"));
            for layout in crate::layouts() {
                let verdict = launch(&input, device, &layout).and_then(|found| {
                    found.check().and_then(|()| found.check_same_bits(&expected))
                });
                verdict
                    .unwrap_or_else(|error| panic!("{input:?} as {layout} on {device:?}: {error}"));
            }
        }
    }
}

/// A list that has to grow is a fault first, which must not reach another test.
fn own(backend: Backend) -> impl Iterator<Item = Device> {
    soa_testing::own_devices().into_iter().filter(move |device| device.info().backend == backend)
}

fn one_row_at_a_time() -> Device {
    Device::open("cpu:scalar").unwrap()
}

#[test]
fn every_instruction_set_gives_right_results_with_the_same_bits_in_every_layout() {
    own(Backend::Cpu).for_each(|cpu| matrix(&cpu, &one_row_at_a_time()));
}

#[test]
fn cuda_gives_right_results_with_the_bits_of_the_cpu_in_every_layout() {
    own(Backend::Cuda).for_each(|cuda| matrix(&cuda, &one_row_at_a_time()));
}

#[test]
fn wgpu_gives_right_results_with_the_same_bits_in_every_layout() {
    own(Backend::Wgpu).for_each(|wgpu| matrix(&wgpu, &wgpu));
}

#[test]
fn fast_arithmetic_passes_the_same_checks() {
    for device in own(Backend::Wgpu).chain(own(Backend::Cuda)) {
        for workload in soa_kernels::workloads() {
            let verdict = workload.verify(&device.with_math(Math::Fast), &AnyLayout::Soa, 3001);
            verdict.unwrap_or_else(|error| panic!("{} on {device:?}: {error}", workload.name()));
        }
    }
}

/// The input is large enough to be shared among threads, and to hold rare rows for the check.
#[test]
fn the_bits_do_not_depend_on_the_threads() {
    let cpu = Device::open("cpu").unwrap();
    let pools = [1, 2, 5]
        .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for workload in soa_kernels::workloads() {
        let rows = (10_000_000 / workload.row_size()).min(400_000) + 3;
        let input = workload.generate(rows, 1).unwrap();
        let [one, more @ ..] = pools
            .each_ref()
            .map(|pool| pool.install(|| launch(&input, &cpu, &AnyLayout::Soa).unwrap()));
        let verdict = one
            .check()
            .and_then(|()| more.iter().try_for_each(|found| found.check_same_bits(&one)));
        verdict.unwrap_or_else(|error| panic!("{input:?}: {error}"));
    }
}

#[test]
fn every_check_rejects_rows_that_the_kernel_has_not_run_on() {
    let cpu = Device::open("cpu").unwrap();
    for workload in soa_kernels::workloads() {
        let input = workload.generate(100, 1).unwrap();
        let idle = input.stage(&cpu, &AnyLayout::Aos).unwrap().download().unwrap();
        assert!(idle.check().is_err(), "{}", workload.name());
        assert!(
            idle.check_same_bits(&launch(&input, &cpu, &AnyLayout::Soa).unwrap()).is_err(),
            "{}",
            workload.name()
        );
    }
}
