//! Lists as values on a device, and as the arguments of a launch.

use soa_core::prelude::*;

use super::{Cell, Module, assert_lists, layouts, lists, modules};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Point<R: Real> {
    x: R,
}

#[kernel]
fn pair_up<R: Real>(points: &mut [Point<R>], row: RowIndex, cells: &[Cell], step: R) {
    for i in 0..points.len().min(cells.len()) {
        if cells[i].used != (row.get() % 2 == 0) {
            points[i].x += step;
        }
    }
}

#[test]
fn lists_alone_give_a_kernel_its_rows() {
    for cells in [modules(101).1, vec![Vec::new(); 20], Vec::new()] {
        let points =
            Vec::from_iter((0..cells.len()).map(|row| vec![Point { x: 1.0_f32 }; row % 4]));
        let mut expected = points.clone();
        for (row, (points, cells)) in (0..).zip(expected.iter_mut().zip(&cells)) {
            pair_up(points, RowIndex::from(row), cells, 0.5);
        }
        let (points, cells) = (lists(&points, &layouts()[1]), lists(&cells, &layouts()[0]));
        let mut found = points.clone();
        pair_up::run(&mut found, &cells, 0.5).unwrap();
        assert_lists(&found, &expected, "on the host");
        for device in soa_testing::all_devices() {
            let mut found = device.upload_lists(&points).unwrap();
            pair_up::launch(&device, &mut found, &device.upload_lists(&cells).unwrap(), 0.5)
                .unwrap();
            assert_lists(&found.download().unwrap(), &expected, &format!("on {device:?}"));
        }
    }
}

#[test]
fn lists_change_their_layout_on_a_device() {
    let cells = modules(101).1;
    for device in soa_testing::best_devices() {
        let mut found = device.upload_lists(&lists(&cells, &layouts()[4])).unwrap();
        assert_eq!((found.len(), found.items().len()), (101, cells.concat().len()));
        for layout in &layouts()[..2] {
            found = found.to_layout_with(layout.clone()).unwrap();
            let on_host = found.download().unwrap();
            assert_eq!(on_host.items().layout(), layout);
            assert_lists(&on_host, &cells, &format!("as {layout} on {device:?}"));
        }
    }
}

#[kernel]
fn count(module: &mut Module, cells: &[Cell]) {
    module.pick = cells.len() as u32;
}

#[test]
fn lists_that_do_not_fit_the_rows_or_their_items_are_refused() {
    let (modules, cells) = modules(9);
    let (mut modules, all) = (Table::<Module>::from(modules), lists(&cells, &layouts()[0]));
    let error = count::run(&mut modules, &all.gather(&[0, 1])).unwrap_err().to_string();
    assert!(error.contains("`module` has 9 rows and `cells` has 2 lists"), "{error}");

    let device = Device::open("cpu").unwrap();
    let mut on_device = device.upload_lists(&all).unwrap();
    *on_device.items_mut() = device.upload(all.gather(&[8]).items()).unwrap();
    let launched = count::launch(&device, &mut device.upload(&modules).unwrap(), &on_device);
    for error in [launched.unwrap_err(), on_device.download().unwrap_err()] {
        assert!(error.to_string().contains("items, but the table has 4"), "{error}");
    }
}
