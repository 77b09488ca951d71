//! Faults are reported for the right launch and row, once.

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{Count, add, counts, device, download, layouts, look_up, upload, upload_as};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Risky {
    values: [i32; 2],
    index: u32,
    divisor: i32,
}

const SAFE: Risky = Risky { values: [i32::MIN, 6], index: 0, divisor: 2 };

#[kernel]
fn divide(row: &mut Risky) {
    row.values[row.index as usize] /= row.divisor;
}

fn fault(result: Result<(), Error>) -> (&'static str, usize, Fault) {
    match result {
        Err(Error::Fault { kernel, row, fault, .. }) => (kernel, row, fault),
        other => panic!("not a fault: {other:?}"),
    }
}

#[test]
fn the_lowest_row_is_reported_with_its_own_kind() {
    let Some(gpu) = device() else { return };
    let kinds = [
        (Fault::IndexOutOfRange, Risky { index: 2, ..SAFE }),
        (Fault::DivisionByZero, Risky { divisor: 0, ..SAFE }),
        (Fault::DivisionOverflow, Risky { divisor: -1, ..SAFE }),
    ];
    for (kind, first) in kinds {
        let mut rows = vec![SAFE; 777];
        rows.push(first);
        rows.extend(kinds.iter().cycle().take(5000).map(|(_, row)| *row));
        divide::launch(&gpu, &mut upload(&gpu, &rows)).unwrap();
        assert_eq!(fault(gpu.sync()), ("divide", 777, kind));
    }
}

#[test]
fn an_index_past_an_array_touches_no_other_row() {
    let Some(gpu) = device() else { return };
    for layout in layouts() {
        let mut rows = upload_as(&gpu, &[Risky { index: 5, ..SAFE }, SAFE], &layout);
        divide::launch(&gpu, &mut rows).unwrap();
        assert_eq!(fault(gpu.sync()), ("divide", 0, Fault::IndexOutOfRange));
        assert_eq!(download(&rows)[1], Risky { values: [i32::MIN / 2, 6], ..SAFE });
    }
}

#[test]
fn the_earliest_faulting_launch_of_many_is_reported_once() {
    let Some(gpu) = device() else { return };
    let (table, mut fine) = (upload(&gpu, &counts([1, 0])), upload(&gpu, &counts([0])));
    for _ in 0..601 {
        look_up::launch(&gpu, &mut fine, &table).unwrap();
    }
    look_up::launch(&gpu, &mut upload(&gpu, &counts([0, 1, 2])), &table).unwrap();
    divide::launch(&gpu, &mut upload(&gpu, &[Risky { divisor: 0, ..SAFE }])).unwrap();
    add::launch(&gpu, &mut fine, 10).unwrap();

    assert_eq!(fault(fine.download().map(drop)), ("look_up", 2, Fault::IndexOutOfRange));
    assert_eq!(download(&fine), counts([11]));
    look_up::launch(&gpu, &mut upload(&gpu, &counts([1])), &table).unwrap();
    gpu.sync().unwrap();
}

#[kernel]
fn look_far(count: &mut Count, table: Rows<Risky>) {
    count.n = table.get(4_000_000_000).index;
}

#[test]
fn a_constant_index_whose_offset_overflows_is_a_fault_like_any_other() {
    let Some(gpu) = device() else { return };
    let table = upload_as(&gpu, &[SAFE], &soa_core::AnyLayout::Aos);
    look_far::launch(&gpu, &mut upload(&gpu, &counts([0])), &table).unwrap();
    assert_eq!(fault(gpu.sync()), ("look_far", 0, Fault::IndexOutOfRange));
}
