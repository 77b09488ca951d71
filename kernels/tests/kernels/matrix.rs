//! Each kernel against its own check, and against itself elsewhere.

use soa_core::workload::Workload;
use soa_core::{AnyLayout, Backend, Device, DeviceKind, Error, Math};

use crate::support::{launch, workload};

const SIZES: [usize; 7] = [0, 1, 7, 8, 9, 33, 3001];

/// Whether `error` is the refusal, by name, of a type that the adapter lacks.
fn lacks_a_type(error: &Error, device: &Device) -> bool {
    let Error::Unsupported { reason, .. } = error else { return false };
    let names_a_type = reason.contains("needs f64") || reason.contains("needs 64-bit integers");
    reason.starts_with("kernel `") && reason.contains(&device.info().name) && names_a_type
}

/// Whether it is refused for more tables than wgpu's default limit.
fn lacks_buffers(error: &Error) -> bool {
    matches!(error, Error::Unsupported { reason, .. } if reason.contains("storage buffers"))
}

fn is_chain(workload: &Workload) -> bool {
    workload.name().starts_with("pixel_")
}

/// Every kernel and size in these `layouts` on `device` passes its check, and has the bits that `Aos` has on
/// `oracle`. Gives the kernels that the device refuses for a type, or for their tables.
fn matrix(device: &Device, oracle: &Device, layouts: &[AnyLayout]) -> Vec<String> {
    let mut refused = Vec::new();
    'kernels: for workload in soa_kernels::workloads() {
        // A GPU compiles some 50 programs for each layout of the pixel chain. `pixels.rs` mixes the others.
        let is_gpu = device.info().backend != Backend::Cpu;
        let is_sampled = is_gpu && is_chain(&workload) && !soa_testing::wants_all();
        let (layouts, step) = if is_sampled { (&layouts[..2], 3) } else { (layouts, 1) };
        // The largest first, since nothing is refused for no rows.
        for rows in SIZES.into_iter().rev().step_by(step) {
            let input = workload.generate(rows, rows as u64).unwrap();
            let expected = match launch(&input, oracle, &AnyLayout::Aos) {
                Err(error) if lacks_a_type(&error, oracle) || lacks_buffers(&error) => {
                    refused.push(workload.name().to_owned());
                    continue 'kernels;
                }
                result => result.unwrap_or_else(|error| panic!("{input:?}: {error}")),
            };
            for layout in layouts {
                let verdict = launch(&input, device, layout).and_then(|found| {
                    found.check().and_then(|()| found.check_same_bits(&expected))
                });
                verdict
                    .unwrap_or_else(|error| panic!("{input:?} as {layout} on {device:?}: {error}"));
            }
        }
    }
    refused
}

fn one_row_at_a_time() -> Device {
    Device::open("cpu:scalar").unwrap()
}

#[test]
fn every_instruction_set_gives_right_results_with_the_same_bits_in_every_layout() {
    soa_testing::not_in!(Unoptimised, "it is about the CPU");
    for cpu in Device::list(Backend::Cpu).unwrap() {
        assert!(
            matrix(&Device::open(&cpu.id).unwrap(), &one_row_at_a_time(), &crate::layouts())
                .is_empty()
        );
    }
}

#[test]
fn cuda_or_hip_gives_right_results_with_the_bits_of_the_cpu_in_every_layout() {
    for device in soa_testing::cuda_or_hip().into_iter().filter_map(soa_testing::device) {
        assert!(matrix(&device, &one_row_at_a_time(), &crate::layouts()).is_empty());
    }
}

#[test]
fn wgpu_gives_right_results_with_the_same_bits_in_every_layout() {
    let Some(wgpu) = soa_testing::device(Backend::Wgpu) else { return };
    let refused = matrix(&wgpu, &wgpu, &crate::layouts());
    assert!(refused.is_empty() || wgpu.info().kind == DeviceKind::Gpu, "{refused:?}");
}

/// The next test has the other layouts on such a device.
#[test]
fn so_it_does_with_default_limits_and_no_optional_feature_but_for_64_bit_types_and_many_tables() {
    let Some(least) = soa_testing::least_wgpu(None) else { return };
    let tracks = ["propagate_f64", "rotate_f64", "update_f64", "fit_f64"];
    assert_eq!(
        matrix(&least, &least, &[AnyLayout::Aos, AnyLayout::Soa]),
        [&tracks[..], &["pair_mass", "mixed_add", "stencil", "pixel_seeds", "pixel_tracks"]]
            .concat()
    );
}

/// Each kernel's tables take up to three segments here, and their bits do not change.
#[test]
fn wgpu_gives_the_same_bits_in_several_segments() {
    let Some(whole) = soa_testing::least_wgpu(None) else { return };
    for (workload, layout) in soa_kernels::workloads().iter().zip(crate::layouts().iter().cycle()) {
        // It indexes tables that would then take more buffers than these limits have.
        if is_chain(workload) {
            continue;
        }
        let input = workload.generate(3001, 1).unwrap();
        let expected = match launch(&input, &whole, layout) {
            Err(error) if lacks_a_type(&error, &whole) => continue,
            result => result.unwrap(),
        };
        let bytes = (input.rows() * workload.row_size() / 3).max(8192).next_multiple_of(256);
        let cut = soa_testing::least_wgpu(Some(bytes as u64)).unwrap();
        let verdict =
            launch(&input, &cut, layout).and_then(|found| found.check_same_bits(&expected));
        verdict.unwrap_or_else(|error| panic!("{input:?} as {layout}: {error}"));
    }
}

#[test]
fn three_million_tracks_get_the_cpus_answer_on_wgpu_in_every_layout() {
    let Some(wgpu) = soa_testing::least_wgpu(None) else { return };
    let workload = workload("propagate");
    let input = workload.generate(3_000_000, 1).unwrap();
    assert!(
        input.rows() * size_of::<soa_kernels::Track>() > 256 << 20,
        "it must fill over two bindings"
    );
    let [first, others @ ..] = crate::layouts();
    let expected = launch(&input, &wgpu, &first).unwrap();
    expected.check().unwrap();
    for layout in others {
        launch(&input, &wgpu, &layout).unwrap().check_same_bits(&expected).unwrap();
    }
}

#[test]
fn fast_arithmetic_passes_the_same_checks() {
    for device in soa_testing::gpu_devices() {
        for workload in soa_kernels::workloads() {
            let verdict = workload.verify(&device.with_math(Math::Fast), &AnyLayout::Soa, 3001);
            let verdict =
                verdict.or_else(|e| if lacks_a_type(&e, &device) { Ok(()) } else { Err(e) });
            verdict.unwrap_or_else(|error| panic!("{} on {device:?}: {error}", workload.name()));
        }
    }
}

/// The input is large enough to be shared among threads, and to hold rare rows for the check.
#[test]
fn the_bits_do_not_depend_on_the_threads() {
    soa_testing::not_in!(Unoptimised, "it is about the CPU");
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
