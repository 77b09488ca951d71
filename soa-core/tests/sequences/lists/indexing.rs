//! Items by index: read, assigned, borrowed and matched.

use soa_core::prelude::*;

use super::{Cell, Kind, Module, assert_agrees, assert_agrees_on, layouts, modules};

#[kernel_fn]
impl Cell {
    fn saturate(&mut self, most: i32) -> bool {
        if self.charge <= most {
            return false;
        }
        self.charge = most;
        true
    }

    fn weight(&self) -> i32 {
        self.charge + self.samples[1] as i32
    }
}

#[kernel_fn]
fn sort(cells: &mut [Cell]) {
    for i in 1..cells.len() {
        let mut j = i;
        while j > 0 && cells[j - 1].charge > cells[j].charge {
            cells.swap(j - 1, j);
            j -= 1;
        }
    }
}

#[kernel_fn]
fn total(cells: &[Cell]) -> i32 {
    let mut total = 0;
    for i in 0..cells.len() {
        total = total * 3 % 1001 + cells[i].weight();
    }
    total
}

#[kernel_fn]
fn mark(cell: &mut Cell, pad: u8) {
    if cell.pad > pad {
        cell.used = !cell.used;
        cell.kind = Kind::Strip;
    }
}

#[kernel_fn]
fn exchange(charge: &mut i32, sample: &mut i16) {
    (*charge, *sample) = (*sample as i32, *charge as i16);
}

#[kernel]
fn edit(module: &mut Module, cells: &mut [Cell]) {
    module.out[0] = cells.len() as i32;
    if cells.is_empty() {
        return;
    }
    let (pick, last) = (module.pick as usize % cells.len(), cells.len() - 1);
    cells[pick].charge += 7;
    cells[0].charge *= cells[pick].charge;
    cells[last].pad ^= 0x55;
    cells[pick].samples[module.pick as usize % 3] -= 2;
    cells[last].samples[0] = 9;
    mark(&mut cells[pick], 90);
    exchange(&mut cells[last].charge, &mut cells[last].samples[pick % 3]);
    module.out[1] = cells[0].saturate(100) as i32 + cells[last].weight();
    if module.pick % 5 == 0 {
        cells[0] = Cell { used: true, ..cells[last] };
    }
    sort(cells);
    module.out[2] = total(cells);
}

#[test]
fn items_are_read_and_changed_in_every_layout() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    assert_agrees(&layouts(), edit, edit::launch);
}

#[test]
fn lists_cross_the_segments_of_a_table() {
    let Some(device) = soa_testing::least_wgpu(Some(16 << 10)) else { return };
    let (modules, cells) = modules(450);
    assert!(cells.concat().len() * 13 > 16 << 10);
    assert_agrees_on(vec![device], &layouts()[..2], (modules, cells), (edit, edit::launch));
}

#[test]
fn a_few_long_lists_are_shared_among_threads() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    let (modules, cells) = modules(70);
    let long = cells.iter().map(|list| list.repeat(30)).collect();
    let cpu = Device::open("cpu").unwrap();
    assert_agrees_on(vec![cpu], &layouts()[..1], (modules, long), (edit, edit::launch));
}

#[kernel]
fn borrow(module: &mut Module, cells: &mut [Cell]) {
    module.out[0] = match &*cells {
        [] => -1,
        [only] => only.charge,
        [Cell { used: true, .. }, second] => second.charge,
        [first, middle @ .., last] => first.charge - last.charge + total(middle),
    };
    if let [first, .., last] = cells {
        std::mem::swap(&mut first.pad, &mut last.pad);
        last.used = first.used;
    }
    let [_, _, ..] = *cells else { return };

    let mut at = module.pick as usize % cells.len();
    let cell = &mut cells[at];
    // The reference stays where it was made, whatever becomes of these names.
    at = 0;
    {
        let cells = 5;
        cell.charge += cells;
    }
    mark(cell, 50);
    let Cell { pad, samples: [low, _, high], .. } = cell;
    *pad /= 2;
    *low += *high;
    let charge = &mut cell.charge;
    *charge = *charge * 2 + (*charge).abs();
    module.out[1] = cells[at].charge;

    let rest = &mut cells[1..];
    rest[0].charge -= 1;
    sort(&mut rest[..]);
    module.out[2] = total(&cells[..cells.len() - 1]) + total(&cells[1..=1]);
    module.out[3] = cells[2..].len() as i32 + cells[1..][0].charge;
    let seen = &cells[1];
    module.out[4] = seen.weight();
}

#[test]
fn references_ranges_and_patterns_reach_the_items_themselves() {
    assert_agrees(&layouts()[..2], borrow, borrow::launch);
}

#[cfg(any(feature = "cuda", feature = "inspect"))]
#[kernel]
fn flag(cells: &mut [Cell], least: u8) {
    for i in 0..cells.len() {
        cells[i].charge = cells[i].samples[2] as i32;
        mark(&mut cells[i], least);
    }
}

#[cfg(any(feature = "cuda", feature = "inspect"))]
#[test]
fn only_the_fields_in_use_are_loaded_and_stored() {
    let source = flag::kernel().cuda_source(&layouts()[0]).unwrap();
    let body = source.split_once("__global__").unwrap().1;
    let stored = body.lines().filter_map(|line| Some(line.split_once("// cells.")?.1));
    assert_eq!(Vec::from_iter(stored), ["charge", "used", "kind"], "{body}");
    // `samples[2]` and `pad`, and the two that `mark` may leave as they are.
    assert_eq!(body.matches(">(cells_table,").count(), 4 + 3, "{body}");
}
