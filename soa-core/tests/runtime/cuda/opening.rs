//! Finding NVIDIA's driver and NVRTC, and what is said of one that will not do.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::{env, fs};

use soa_core::Backend::Cuda;
use soa_core::prelude::*;

use crate::failures::{assert_does_not_open, assert_shift_works};
use crate::fixtures::{assert_mentions, hits, upload, xs};
use crate::isolation::isolated_on;

fn opening_fails(variables: &[(&str, &str)], words: &[&str]) {
    isolated_on(Cuda, variables, || assert_does_not_open(words));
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
    isolated_on(Cuda, &PREFIXES.map(|name| (name, "")), || {
        let prefix = tempfile::tempdir().unwrap();
        loads_nvrtc(&prefix.path().join(folder), (variable, prefix.path()));
    });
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
    isolated_on(Cuda, &[("SOA_NVRTC", "")], || {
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
    isolated_on(Cuda, &[("SOA_STAND_IN_ARCH", "120")], || assert_shift_works("cuda"));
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
    isolated_on(Cuda, &PREFIXES.map(|name| (name, "")), || {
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
fn the_callers_own_context_stays_current() {
    isolated_on(Cuda, &[("SOA_STAND_IN_DEVICES", "2")], || {
        let own = cust::quick_init().unwrap();
        assert_eq!(xs(&upload(&Device::open("cuda:1").unwrap(), &hits(1))), [0.0]);
        let mut current = std::ptr::null_mut();
        // SAFETY: the pointer is valid.
        unsafe { cust::sys::cuCtxGetCurrent(&raw mut current) };
        assert_eq!(current, own.as_raw());
    });
}
