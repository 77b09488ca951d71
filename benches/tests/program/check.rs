//! `check`.

use soa_core::DeviceKind;

use crate::support::{Folder, assert_refused, devices};

const SMALL: &str = "check --kernel select_tracks --layout aos,aosoa8 --rows 70 --large 1MB";

#[test]
fn the_report_has_the_machine_each_kernel_and_each_probe() {
    for device in devices() {
        let folder = Folder::new();
        let text = folder.succeed(&format!("{SMALL} --device {}", device.id));
        let report = folder.text("gpu-report.md");
        assert!(text.starts_with(&report), "{text}");
        let heading = format!("## {device}");
        for words in ["rustc 1.", &heading, "| select_tracks, fast | ok", "8 ok, 0 beyond"] {
            assert!(report.contains(words), "{words} in {report}");
        }
        assert_eq!(report.contains("no real GPU"), device.kind != DeviceKind::Gpu);
    }
}

#[test]
fn a_report_is_replaced_only_when_that_is_asked_for() {
    let folder = Folder::new().with("gpu-report.md", "earlier");
    assert_refused(&folder, &format!("{SMALL} --device cpu"), &["gpu-report.md", "--force"]);
    assert_eq!(folder.text("gpu-report.md"), "earlier");
    folder.succeed(&format!("{SMALL} --device cpu --force"));
    assert!(folder.text("gpu-report.md").contains("Summary"));
}

#[test]
fn without_a_real_gpu_it_says_why_and_writes_nothing() {
    let folder = Folder::new();
    if !folder.succeed("devices --json").contains("\"kind\": \"gpu\"") {
        assert_refused(&folder, "check", &["no real GPU", "wgpu", "cuda"]);
        assert!(!folder.path().join("gpu-report.md").exists());
    }
}

#[test]
#[cfg(feature = "cuda")]
fn a_driver_that_fails_is_reported_to_the_end() {
    if !crate::support::has_stand_in(soa_core::Backend::Cuda) {
        return;
    }
    let folder = Folder::new().env("SOA_STAND_IN_FAIL", "cuLaunchKernel:719");
    assert_eq!(folder.run(&format!("{SMALL} --device cuda")).status, Some(1));
    let report = folder.text("gpu-report.md");
    assert!(report.contains("| failed: 70 rows as aos") && report.contains("0 ok"), "{report}");
    assert!(report.contains("1 wrong or failed. A lost device left 7 undone"), "{report}");
}

#[test]
fn shards_share_the_checks() {
    let checks = |shard: &str| {
        let text = Folder::new().succeed(&format!("{SMALL} --device cpu --out - --shard {shard}"));
        let names = text.lines().filter_map(|line| Some(line.split_once(" | ok")?.0.to_owned()));
        Vec::from_iter(names)
    };
    let all = checks("0/1");
    assert_eq!(checks("1/3"), [1, 4, 7].map(|nth| all[nth].clone()));
}
