//! Each kernel against its own check.

use soa_core::Device;

#[test]
fn every_kernel_passes_its_check_on_every_layout_and_device() {
    for device in soa_testing::all_devices() {
        for workload in soa_kernels::workloads() {
            for layout in crate::layouts() {
                for rows in [0, 1, 7, 8, 9, 33, 3001] {
                    if let Err(error) = workload.verify(&device, &layout, rows) {
                        panic!(
                            "{} as {layout}, {rows} rows, on {device:?}: {error}",
                            workload.name()
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn checks_accept_the_rare_rows_of_a_large_input() {
    let cpu = Device::open("cpu").unwrap();
    for workload in soa_kernels::workloads() {
        let verdict = workload.verify(&cpu, &soa_core::AnyLayout::Soa, 300_000);
        verdict.unwrap_or_else(|error| panic!("{}: {error}", workload.name()));
    }
}

#[test]
fn every_check_rejects_rows_that_the_kernel_has_not_run_on() {
    let cpu = Device::open("cpu").unwrap();
    for workload in soa_kernels::workloads() {
        let input = workload.generate(100, 1).unwrap();
        let staged = input.stage(&cpu, &soa_core::AnyLayout::Aos).unwrap();
        assert!(staged.download().unwrap().check().is_err(), "{}", workload.name());
    }
}
