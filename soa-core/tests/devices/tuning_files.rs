//! Tunings on disk.

use std::fs;

use soa_core::prelude::*;
use soa_core::{Backend, DeviceInfo, LaunchShape, Tuning};

use crate::shapes::shape;
use crate::support::divide;

/// Their shapes are made up.
const VERSION_1: &str = include_str!("tuning-v1.json");
const VERSION_2: &str = include_str!("tuning-v2.json");
const FILE: &str = "cuda-nvidia-h100-80gb-hbm3.json";

fn gpu(name: &str) -> DeviceInfo {
    let mut info = Device::open("cpu").unwrap().info().clone();
    (info.backend, info.name) = (Backend::Cuda, name.into());
    info
}

fn h100() -> DeviceInfo {
    gpu("NVIDIA H100 80GB HBM3")
}

#[test]
fn a_file_of_version_1_opens_whole_and_only_for_its_device() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(FILE), VERSION_1).unwrap();
    let mut expected = Tuning::new(&h100());
    expected
        .set(divide::kernel(), &Aosoa::<32>, Math::Fast, 1_000_000, shape(128, 2, Some(8)))
        .unwrap();
    expected
        .set(divide::kernel(), &Grouped::default(), Math::Exact, 4000, LaunchShape::default())
        .unwrap();
    assert_eq!(Tuning::load(&h100(), Some(folder.path())).unwrap(), expected);
    assert!(Tuning::load(&gpu("Tesla T4"), Some(folder.path())).unwrap().is_empty());
    // Storing writes the file anew, in the latest version.
    Tuning::new(&h100()).store(Some(folder.path())).unwrap();
    assert_eq!(Tuning::load(&h100(), Some(folder.path())).unwrap(), expected);
}

#[test]
fn a_file_of_version_2_opens_whole_and_is_what_is_written() {
    let (folder, mut cpu) =
        (tempfile::tempdir().unwrap(), Device::open("cpu").unwrap().info().clone());
    (cpu.name, cpu.detail) = ("AMD EPYC 7763 64-Core Processor".into(), "avx2, 64 threads".into());
    let (mut tuning, mut shape) = (Tuning::new(&cpu), LaunchShape::default());
    (shape.chunk, shape.simd) = (Some(8192), Some(false));
    tuning.set(divide::kernel(), &Aos, Math::Exact, 1_000_000, shape).unwrap();
    let path = tuning.store(Some(folder.path())).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), VERSION_2);
    assert_eq!(Tuning::load(&cpu, Some(folder.path())).unwrap(), tuning);
}

#[test]
fn a_file_for_hip_serves_its_processor_under_any_features_and_rocm() {
    let amd = |detail: &str| {
        let mut info = gpu("AMD Radeon Graphics");
        (info.backend, info.detail) = (Backend::Hip, detail.into());
        info
    };
    let folder = tempfile::tempdir().unwrap();
    let mut tuning = Tuning::new(&amd("gfx90a:sramecc+:xnack-, HIP 6.3, hiprtc 6.3"));
    tuning.set(divide::kernel(), &Aos, Math::Exact, 4000, shape(128, 2, None)).unwrap();
    tuning.store(Some(folder.path())).unwrap();
    let load = |detail| Tuning::load(&amd(detail), Some(folder.path())).unwrap();
    assert_eq!(load("gfx90a:sramecc+:xnack+, HIP 7.1, hiprtc 7.1"), tuning);
    assert!(load("gfx1100, HIP 6.3, hiprtc 6.3").is_empty());
}

#[test]
fn those_who_store_at_once_lose_none_of_each_others_shapes() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("new/folder");
    let store = |rows: usize| {
        let mut tuning = Tuning::new(&h100());
        tuning.set(divide::kernel(), &Soa, Math::Exact, rows, shape(64, 2, None)).unwrap();
        assert_eq!(tuning.store(Some(&folder)).unwrap(), folder.join(FILE));
    };
    std::thread::scope(|scope| (1..=8).for_each(|rows| _ = scope.spawn(move || store(rows))));
    assert_eq!(Tuning::load(&h100(), Some(&folder)).unwrap().len(), 8);
}

#[test]
fn a_file_that_is_not_understood_is_named_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE);
    let cases = [
        (VERSION_1[..200].to_owned(), "is no tuning file"),
        (r#"{"format_version": 3}"#.into(), "format version 3"),
        (VERSION_1.replace("128", "100"), "`block` must be"),
        (VERSION_1.replace("\"block", "\"blocks"), "unknown field `blocks`"),
        (VERSION_1.replace("aosoa32", "aoaoa"), "unknown layout"),
        (VERSION_1.replace("H100", "H200"), "is for \"cuda, NVIDIA H200"),
    ];
    for (text, words) in cases {
        fs::write(&path, &text).unwrap();
        let loaded = Tuning::load(&h100(), Some(folder.path())).unwrap_err();
        let stored = Tuning::new(&h100()).store(Some(folder.path())).unwrap_err();
        for message in [loaded.to_string(), stored.to_string()] {
            assert!(message.contains(FILE) && message.contains(words), "{message}");
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}
