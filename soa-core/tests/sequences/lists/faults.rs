//! An index outside the row's own list.

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use super::{Cell, Module, layouts, lists, modules};
use crate::support::table;

/// Only a module with a `pick` of 1,000 or more faults, in the way that `out[0]` names.
#[kernel]
fn stray(module: &Module, cells: &mut [Cell]) {
    // A second run of a row, on items that it has changed, would fault here.
    for i in 0..cells.len() {
        cells[i].samples[0] /= (cells[i].pad != 255) as i16;
        cells[i].pad = 255;
    }
    if module.pick < 1000 {
        return;
    }
    let past = cells.len();
    match module.out[0] {
        0 => cells[past].charge = 777,
        1 => cells[usize::MAX - past].charge = 777,
        2 => cells[(1 << 32) + past / 2].charge = 777,
        3 => cells.swap(0, past),
        4 => cells[..past + 1][past].charge = 777,
        5 => cells[..=past + usize::MAX - past][0].charge = 777,
        6 => cells[..past / 2][past / 2].charge = 777,
        _ => {
            let _unused = &mut cells[past];
        }
    }
}

#[test]
fn the_lowest_row_faults_and_no_other_list_changes() {
    let (mut modules, cells) = modules(301);
    let has_neighbours = |row: &usize| cells[row - 1..=row + 1].iter().all(|list| !list.is_empty());
    let full = (100..300).find(has_neighbours).unwrap();
    let empty = (100..300).find(|&row| cells[row].is_empty()).unwrap();
    for device in soa_testing::all_devices() {
        for (way, row) in (0..8).flat_map(|way| [(way, full), (way, empty), (way, 300)]) {
            modules.iter_mut().for_each(|module| *module = Module::default());
            for row in [row, 300] {
                modules[row] = Module { pick: 1000, out: [way; 6] };
            }
            let on_device = device.upload(&table(&modules, &layouts()[0])).unwrap();
            let mut found = device.upload_lists(&lists(&cells, &layouts()[0])).unwrap();
            stray::launch(&device, &on_device, &mut found).unwrap();
            let error = found.download().unwrap_err();
            assert!(
                matches!(error, Error::Fault { row: at, fault: Fault::IndexOutOfRange, .. } if at == row),
                "way {way} in row {row} on {device:?}: {error}"
            );
            let charges = found.download().unwrap().items().to_vec().into_iter().map(|c| c.charge);
            assert!(charges.eq(cells.concat().iter().map(|c| c.charge)), "way {way} on {device:?}");
        }
    }
}
