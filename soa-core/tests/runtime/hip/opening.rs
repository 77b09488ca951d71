//! Finding AMD's runtime and its GPUs, and what is said of a runtime that will not do.

use std::path::{Path, PathBuf};
use std::{env, fs};

use soa_core::Backend::Hip;

use crate::failures::{assert_does_not_open, assert_shift_works};
use crate::isolation::{isolated_on, open, set_variable};

const PREFIXES: [&str; 3] = ["ROCM_PATH", "HIP_PATH", "CONDA_PREFIX"];

fn opening_fails(variables: &[(&str, &str)], words: &[&str]) {
    isolated_on(Hip, variables, || assert_does_not_open(words));
}

/// Gives `body` the stand-in's file and an empty folder, in a child whose variables name no runtime.
fn unnamed(variables: &[(&str, &str)], body: impl FnOnce(&Path, &Path)) {
    isolated_on(Hip, &[&PREFIXES.map(|name| (name, "")), variables].concat(), || {
        let stand_in = PathBuf::from(env::var_os("SOA_HIP").unwrap());
        set_variable("SOA_HIP", "");
        body(&stand_in, tempfile::tempdir().unwrap().path());
    });
}

/// Copies the stand-in to `file` in `folder`.
fn install(stand_in: &Path, folder: &Path, file: &str) -> PathBuf {
    let file = folder.join(file);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::copy(stand_in, &file).unwrap();
    file
}

fn is_loaded(file: &Path) -> bool {
    fs::read_to_string("/proc/self/maps").unwrap().contains(file.to_str().unwrap())
}

fn has_own_rocm() -> bool {
    let has_one = Path::new("/opt/rocm").exists();
    if has_one {
        soa_testing::skip("this machine has a ROCm of its own, which would be found");
    }
    has_one
}

#[test]
fn the_real_runtime_loads_and_has_every_function() {
    let Some(rocm) = soa_testing::real_rocm() else { return };
    // Conda's build needs its own C++ library, and the stand-in for CUDA would bring the system's first.
    let cpp = rocm.join("lib/libstdc++.so.6");
    let variables = [
        ("SOA_HIP", rocm.to_str().unwrap()),
        ("LD_PRELOAD", cpp.to_str().unwrap()),
        ("HIP_VISIBLE_DEVICES", "-1"),
    ];
    opening_fails(&variables, &["the HIP runtime finds no GPU", "/dev/kfd"]);
}

#[test]
fn a_missing_runtime_says_what_to_install() {
    unnamed(&[], |_, _| {
        if !has_own_rocm() {
            assert_does_not_open(&["libamdhip64, is not found; install ROCm 6 or 7", "SOA_HIP"]);
        }
    });
}

#[test]
fn a_named_runtime_that_is_missing_is_not_replaced() {
    opening_fails(
        &[("SOA_HIP", "/no/such.so")],
        &["SOA_HIP cannot", "/no/such.so", "No such file"],
    );
}

#[test]
fn another_library_is_not_taken_for_the_runtime() {
    opening_fails(&[("SOA_HIP", "libm.so.6")], &["libm.so.6 lacks hipRuntimeGetVersion"]);
}

#[test]
fn a_runtime_of_rocm_5_is_found_and_refused_by_name() {
    unnamed(&[("SOA_STAND_IN_ROCM", "5")], |stand_in, prefix| {
        install(stand_in, prefix, "lib/libamdhip64.so.5");
        set_variable("ROCM_PATH", prefix);
        if !has_own_rocm() {
            assert_does_not_open(&["libamdhip64.so.5 is that of ROCm 5.1", "install ROCm 6 or 7"]);
        }
    });
}

#[test]
fn a_runtime_of_rocm_8_is_refused_by_name() {
    opening_fails(&[("SOA_STAND_IN_ROCM", "8")], &["ROCm 8.1, which is not supported", "6 or 7"]);
}

#[test]
fn the_first_prefix_with_a_runtime_that_loads_wins_over_a_newer_one() {
    unnamed(&[], |stand_in, folder| {
        let files =
            ["0/lib/libamdhip64.so.7", "1/lib64/libamdhip64.so.6", "2/lib/libamdhip64.so.7"];
        let [damaged, second, third] = files.map(|file| install(stand_in, folder, file));
        fs::write(damaged, "").unwrap();
        for (nth, variable) in PREFIXES.into_iter().enumerate() {
            set_variable(variable, folder.join(nth.to_string()));
        }
        open();
        assert!(is_loaded(&second) && !is_loaded(&third));
    });
}

#[test]
fn a_missing_hiprtc_is_named() {
    opening_fails(&[("SOA_HIPRTC", "/no/such.so")], &["SOA_HIPRTC", "/no/such.so"]);
}

#[test]
fn a_gpu_that_hiprtc_does_not_know_is_named() {
    opening_fails(&[("SOA_STAND_IN_GFX", "gfx803")], &["does not compile for `gfx803`"]);
}

#[test]
fn rocm_6_runs_kernels_and_is_named() {
    isolated_on(Hip, &[("SOA_STAND_IN_ROCM", "6")], || {
        assert!(open().info().detail.starts_with("gfx90a:sramecc+:xnack-, HIP 6.1, hiprtc"));
        assert_shift_works("hip");
        crate::injection::replay(&open()).unwrap();
    });
}

#[test]
fn the_last_cache_is_the_one_behind_l2_where_there_is_one() {
    isolated_on(Hip, &[("SOA_STAND_IN_CACHE", "4194304")], || {
        let mebibytes = ["gfx906", "gfx942:sramecc+:xnack-", "gfx1100"].map(|target| {
            set_variable("SOA_STAND_IN_GFX", target);
            open().info().cache_bytes.unwrap() >> 20
        });
        assert_eq!(mebibytes, [4, 256, 96]);
    });
}
