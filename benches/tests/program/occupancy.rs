//! `occupancy`.

use serde_json::{Value, json};

use crate::support::{Folder, assert_refused, program_of};

#[test]
fn every_answer_of_nvidias_calculator_is_matched() {
    let Some(path) = soa_testing::shared("reference/occupancy.csv") else { return };
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = text.lines();
    assert_eq!(lines.next(), Some("gpu,cc,block_size,registers,shared_bytes,blocks_per_sm"));
    assert!(lines.clone().count() >= 4000);
    for line in lines {
        let [gpu, _, block, registers, shared, blocks] = Vec::from_iter(line.split(','))[..] else {
            panic!("{line}")
        };
        let flags =
            format!("--gpu {gpu} --block {block} --registers {registers} --shared {shared}");
        let (_, text) = program_of(&[], format!("occupancy {flags} --json").split(' '));
        let json: Value = serde_json::from_str(&text).expect(line);
        assert_eq!(json["blocks_per_sm"].to_string(), blocks, "{line}");
    }
}

#[test]
fn the_blocks_on_a_multiprocessor_come_with_their_limit() {
    let json = Folder::new().json("occupancy --gpu h100 --block 256 --registers 32 --shared 48KiB");
    assert_eq!((&json["blocks_per_sm"], &json["occupancy"]), (&json!(4), &json!(0.5)));
    assert_eq!((&json["limited_by"], &json["model"]), (&json!(["shared memory"]), &json!(true)));
}

#[test]
fn half_of_alices_grid_is_resident_on_an_mi50_at_nine_waves() {
    let arguments = "occupancy --gpu MI50 --block 512 --registers 28 --grid 540";
    let json = Folder::new().json(arguments);
    assert_eq!(json["warps_per_sm"], 4 * 9);
    assert_eq!(
        (&json["resident_threads"], &json["resident_share"]),
        (&json!(138_240), &json!(0.5))
    );
    let text = Folder::new().succeed(arguments);
    for words in ["not a measurement", "138,240", "50% of its 276,480", "limited by registers"] {
        assert!(text.contains(words), "{words} in {text}");
    }
}

#[test]
fn each_amd_gpu_holds_all_the_waves_of_its_compute_units() {
    // Compute units, their SIMD units, the waves on each, and the threads of a wave.
    let gpus = [
        ("MI100", 120 * 4 * 10 * 64),
        ("MI250X", 110 * 4 * 8 * 64),
        ("MI300X", 304 * 4 * 8 * 64),
        ("W7900", 96 * 2 * 16 * 32),
    ];
    for (gpu, threads) in gpus {
        let json = Folder::new().json(&format!("occupancy --gpu {gpu} --block 256 --registers 24"));
        assert_eq!(json["resident_threads"], threads, "{gpu}");
    }
}

#[test]
fn a_block_that_cannot_be_launched_is_an_answer_and_an_impossible_one_is_refused() {
    let folder = Folder::new();
    let text = folder.succeed("occupancy --gpu T4 --block 1024 --registers 128");
    assert!(text.contains("cannot be launched"), "{text}");
    assert_refused(&folder, "occupancy --gpu K80 --block 64 --registers 32", &["K80", "L40S"]);
    assert_refused(&folder, "occupancy --gpu T4 --block 0 --registers 32", &["--block"]);
    assert_refused(&folder, "occupancy --gpu T4 --block 1025 --registers 32", &["--block"]);
    assert_refused(&folder, "occupancy --gpu T4 --block 64 --registers 256", &["255"]);
    assert_refused(&folder, "occupancy --gpu MI300X --block 64 --registers 513", &["512"]);
    let scalar = "occupancy --gpu T4 --block 64 --registers 32 --scalar-registers 90";
    assert_refused(&folder, scalar, &["--scalar-registers", "T4"]);
}
