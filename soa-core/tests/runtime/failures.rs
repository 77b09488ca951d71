//! Each way that CUDA or HIP can fail is an error that names the cause and the remedy.

use soa_core::Error;
use soa_core::prelude::*;

use crate::controls::fail_call;
use crate::fixtures::{Hit, assert_mentions, gpus, hits, shift, upload, xs};
use crate::isolation::{backend, either, isolated, name, open};

pub fn assert_does_not_open(words: &[&str]) {
    let error = Device::open(name()).unwrap_err();
    assert!(matches!(error, Error::NoDevice { .. }), "{error:?}");
    assert_mentions(error, words);
}

fn assert_does_not_launch(words: &[&str]) {
    let device = open();
    let mut table = upload(&device, &hits(2));
    let error = shift::launch(&device, &mut table, 1.0).unwrap_err();
    assert!(matches!(error, Error::Device { .. }), "{error:?}");
    assert_mentions(error, words);
    assert_eq!(xs(&table), [0.0, 1.0]);
}

pub fn assert_shift_works(name: &str) {
    let device = Device::open(name).unwrap();
    let mut table = upload(&device, &hits(2));
    shift::launch(&device, &mut table, 0.5).unwrap();
    assert_eq!(xs(&table), [0.5, 1.5]);
}

fn monitor() -> &'static str {
    either("nvidia-smi", "rocm-smi")
}

#[test]
fn a_machine_without_a_gpu_says_so() {
    isolated(&[("SOA_STAND_IN_DEVICES", "0")], || {
        assert_does_not_open(&[
            "finds no GPU",
            either("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"),
        ])
    });
}

#[test]
fn a_failure_halfway_through_opening_leaks_nothing() {
    let variables = [("SOA_STAND_IN_FAIL", "cuStreamCreateWithPriority:2")];
    isolated(&variables, || {
        assert_does_not_open(&[
            either("CUDA_ERROR_OUT_OF_MEMORY", "hipErrorOutOfMemory"),
            monitor(),
        ])
    });
}

#[test]
fn gpus_are_opened_by_number() {
    isolated(&[("SOA_STAND_IN_DEVICES", "2")], || {
        let [zero, one, two] = [0, 1, 2].map(|number| format!("{}:{number}", name()));
        let all = Device::list(backend()).unwrap();
        assert_eq!(all.iter().map(|info| &info.id).collect::<Vec<_>>(), [&zero, &one]);
        let first = upload(&Device::open(&zero).unwrap(), &hits(1));
        assert_shift_works(&one);
        assert_eq!(xs(&first), [0.0]);
        assert_mentions(Device::open(&two).unwrap_err(), &[&two, &zero, &one]);
    });
}

#[test]
fn a_compile_error_comes_with_the_kernel_and_the_log() {
    let variables = [("SOA_STAND_IN_CXX", "g++ -DthreadIdx=broken.broken")];
    isolated(&variables, || {
        assert_does_not_launch(&[
            "kernel `shift`",
            either("NVRTC_ERROR_COMPILATION", "HIPRTC_ERROR_COMPILATION"),
            "broken",
        ])
    });
}

#[test]
fn code_that_the_driver_refuses_points_to_the_versions() {
    let variables = [("SOA_STAND_IN_FAIL", "cuModuleLoadDataEx:200")];
    isolated(&variables, || {
        assert_does_not_launch(&[
            "kernel `shift`",
            either("CUDA_ERROR_INVALID_IMAGE", "hipErrorInvalidImage"),
            either("SOA_NVRTC", "SOA_HIPRTC"),
        ])
    });
}

#[test]
fn a_refused_launch_names_the_kernel() {
    let variables = [("SOA_STAND_IN_FAIL", "cuLaunchKernel:701")];
    isolated(&variables, || {
        assert_does_not_launch(&[
            "`shift`",
            either("CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "hipErrorLaunchOutOfResources"),
        ])
    });
}

#[test]
fn a_failed_wait_gives_no_rows() {
    isolated(&[("SOA_STAND_IN_FAIL", "cuStreamSynchronize:214")], || {
        let table = upload(&open(), &hits(2));
        assert_mentions(
            table.download().unwrap_err(),
            &[
                either("CUDA_ERROR_ECC_UNCORRECTABLE", "hipErrorECCNotCorrectable"),
                "is lost",
                monitor(),
            ],
        );
    });
}

#[test]
fn each_sticky_error_costs_the_device_and_no_other_does() {
    // cust's enum has neither 226, 721 and 810 nor 46.
    let of_cuda = [214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911];
    isolated(&[], || {
        let sticky = either(&of_cuda[..], &[214, 700, 702, 710, 719]);
        for code in of_cuda.into_iter().chain([1, 46, 701, 999, 4321]) {
            let device = open();
            fail_call(3, code, false);
            let message = device.sync().unwrap_err().to_string();
            assert_mentions(&message, &[&code.to_string()]);
            let is_lost = sticky.contains(&code);
            assert_eq!(
                (device.is_lost(), message.contains("is lost")),
                (is_lost, is_lost),
                "{code}"
            );
        }
    });
}

#[test]
fn an_unknown_error_that_stays_costs_the_device() {
    isolated(&[], || {
        let device = open();
        fail_call(3, 999, true);
        assert_mentions(device.sync().unwrap_err(), &["999", "is lost"]);
        assert!(device.is_lost());
    });
}

#[test]
fn the_device_stays_usable_after_running_out_of_memory() {
    isolated(&[("SOA_STAND_IN_MEMORY", "20000")], || {
        let device = open();
        let table: Table<Hit, Aos> = hits(1000).into_iter().collect();
        let first = device.upload(&table).unwrap();
        for (budget, words) in
            [(20_000, "4000 of its budget of 20000"), (u64::MAX, "4000 of 20000")]
        {
            assert_eq!(device.memory_budget(), budget);
            let error = device.upload(&table).unwrap_err();
            assert!(matches!(error, Error::OutOfMemory { .. }), "{error:?}");
            assert_mentions(error, &["1000 rows of `Hit`", "16000 bytes", words, "drop"]);
            device.set_memory_budget(u64::MAX);
        }
        drop(first);
        assert_eq!(xs(&device.upload(&table).unwrap())[999], 999.0);
    });
}

#[test]
fn memory_that_cannot_be_pinned_is_named() {
    isolated(&[("SOA_STAND_IN_FAIL", "cuMemAllocHost_v2:2")], || {
        let table: Table<Hit> = hits(1).into_iter().collect();
        let error = open().upload(&table).unwrap_err();
        assert_mentions(error, &["out of memory on the host", "pinning", "ulimit -l"]);
    });
}

#[derive(Clone, Copy, Record)]
struct Weights {
    values: [f64; 520],
}

#[kernel]
fn weigh(hit: &mut Hit, weights: Weights) {
    for i in 0..520 {
        hit.x += weights.values[i] as f32;
    }
}

#[test]
fn more_uniforms_than_a_launch_takes_are_refused_by_name() {
    for device in gpus() {
        let mut table = upload(&device, &hits(1));
        let weights = Weights { values: [1.0; 520] };
        let error = weigh::launch(&device, &mut table, weights).unwrap_err();
        assert!(matches!(error, Error::Unsupported { .. }), "{error:?}");
        assert_mentions(error, &["`weigh`", "4096", "Rows<T>"]);
    }
}
