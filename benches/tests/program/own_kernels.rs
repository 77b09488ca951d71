//! The program with workloads of an outsider's own, right and wrong.

use std::process::ExitCode;

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::support::{Folder, LAYOUTS, cells, devices, is_timed, program_of};

#[derive(Clone, Copy, Record)]
struct Counter {
    value: u32,
    divisor: u32,
}

/// Faults on its own output, so that a launch on rows that were not restored shows.
#[kernel]
fn divide(counter: &mut Counter) {
    counter.value /= counter.divisor;
    counter.divisor = 0;
}

/// A workload for `divide` whose check expects `error` too much in row 7.
fn division(name: &str, error: u32) -> Workload {
    let generate = |rows: usize, _: &mut Rng| (vec![Counter { value: 12, divisor: 3 }; rows],);
    let check = move |(before,): &(Vec<Counter>,), (after,): &(Vec<Counter>,)| {
        for (row, (old, new)) in before.iter().zip(after).enumerate() {
            let expected = old.value / old.divisor + if row == 7 { error } else { 0 };
            if new.value != expected {
                return Err(Mismatch::new(row, "value", new.value, expected));
            }
        }
        Ok(())
    };
    Workload::new(name, divide::kernel(), generate, check)
}

fn program(arguments: &[&str]) -> (ExitCode, String) {
    program_of(&[division("off_by_one", 1), division("right", 0)], arguments.iter().copied())
}

#[test]
fn a_wrong_result_gets_no_time_and_exit_status_1() {
    for device in devices() {
        let (status, text) =
            program(&["run", "--kernel", "off_by_one", "--rows", "20", "--device", &device.id]);
        assert_eq!(status, ExitCode::from(1), "{text}");
        for layout in LAYOUTS {
            assert_eq!(cells(&text, layout), ["wrong: row 7, field `value`: found 4, expected 5"]);
        }
        assert!(!text.contains("winner") && !text.contains("median"), "{text}");
    }
}

#[test]
fn kernels_after_a_wrong_one_still_run() {
    let (status, text) = program(&["run", "--rows", "20", "--device", "cpu", "--layout", "soa"]);
    let timed: Vec<bool> = cells(&text, "soa").into_iter().map(is_timed).collect();
    assert_eq!((status, timed), (ExitCode::from(1), vec![false, true]), "{text}");
}

#[test]
fn every_sample_starts_from_the_input() {
    let (status, text) = program(&["run", "--kernel", "right", "--rows", "20", "--layout", "soa"]);
    assert!(status == ExitCode::SUCCESS && is_timed(cells(&text, "soa")[0]), "{text}");
}

#[test]
fn a_fault_is_a_failed_cell() {
    let (status, text) = program(&[
        "run",
        "--kernel",
        "right",
        "--rows",
        "20",
        "--device",
        "cpu",
        "--set=divisor=0",
    ]);
    assert_eq!(status, ExitCode::from(1), "{text}");
    assert_eq!(cells(&text, "aos"), ["failed: kernel `divide`, row 0: integer division by zero"]);
}

#[test]
fn a_fault_in_apply_gives_exit_status_1_and_no_file() {
    let folder = Folder::new().with("in.csv", "value,divisor\n6,2\n6,0\n");
    let [input, output] = ["in.csv", "out.csv"].map(|name| folder.path().join(name));
    let (from, to) = (input.to_str().unwrap(), output.to_str().unwrap());
    assert_eq!(program(&["apply", "right", "--input", from, "--output", to]).0, ExitCode::from(1));
    assert!(!output.exists());
}

#[test]
fn rows_that_are_prepared_from_other_rows_are_not_run_in_batches() {
    let workload = division("relative", 0).prepare(&[], |(counters,): &mut (Vec<Counter>,)| {
        let least = counters.iter().map(|counter| counter.value).min().unwrap_or(0);
        counters.iter_mut().for_each(|counter| counter.divisor = least);
        Ok(())
    });
    let folder =
        Folder::new().with("in.csv", format!("value,divisor\n{}2,1\n", "6,1\n".repeat(999)));
    let [input, output] = ["in.csv", "out.csv"].map(|name| folder.path().join(name));
    let apply = [
        "apply",
        "relative",
        "--input",
        input.to_str().unwrap(),
        "--output",
        output.to_str().unwrap(),
    ];
    let workloads = [workload];
    assert_eq!(
        program_of(&workloads, apply.into_iter().chain(["--memory=10kB"])).0,
        ExitCode::from(2)
    );
    assert_eq!(program_of(&workloads, apply).0, ExitCode::SUCCESS);
    assert_eq!(folder.columns("out.csv")["value"][0], 3.0);
}

#[test]
fn a_wrong_result_fails_a_check_and_is_not_tuned() {
    let folder = Folder::new();
    let out = folder.path().join("out");
    let on_cpu = |command: &[&str]| {
        let flags =
            ["--kernel=off_by_one", "--rows=20", "--device=cpu", "--out", out.to_str().unwrap()];
        let (status, text) = program(&[command, &flags].concat());
        assert!(status == ExitCode::from(1) && text.contains("row 7, field"), "{text}");
    };
    on_cpu(&["tune"]);
    assert!(!out.exists());
    on_cpu(&["check", "--large=1kB"]);
}

#[test]
fn a_wrong_result_is_stored_without_a_time_and_still_fails_a_resumed_run() {
    let folder = Folder::new();
    let out = folder.path().join("o");
    for _ in 0..2 {
        let flags = [
            "run",
            "--rows=20",
            "--device=cpu",
            "--layout=soa",
            "--resume",
            "--out",
            out.to_str().unwrap(),
        ];
        assert_eq!(program(&flags).0, ExitCode::from(1));
    }
    let wrong = &folder.results("o")[0];
    assert!(wrong["status"] == "wrong" && wrong.get("median_ns").is_none(), "{wrong:#}");
    assert_eq!(wrong["reason"], "row 7, field `value`: found 4, expected 5");
}
