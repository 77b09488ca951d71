//! Loops over a list, and items that are more than numbers.

use soa_core::prelude::*;

use super::{Cell, Module, assert_agrees, assert_lists, layouts, lists, modules};

#[kernel_fn]
fn halve(cell: &mut Cell) {
    cell.charge /= 2;
}

#[kernel_fn]
fn halve_until_used(cells: &mut [Cell]) -> i32 {
    for cell in cells {
        halve(cell);
        if cell.used {
            cell.pad = 1;
            return cell.charge;
        }
    }
    -1
}

#[kernel_fn]
impl std::ops::Neg for Cell {
    type Output = i32;

    fn neg(self) -> i32 {
        -self.charge
    }
}

/// It differs from that of a value, so that taking one for the other shows.
#[kernel_fn]
impl std::ops::Neg for &Cell {
    type Output = i32;

    fn neg(self) -> i32 {
        1 - self.charge
    }
}

#[kernel]
fn walk(module: &mut Module, cells: &mut [Cell]) {
    // A write counts although the round ends early.
    for (i, cell) in cells.iter_mut().enumerate().rev().skip(1) {
        cell.charge += i as i32;
        if cell.used {
            continue;
        }
        for (sample, out) in cell.samples.iter_mut().zip(module.out) {
            *sample += out as i16 + 1;
        }
        if cell.pad < 20 {
            break;
        }
    }
    module.out[0] = halve_until_used(cells);
    cells.iter_mut().filter(|cell| cell.pad > 100).for_each(|cell| cell.pad -= 100);
    for Cell { charge, used, .. } in cells.iter_mut().step_by(2) {
        *used = *charge > 5;
    }
    for (cell, out) in cells.iter_mut().zip(&mut module.out).take(2) {
        std::mem::swap(&mut cell.charge, out);
    }
    for cell in cells.iter_mut() {
        module.out[1] += -*cell * 3 + -&*cell;
    }
    module.out[2] = cells.iter().map(|cell| cell.charge).sum();
    module.out[3] = cells.iter().filter(|cell| cell.used).count() as i32;
    for (i, a) in cells.iter().enumerate() {
        for b in &cells[i + 1..] {
            module.out[4] += (a.kind == b.kind) as i32;
        }
    }
    if !cells.is_empty() {
        for (a, &b) in cells.iter().zip(&cells[1..]) {
            module.out[5] += a.samples.iter().map(|&sample| sample as i32).sum::<i32>() * b.charge;
        }
    }
}

#[test]
fn iterators_read_and_change_the_items() {
    assert_agrees(&layouts()[..2], walk, walk::launch);
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
enum Shape {
    Point,
    Line { length: u16 },
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Cluster {
    seed: Option<u8>,
    shape: Shape,
}

#[kernel]
fn grow(clusters: &mut [Cluster], labels: &mut [u32]) {
    let mut carried = None;
    for (cluster, label) in clusters.iter_mut().zip(labels) {
        match &mut cluster.shape {
            Shape::Line { length } if *length > 100 => *length -= 100,
            Shape::Line { .. } => cluster.shape = Shape::Point,
            Shape::Point => carried = cluster.seed.take().or(carried),
        }
        if let Some(seed) = &mut cluster.seed {
            *seed ^= 1;
        } else if let Shape::Line { length } = cluster.shape {
            cluster.seed = carried;
            *label += length as u32;
        }
        *label = *label * 2 + cluster.seed.map_or(0, |seed| seed as u32);
    }
}

#[test]
fn items_may_be_scalars_and_hold_options_and_enums() {
    let cluster = |cell: &Cell| Cluster {
        seed: cell.used.then_some(cell.pad),
        shape: if cell.charge < 10 {
            Shape::Point
        } else {
            Shape::Line { length: cell.pad.into() }
        },
    };
    let cells = modules(201).1;
    let clusters =
        Vec::from_iter(cells.iter().map(|list| Vec::from_iter(list.iter().map(cluster))));
    let labels = Vec::from_iter((0..201).map(|row| Vec::from_iter(0..row % 9_u32)));
    let (mut expected, mut expected_labels) = (clusters.clone(), labels.clone());
    expected.iter_mut().zip(&mut expected_labels).for_each(|(own, labels)| grow(own, labels));
    for device in soa_testing::all_devices() {
        for layout in &layouts()[..2] {
            let mut found = device.upload_lists(&lists(&clusters, layout)).unwrap();
            let mut found_labels = device.upload_lists(&lists(&labels, layout)).unwrap();
            grow::launch(&device, &mut found, &mut found_labels).unwrap();
            let place = format!("as {layout} on {device:?}");
            assert_lists(&found.download().unwrap(), &expected, &place);
            assert_lists(&found_labels.download().unwrap(), &expected_labels, &place);
        }
    }
}
