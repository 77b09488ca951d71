//! The program with kernels that accumulate by index, fill a histogram with an axis, or read a total.

use std::process::ExitCode;

use soa_core::axis::Regular;
use soa_core::op;
use soa_core::prelude::*;
use soa_core::workload::{Chain, Mismatch, Rng, Workload};

use crate::support::{Folder, cells, devices, is_timed};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Deposit {
    x: f32,
    charge: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Half {
    charge: f32,
}

#[kernel]
fn fill(deposit: &Deposit, profile: &mut Histogram<Regular>) {
    profile.fill_weighted(deposit.x, deposit.charge);
}

#[kernel]
fn subtract(deposit: &Deposit, profile: &Histogram<Regular>, halves: &mut Scatter<Half, op::Add>) {
    let charge = deposit.charge - profile.value(profile.find_bin(deposit.x));
    halves.add((deposit.x >= 2.0) as u32, Half { charge });
}

type Filled = (Vec<Deposit>, Histogram<Regular>);
type Subtracted = (Vec<Deposit>, Histogram<Regular>, Vec<Half>);

/// The charges are whole numbers, so that the plain functions round nothing.
fn workloads() -> [Workload; 3] {
    let generate = |rows: usize, rng: &mut Rng| -> Filled {
        let mut deposit = || Deposit { x: rng.below(5) as f32, charge: rng.below(9) as f32 - 2.0 };
        ((0..rows).map(|_| deposit()).collect(), Histogram::regular(2, 0.0, 4.0).unwrap())
    };
    let with_halves = move |rows: usize, rng: &mut Rng| -> Subtracted {
        let (deposits, profile) = generate(rows, rng);
        (deposits, profile, vec![Half::default(); 2])
    };
    let verdict = |is_right: bool| is_right.then_some(()).ok_or(Mismatch::new(0, "all", 0, 1));
    let check_filled = move |before: &Filled, after: &Filled| {
        let (deposits, mut profile) = before.clone();
        deposits.iter().for_each(|deposit| fill(deposit, &mut profile));
        verdict(profile == after.1)
    };
    let check = move |before: &Subtracted, after: &Subtracted| {
        let (deposits, mut profile, mut halves) = before.clone();
        deposits.iter().for_each(|deposit| fill(deposit, &mut profile));
        deposits.iter().for_each(|one| subtract(one, &profile, &mut Scatter::from(&mut halves)));
        verdict(profile == after.1 && halves == after.2)
    };
    let both = Chain::new(fill::kernel()).then(subtract::kernel());
    [
        Workload::new("fill", fill::kernel(), generate, check_filled),
        Workload::chain("both", both, with_halves, check),
        Workload::new("subtract", subtract::kernel(), with_halves, |_, _| Ok(())),
    ]
}

/// Its exit status, and all that it prints. `@` stands for the folder.
fn program(folder: &Folder, arguments: &str) -> (ExitCode, String) {
    let path = folder.path().to_str().unwrap();
    let arguments = ["bench"].into_iter().chain(arguments.split(' '));
    let arguments = Vec::from_iter(arguments.map(|argument| argument.replace('@', path)));
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    let status = soa_bench::main_with(&workloads(), arguments, &mut out, &mut errors);
    (status, String::from_utf8([out, errors].concat()).unwrap())
}

#[test]
fn such_a_chain_is_checked_timed_and_inspected() {
    let folder = Folder::new();
    for device in devices() {
        let (status, text) = program(
            &folder,
            &format!("run --kernel both --rows 50 --layout soa --device {}", device.id),
        );
        assert_eq!(status, ExitCode::SUCCESS, "{text}");
        // The stand-in times nothing.
        assert!(
            matches!(cells(&text, "soa")[..], [cell] if cell == "ok" || is_timed(cell)),
            "{text}"
        );
    }
    let (status, text) = program(&folder, "inspect both");
    assert_eq!(status, ExitCode::SUCCESS, "{text}");
    assert!(text.contains("halves"), "{text}");
}

#[test]
fn a_histogram_is_written_with_its_edges_also_in_batches() {
    let rows = "-1,2\n0,0.5\n1.5,-2\n2,3\nNaN,1\n".repeat(1000);
    let folder = Folder::new().with("in.csv", format!("x,charge\n{rows}"));
    for options in ["", " --memory=20kB"] {
        let arguments = format!("apply fill --input @/in.csv --output @/out.csv{options}");
        let (status, text) = program(&folder, &arguments);
        assert_eq!(status, ExitCode::SUCCESS, "{text}");
        let columns = folder.columns("out.csv");
        assert_eq!(columns["low"][..4], [f64::NEG_INFINITY, 0.0, 2.0, 4.0]);
        assert_eq!(columns["value"], [2000.0, -1500.0, 3000.0, 0.0, 1000.0]);
        assert_eq!(columns["variance"], [4000.0, 4250.0, 9000.0, 0.0, 1000.0]);
    }
}

#[test]
fn a_total_that_is_read_comes_from_an_earlier_kernel_and_from_all_rows() {
    let folder = Folder::new().with("in.csv", "x,charge\n0,1\n1,2\n3,5\n");
    let folder = folder.with("halves.csv", "charge\n0\n0.5\n");
    let apply = |kernel: &str| {
        let files = "--input @/in.csv --input halves=@/halves.csv --output @/out.csv";
        program(&folder, &format!("apply {kernel} {files}"))
    };
    let (status, text) = apply("both");
    assert_eq!(status, ExitCode::SUCCESS, "{text}");
    assert_eq!(folder.columns("out.halves.csv")["charge"], [-3.0, 0.5]);
    for (kernel, cause) in [
        ("subtract", "it reads the total `profile`, which no file gives"),
        ("both --memory=20kB", "`profile` is a total that one kernel adds to and another reads"),
    ] {
        let (status, text) = apply(kernel);
        assert!(status == ExitCode::from(2) && text.contains(cause), "{text}");
    }
}
