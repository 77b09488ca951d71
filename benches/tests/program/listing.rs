//! `devices`, `list` and `--help`.

use serde_json::Value;

use crate::support::{Folder, devices};

#[test]
fn each_backend_has_a_device_or_a_reason() {
    let json: Value = serde_json::from_str(&Folder::new().succeed("devices --json")).unwrap();
    let (present, absent) =
        (json["devices"].as_array().unwrap(), json["absent"].as_array().unwrap());
    for backend in ["cpu", "wgpu", "cuda"] {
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
fn list_shows_each_kernel_with_its_parameters() {
    let text = Folder::new().succeed("list");
    assert!(text.contains("propagate(track: &mut Track, "), "{text}");

    let json: Value = serde_json::from_str(&Folder::new().succeed("list --json")).unwrap();
    for name in ["propagate", "pair_mass", "pos_vel"] {
        assert!(json["kernels"].as_array().unwrap().iter().any(|k| k["name"] == name), "{name}");
    }
}

#[test]
fn help_is_no_error() {
    assert!(Folder::new().succeed("run --help").contains("--input <[NAME=]FILE>"));
}
