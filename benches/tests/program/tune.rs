//! `tune` and `run --tuned`. Which shape wins depends on the clock, so no test asks.

use std::fs;

use serde_json::{Value, json};
use soa_core::DeviceKind;

use crate::support::{Folder, assert_refused, cells, devices};

const WORK: &str = "--kernel pos_vel --rows 5k --layout soa --threads 2";

#[test]
fn every_candidate_is_checked_and_a_real_device_gets_a_file_that_run_uses() {
    for device in devices() {
        let (folder, work) = (Folder::new(), format!("{WORK} --device {}", device.id));
        let text = folder.succeed(&format!("tune {work}"));
        let tried: usize = cells(&text, "soa")[0].split(' ').next().unwrap().parse().unwrap();
        assert!(tried >= if device.kind == DeviceKind::Cpu { 4 } else { 20 }, "{text}");
        let Some((_, file)) = text.trim_end().split_once("stored in ") else {
            assert_eq!(device.kind, DeviceKind::StandIn, "{text}");
            continue;
        };

        let mut stored: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        assert_eq!(
            (&stored["shapes"][0]["layout"], &stored["shapes"][0]["rows"]),
            (&json!("soa"), &json!(5000))
        );
        stored["shapes"][0]["chunk"] = json!(2222);
        fs::write(file, stored.to_string()).unwrap();
        for (flag, is_tuned) in [("--tuned", true), ("--tuned tuning", true), ("", false)] {
            let text = folder.succeed(&format!("run {work} {flag}"));
            assert_eq!(text.contains("chunk 2222"), is_tuned, "{text}");
        }
    }
}

#[test]
fn the_choice_of_lanes_on_aos_is_stored_by_tune_and_reported_by_run() {
    let (folder, work) =
        (Folder::new(), "--kernel pos_vel --rows 3k --layout aos,soa --device cpu");
    let text = folder.succeed(&format!("tune {work} --threads 1"));
    let file = text.trim_end().split_once("stored in ").unwrap().1;
    let mut stored: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    // A build without SIMD has no choice.
    let has_choice = !devices()[0].detail.starts_with("scalar");
    assert_eq!([0, 1].map(|nth| stored["shapes"][nth]["simd"].is_boolean()), [has_choice, false]);

    for (simd, words) in [(true, "ran aos in SIMD lanes"), (false, "ran aos a row at a time")] {
        stored["shapes"][0]["simd"] = json!(simd);
        fs::write(file, stored.to_string()).unwrap();
        let text = folder.succeed(&format!("run {work} --threads 1 --tuned --out {simd}"));
        assert_eq!(text.contains(words), has_choice, "{text}");
        let shares =
            folder.results(&simd.to_string()).into_iter().map(|one| one["simd_share"].as_f64());
        assert_eq!(Vec::from_iter(shares), [has_choice.then_some(f64::from(simd)), None]);
    }
}

#[test]
fn a_damaged_file_is_named_before_the_search_and_kept() {
    let folder = Folder::new();
    let text = folder.succeed(&format!("tune {WORK} --device cpu --out here"));
    let file = text.trim_end().split_once("stored in ").unwrap().1;
    let folder = folder.with(file, "{");
    assert_refused(&folder, &format!("tune {WORK} --device cpu --out here"), &[file]);
    assert_refused(&folder, &format!("run {WORK} --device cpu --tuned here"), &[file]);
    assert_eq!(folder.text(file), "{");
}

#[test]
fn a_run_that_finds_nothing_stored_says_so() {
    let finished = Folder::new().run(&format!("run {WORK} --device cpu --tuned"));
    assert!(finished.status == Some(0) && finished.stderr.contains("`tune`"), "{finished:#?}");
}
