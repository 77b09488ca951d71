//! `devices`, `list` and `--help`.

use serde_json::Value;

use crate::support::{Folder, devices};

#[test]
fn each_backend_has_a_device_or_a_reason() {
    let json = Folder::new().json("devices");
    let (present, absent) =
        (json["devices"].as_array().unwrap(), json["absent"].as_array().unwrap());
    for backend in ["cpu", "wgpu", "cuda", "hip"] {
        let has = |entries: &[Value]| entries.iter().any(|entry| entry["backend"] == backend);
        assert_ne!(has(present), has(absent), "{backend} in {json:#}");
    }
    for device in devices() {
        assert!(present.iter().any(|entry| entry["id"] == *device.id), "{device} in {json:#}");
    }
}

#[test]
#[cfg(not(feature = "cuda"))]
fn a_backend_that_was_not_built_says_how_to_get_it() {
    let text = Folder::new().succeed("devices");
    let line = text.lines().find(|line| line.starts_with("cuda")).unwrap();
    assert!(line.contains("absent") && line.contains("--features cuda"), "{text}");
}

#[test]
#[cfg(all(feature = "cuda", target_os = "linux"))]
fn a_build_with_cuda_starts_without_the_driver_and_says_that_it_is_absent() {
    let folder = Folder::new().env("LD_LIBRARY_PATH", "");
    let json = folder.json("devices");
    let absent = json["absent"].as_array().unwrap().iter().find(|entry| entry["backend"] == "cuda");
    match absent {
        Some(cuda) => assert!(cuda["reason"].as_str().unwrap().contains("install"), "{cuda}"),
        // Without the stand-in's folder, only a real driver can have been found.
        None => assert!(!json.to_string().contains("stand-in"), "{json:#}"),
    }
    folder.succeed("run --kernel pos_vel --rows 9 --layout soa --device auto");
}

#[test]
#[cfg(feature = "cuda")]
fn a_missing_compiler_is_a_reason_for_cuda_to_be_absent() {
    if soa_testing::device(soa_core::Backend::Cuda).is_some() {
        let text = Folder::new().env("SOA_NVRTC", "nowhere").succeed("devices");
        let line = text.lines().find(|line| line.starts_with("cuda")).unwrap();
        assert!(line.contains("absent") && line.contains("SOA_NVRTC"), "{text}");
    }
}

#[test]
fn list_shows_each_kernel_with_its_parameters() {
    let text = Folder::new().succeed("list");
    assert!(text.contains("propagate(track: &mut Track, "), "{text}");

    let json = Folder::new().json("list");
    for name in ["propagate", "pair_mass", "pos_vel"] {
        assert!(json["kernels"].as_array().unwrap().iter().any(|k| k["name"] == name), "{name}");
    }
}

#[test]
fn help_is_no_error() {
    assert!(Folder::new().succeed("run --help").contains("--input <[NAME=]FILE>"));
}
