//! Each way that CUDA can fail is an error that names the cause and the remedy.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::{env, fs};

use soa_core::prelude::*;
use soa_core::{Backend, Error};

use crate::controls::fail_call;
use crate::fixtures::{Hit, assert_mentions, cuda, hits, shift, upload, xs};
use crate::isolation::isolated;

fn opening_fails(variables: &[(&str, &str)], words: &[&str]) {
    isolated(variables, || {
        let error = Device::open("cuda").unwrap_err();
        assert!(matches!(error, Error::NoDevice { .. }), "{error:?}");
        assert_mentions(error, words);
    });
}

fn launching_fails(variables: &[(&str, &str)], words: &[&str]) {
    isolated(variables, || {
        let device = Device::open("cuda").unwrap();
        let mut table = upload(&device, &hits(2));
        let error = shift::launch(&device, &mut table, 1.0).unwrap_err();
        assert!(matches!(error, Error::Device { .. }), "{error:?}");
        assert_mentions(error, words);
        assert_eq!(xs(&table), [0.0, 1.0]);
    });
}

fn assert_shift_works(name: &str) {
    let device = Device::open(name).unwrap();
    let mut table = upload(&device, &hits(2));
    shift::launch(&device, &mut table, 0.5).unwrap();
    assert_eq!(xs(&table), [0.5, 1.5]);
}

const PREFIXES: [&str; 5] = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX"];

/// Installs an NVRTC in `folder`, sets `variable`, and sees that one loaded.
fn loads_nvrtc(folder: &Path, (variable, value): (&str, &Path)) {
    let library = folder.join("libnvrtc.so.12");
    fs::create_dir_all(folder).unwrap();
    fs::copy(env::var_os("SOA_NVRTC").unwrap(), &library).unwrap();
    // SAFETY: this process runs one test, and nothing else in it reads the environment.
    unsafe {
        env::remove_var("SOA_NVRTC");
        env::set_var(variable, value);
    }
    Device::open("cuda").unwrap();
    let loaded = fs::read_to_string("/proc/self/maps").unwrap();
    assert!(loaded.contains(library.to_str().unwrap()), "another NVRTC was loaded");
}

/// NVRTC is in `folder` of a prefix that `variable` names.
fn nvrtc_is_found(variable: &str, folder: &str) {
    isolated(&PREFIXES.map(|name| (name, "")), || {
        let prefix = tempfile::tempdir().unwrap();
        loads_nvrtc(&prefix.path().join(folder), (variable, prefix.path()));
    });
}

#[test]
fn a_machine_without_a_gpu_says_so() {
    opening_fails(&[("SOA_STAND_IN_DEVICES", "0")], &["finds no GPU", "CUDA_VISIBLE_DEVICES"]);
}

#[test]
fn the_toolkits_stub_is_told_from_a_driver() {
    opening_fails(&[("SOA_STAND_IN_FAIL", "cuInit:34")], &["stub", "install the NVIDIA driver"]);
}

#[test]
fn a_mismatched_driver_is_named() {
    opening_fails(&[("SOA_STAND_IN_FAIL", "cuInit:803")], &["kernel module", "reboot"]);
}

#[test]
fn a_failure_halfway_through_opening_leaks_nothing() {
    let variables = [("SOA_STAND_IN_FAIL", "cuStreamCreateWithPriority:2")];
    opening_fails(&variables, &["CUDA_ERROR_OUT_OF_MEMORY", "nvidia-smi"]);
}

#[test]
fn a_missing_nvrtc_is_named() {
    let variables = [("SOA_NVRTC", "/no/such/libnvrtc.so")];
    opening_fails(&variables, &["SOA_NVRTC", "/no/such/libnvrtc.so", "No such file"]);
}

#[test]
fn another_library_is_not_taken_for_nvrtc() {
    opening_fails(&[("SOA_NVRTC", "libm.so.6")], &["libm.so.6 lacks nvrtcVersion"]);
}

#[test]
fn an_nvrtc_that_is_too_old_or_too_new_is_named() {
    isolated(&[("SOA_NVRTC", "")], || {
        if Device::open("cuda").is_ok() {
            return soa_testing::skip("this machine has an NVRTC of its own, which is found first");
        }
        for (version, flaw) in [("10.2", "older than the 11.2"), ("13", "too new for this driver")]
        {
            let toolkit = tempfile::tempdir().unwrap();
            fs::create_dir(toolkit.path().join("lib64")).unwrap();
            fs::write(toolkit.path().join(format!("lib64/libnvrtc.so.{version}")), "").unwrap();
            // SAFETY: this process runs one test, and nothing else in it reads the environment.
            unsafe { env::set_var("CUDA_HOME", toolkit.path()) };
            let library = format!("libnvrtc.so.{version}");
            assert_mentions(Device::open("cuda").unwrap_err(), &[&library, flaw, "pip's"]);
        }
    });
}

#[test]
fn a_gpu_too_old_for_nvrtc_is_named() {
    opening_fails(&[("SOA_STAND_IN_ARCH", "35")], &["NVRTC 12.4", "sm_35", "an older one"]);
}

#[test]
fn a_gpu_newer_than_nvrtc_gets_ptx() {
    isolated(&[("SOA_STAND_IN_ARCH", "120")], || assert_shift_works("cuda"));
}

#[test]
fn nvrtc_is_found_in_a_toolkit() {
    nvrtc_is_found("CUDA_HOME", "lib64");
}

#[test]
fn nvrtc_is_found_in_a_conda_environment() {
    nvrtc_is_found("CONDA_PREFIX", "lib");
}

#[test]
fn nvrtc_is_found_in_a_pip_environment() {
    nvrtc_is_found("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib");
}

/// Puts a `program` that prints where it is on the `PATH`, through a link, with an NVRTC in `folder` beside it.
fn nvrtc_is_found_through(program: &str, folder: &str) {
    isolated(&PREFIXES.map(|name| (name, "")), || {
        let (prefix, links) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (file, packages) =
            (prefix.path().join("bin").join(program), prefix.path().join("here"));
        fs::create_dir(file.parent().unwrap()).unwrap();
        fs::write(&file, format!("#!/bin/sh\necho /no/such/folder\necho {packages:?}\n")).unwrap();
        fs::set_permissions(&file, PermissionsExt::from_mode(0o755)).unwrap();
        symlink(&file, links.path().join(program)).unwrap();
        loads_nvrtc(&prefix.path().join(folder), ("PATH", links.path()));
    });
}

#[test]
fn nvrtc_is_found_beside_nvcc() {
    nvrtc_is_found_through("nvcc", "lib64");
}

#[test]
fn nvrtc_is_found_among_the_packages_of_python() {
    nvrtc_is_found_through("python3", "here/nvidia/cuda_nvrtc/lib");
}

#[test]
fn gpus_are_opened_by_number() {
    isolated(&[("SOA_STAND_IN_DEVICES", "2")], || {
        let all = Device::list(Backend::Cuda).unwrap();
        assert_eq!(all.iter().map(|info| &info.id).collect::<Vec<_>>(), ["cuda:0", "cuda:1"]);
        let first = upload(&Device::open("cuda:0").unwrap(), &hits(1));
        assert_shift_works("cuda:1");
        assert_eq!(xs(&first), [0.0]);
        assert_mentions(Device::open("cuda:2").unwrap_err(), &["cuda:2", "cuda:0", "cuda:1"]);
    });
}

#[test]
fn a_compile_error_comes_with_the_kernel_and_the_log() {
    let variables = [("SOA_STAND_IN_CXX", "g++ -DthreadIdx=broken.broken")];
    launching_fails(&variables, &["kernel `shift`", "NVRTC_ERROR_COMPILATION", "broken"]);
}

#[test]
fn code_that_the_driver_refuses_points_to_the_versions() {
    let variables = [("SOA_STAND_IN_FAIL", "cuModuleLoadDataEx:200")];
    launching_fails(&variables, &["kernel `shift`", "CUDA_ERROR_INVALID_IMAGE", "SOA_NVRTC"]);
}

#[test]
fn a_refused_launch_names_the_kernel() {
    let variables = [("SOA_STAND_IN_FAIL", "cuLaunchKernel:701")];
    launching_fails(&variables, &["`shift`", "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"]);
}

#[test]
fn a_failed_wait_gives_no_rows() {
    isolated(&[("SOA_STAND_IN_FAIL", "cuStreamSynchronize:214")], || {
        let table = upload(&Device::open("cuda").unwrap(), &hits(2));
        assert_mentions(
            table.download().unwrap_err(),
            &["CUDA_ERROR_ECC_UNCORRECTABLE", "is lost", "nvidia-smi"],
        );
    });
}

#[test]
fn each_sticky_error_costs_the_device_and_no_other_does() {
    // cust's enum has neither 226, 721 and 810 nor 46.
    let sticky = [214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911];
    isolated(&[], || {
        for code in sticky.into_iter().chain([1, 46, 701, 999, 4321]) {
            let device = Device::open("cuda").unwrap();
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
        let device = Device::open("cuda").unwrap();
        fail_call(3, 999, true);
        assert_mentions(device.sync().unwrap_err(), &["999", "is lost"]);
        assert!(device.is_lost());
    });
}

#[test]
fn the_device_stays_usable_after_running_out_of_memory() {
    isolated(&[("SOA_STAND_IN_MEMORY", "20000")], || {
        let device = Device::open("cuda").unwrap();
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
        let error = Device::open("cuda").unwrap().upload(&table).unwrap_err();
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
fn more_uniforms_than_cuda_takes_are_refused_by_name() {
    let Some(device) = cuda() else { return };
    let mut table = upload(&device, &hits(1));
    let weights = Weights { values: [1.0; 520] };
    let error = weigh::launch(&device, &mut table, weights).unwrap_err();
    assert!(matches!(error, Error::Unsupported { .. }), "{error:?}");
    assert_mentions(error, &["`weigh`", "4096", "Rows<T>"]);
}
