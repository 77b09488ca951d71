//! Lists whose types are erased. Their offsets are then a table like any other, and are checked.

use soa_core::prelude::*;
use soa_core::raw::{Argument, Input, RawDeviceTable, RawTable};
use soa_core::workload::{Mismatch, Workload};
use soa_core::{AnyLayout, Error};

use super::{Cell, layouts, modules};

#[kernel]
fn accumulate(cells: &mut [Cell], first: i32) {
    let mut sum = first;
    for i in 0..cells.len() {
        sum += cells[i].charge;
        cells[i].charge = sum;
    }
}

type Arguments = (Vec<Vec<Cell>>, i32);

/// Its check expects sums that start `off` higher than they do.
fn workload(off: i32) -> Workload {
    let check = move |(before, first): &Arguments, (after, _): &Arguments| {
        for (row, (before, after)) in before.iter().zip(after).enumerate() {
            let sum = before.iter().map(|cell| cell.charge).sum::<i32>() + first + off;
            if let Some(last) = after.last().filter(|last| last.charge != sum) {
                return Err(Mismatch::new(row, "charge", last.charge, sum));
            }
        }
        Ok(())
    };
    Workload::new("accumulate", accumulate::kernel(), |rows, _| (modules(rows).1, 3), check)
}

#[test]
fn a_workload_over_lists_is_checked_and_restored() {
    let (right, wrong) = (workload(0), workload(1));
    let input = right.generate(300, 1).unwrap();
    assert_eq!(input.rows(), 300);
    for device in soa_testing::best_devices() {
        let mut staged = input.stage(&device, &layouts()[0]).unwrap();
        staged.launch().and_then(|()| staged.restore()).and_then(|()| staged.launch()).unwrap();
        staged.download().unwrap().check().unwrap();
        assert!(matches!(wrong.verify(&device, &layouts()[0], 300), Err(Error::Wrong { .. })));
    }
}

#[test]
fn offsets_that_overlap_or_pass_the_items_are_refused() {
    let (workload, cpu) = (workload(0), Device::open("cpu").unwrap());
    for (second, words) in [
        (Offsets { start: 1, end: 4 }, "in `cells`, list 1 is the items 1..4"),
        (Offsets { start: 2, end: 5 }, "in `cells`, the lists hold 5 items, but the table has 4"),
    ] {
        let tables = [
            RawTable::from_slice(&[Offsets { start: 0, end: 2 }, second], AnyLayout::Aos),
            RawTable::from_slice(&[Cell::default(); 4], AnyLayout::Aos),
            RawTable::from_slice(&[3_i32], AnyLayout::Aos),
        ];
        let tables = tables.map(Result::unwrap);
        let [mut offsets, mut items] =
            [0, 1].map(|nth| RawDeviceTable::upload(&cpu, &tables[nth]).unwrap());
        let arguments = vec![
            Argument::Table(&mut offsets),
            Argument::Table(&mut items),
            Argument::Uniform(&tables[2]),
        ];
        let launched = workload.launch(&cpu, arguments).unwrap_err();
        for error in [launched, Input::new(&workload, tables.into()).unwrap_err()] {
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}
