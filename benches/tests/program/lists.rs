//! The program with a workload whose kernel takes its row's list.

use std::process::ExitCode;

use soa_core::DeviceKind;
use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::support::{Folder, LAYOUTS, cells, devices, is_timed, program_of};

#[derive(Clone, Copy, Record)]
struct Cell {
    charge: u32,
    pad: u16,
}

/// Faults on its own output, so that a launch on items that were not restored shows.
#[kernel]
fn invert(cells: &mut [Cell], full: u32) {
    for i in 0..cells.len() {
        cells[i].charge = full / cells[i].charge - 1;
    }
}

type Arguments = (Vec<Vec<Cell>>, u32);

fn program(arguments: &str) -> (ExitCode, String) {
    let generate = |rows: usize, _: &mut Rng| {
        ((0..rows).map(|row| vec![Cell { charge: 12, pad: 1 }; row % 4]).collect(), 12)
    };
    let check = |_: &Arguments, (after, _): &Arguments| {
        let wrong = after.iter().position(|list| list.iter().any(|cell| cell.charge != 0));
        wrong.map_or(Ok(()), |row| Err(Mismatch::new(row, "charge", "another", 0)))
    };
    program_of(&[Workload::new("invert", invert::kernel(), generate, check)], arguments.split(' '))
}

#[test]
fn it_is_checked_and_timed_in_every_layout() {
    for device in devices() {
        let (status, text) = program(&format!("run --rows 20 --time 0 --device {}", device.id));
        assert_eq!(status, ExitCode::SUCCESS, "{text}");
        let is_stand_in = device.kind == DeviceKind::StandIn;
        for result in LAYOUTS.map(|layout| cells(&text, layout)[0]) {
            assert!(if is_stand_in { result == "ok" } else { is_timed(result) }, "{text}");
        }
    }
}

#[test]
fn it_is_inspected_and_gets_advice() {
    let (status, text) = program("inspect invert");
    assert!(status == ExitCode::SUCCESS && text.contains("cells: &mut [Cell]"), "{text}");
    let (status, text) =
        program("advise --kernel invert --record Cell --device cpu --rows 20 --time 0");
    assert!(status == ExitCode::SUCCESS && text.contains("1 × invert"), "{text}");
}

#[test]
fn a_file_cannot_give_its_lists() {
    let folder = Folder::new().with("in.csv", "charge,pad\n6,2\n");
    let [input, output] = ["in.csv", "out.csv"].map(|name| folder.path().join(name));
    let arguments =
        format!("apply invert --input {} --output {}", input.display(), output.display());
    assert!(program(&arguments).0 == ExitCode::from(2) && !output.exists());
}
