//! Finding hiprtc, and keeping what it has compiled. The stand-in plays each install.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use soa_core::Backend;
use soa_core::prelude::*;
use soa_core::raw::hip::HipCompiler;

use crate::fixtures::{assert_mentions, hits, shift, upload};
use crate::isolation::{isolated_on, set_variable};

const PREFIXES: [&str; 3] = ["ROCM_PATH", "HIP_PATH", "CONDA_PREFIX"];

/// Runs `body` with no variable that names a hiprtc. It gets a function that makes a prefix with one
/// of a version such as `6.3`.
fn with_installs(body: impl FnOnce(&dyn Fn(&str) -> String)) {
    isolated_on(Backend::Hip, &PREFIXES.map(|name| (name, "")), || {
        let (stand_in, root) = (env::var_os("SOA_HIPRTC").unwrap(), tempfile::tempdir().unwrap());
        set_variable("SOA_HIPRTC", "");
        body(&|version| {
            let (prefix, major) = (root.path().join(version), &version[..1]);
            let file = prefix.join(format!("lib/libhiprtc.so.{version}.1"));
            fs::create_dir_all(prefix.join("lib")).unwrap();
            fs::copy(&stand_in, &file).unwrap();
            symlink(file, prefix.join(format!("lib/libhiprtc.so.{major}"))).unwrap();
            // The stand-in finds its headers and its runtime from its own place.
            for folder in ["kernels", "lib64"] {
                let home = Path::new(&stand_in).ancestors().nth(2).unwrap();
                symlink(home.join(folder), prefix.join(folder)).unwrap();
            }
            prefix.to_str().unwrap().to_owned()
        });
    });
}

fn compiler_of_device() -> String {
    Device::open("hip").unwrap().info().detail.rsplit(", ").next().unwrap().to_owned()
}

#[test]
fn each_variable_that_names_hiprtc_overrules_the_next() {
    with_installs(|install| {
        let variables = PREFIXES.into_iter().rev().chain(["SOA_HIPRTC"]);
        for (variable, version) in variables.zip(["7.3", "7.2", "7.1", "7.0"]) {
            set_variable(variable, install(version));
            assert_eq!(compiler_of_device(), format!("hiprtc {version}"), "{variable}");
        }
    });
}

#[test]
fn the_hiprtc_beside_the_runtime_comes_before_any_other() {
    with_installs(|install| {
        let runtime = Path::new(&install("7.1")).join("lib/libamdhip64.so.7");
        fs::copy(env::var_os("SOA_HIP").unwrap(), &runtime).unwrap();
        set_variable("SOA_HIP", runtime);
        set_variable("ROCM_PATH", install("7.2"));
        let listed = Device::list(Backend::Hip).unwrap();
        assert!(listed[0].detail.ends_with("hiprtc 7.1"), "{listed:?}");
    });
}

#[test]
fn the_newest_hiprtc_that_the_runtime_can_load_is_taken() {
    with_installs(|install| {
        set_variable("SOA_STAND_IN_ROCM", "6");
        set_variable("ROCM_PATH", install("6.4"));
        set_variable("HIP_PATH", install("7.0"));
        assert_eq!(compiler_of_device(), "hiprtc 6.4");
        assert_eq!(HipCompiler::find("gfx90a").unwrap().name(), "hiprtc 7.0");
    });
}

#[test]
fn a_machine_without_hiprtc_is_told_what_to_install() {
    with_installs(|install| {
        let Err(error) = HipCompiler::find("gfx90a") else {
            return soa_testing::skip("this needs a machine without ROCm");
        };
        assert_mentions(error, &["is not found; install ROCm 6 or 7", "SOA_HIPRTC"]);
        set_variable("ROCM_PATH", install("5.7"));
        assert_mentions(Device::open("hip").unwrap_err(), &["libhiprtc.so.5 is older", "install"]);
    });
}

#[test]
fn a_hiprtc_that_will_not_do_is_named() {
    with_installs(|install| {
        set_variable("SOA_STAND_IN_ROCM", "6");
        let refusal = |path: &str| {
            set_variable("SOA_HIPRTC", path);
            Device::open("hip").unwrap_err()
        };
        assert_mentions(refusal("/no/such/libhiprtc.so"), &["SOA_HIPRTC", "No such file"]);
        assert_mentions(refusal("libm.so.6"), &["libm.so.6 lacks hiprtc"]);
        assert_mentions(refusal(&install("7.0")), &["libhiprtc.so.7", "too new", "ROCm 6"]);
        let old = install("5.7");
        for path in [format!("{old}/lib/libhiprtc.so.5"), old] {
            assert_mentions(refusal(&path), &["libhiprtc.so.5", "older than the ROCm 6"]);
        }
        set_variable("SOA_STAND_IN_GFX", "gfx950:sramecc+");
        assert_mentions(refusal(&install("6.3")), &["hiprtc 6.3 does not compile for `gfx950"]);
    });
}

#[test]
fn a_real_hiprtc_without_its_comgr_is_an_error() {
    isolated_on(Backend::Hip, &[], || {
        let Some(real) = soa_testing::real_rocm() else { return };
        let folder = tempfile::tempdir().unwrap();
        for file in real.join("lib").read_dir().unwrap().map(Result::unwrap) {
            let (name, to) = (file.file_name(), folder.path().join(file.file_name()));
            match name.to_str().unwrap() {
                "libhiprtc.so.6" => _ = fs::copy(file.path(), to).unwrap(),
                "libamd_comgr.so.2" => fs::write(to, "").unwrap(),
                name if name.starts_with("libamd_comgr") => {}
                _ => symlink(file.path(), to).unwrap(),
            }
        }
        let error = HipCompiler::load(folder.path()).err().expect("it cannot compile");
        assert_mentions(error, &["needs ROCm's comgr", "libamd_comgr.so.2"]);
    });
}

#[test]
fn each_option_feature_and_build_of_hiprtc_has_its_own_cache_entry() {
    with_installs(|install| {
        let entries_after = |math| {
            let device = Device::open("hip").unwrap().with_math(math);
            shift::launch(&device, &mut upload(&device, &hits(2)), 0.5).unwrap();
            let cache = PathBuf::from(env::var_os("SOA_CACHE_DIR").unwrap());
            cache.join("hip-1").read_dir().unwrap().count()
        };
        let prefix = install("6.3");
        set_variable("SOA_HIPRTC", &prefix);
        assert_eq!([Math::Exact, Math::Fast, Math::Exact].map(entries_after), [1, 2, 2]);
        set_variable("SOA_STAND_IN_GFX", "gfx90a:sramecc+:xnack+");
        assert_eq!(entries_after(Math::Exact), 3);
        set_variable("HIPRTC_COMPILE_OPTIONS_APPEND", "-g");
        assert_eq!(entries_after(Math::Exact), 4);
        // Another build has been installed under the same name.
        let file = fs::File::open(Path::new(&prefix).join("lib/libhiprtc.so.6")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        assert_eq!(entries_after(Math::Exact), 5);
    });
}
