//! From no rows to more than one line of workgroups holds.

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{
    Count, add, counts, device, download, layouts, least_device, look_up, upload, upload_as,
};

#[test]
fn one_compiled_kernel_serves_every_length() {
    let Some(gpu) = device() else { return };
    for layout in layouts() {
        for rows in [0, 1, 127, 128, 129, 10_000] {
            let mut table = upload_as(&gpu, &counts(0..rows), &layout);
            add::launch(&gpu, &mut table, 5).unwrap();
            assert_eq!(download(&table), counts(5..rows + 5), "{rows} rows as {layout}");
        }
    }
}

#[kernel]
fn look_up_or_keep(count: &mut Count, table: Rows<Count>) {
    if count.n < table.len() {
        count.n = table.get(count.n).n;
    }
}

#[test]
fn an_empty_lookup_table_faults_only_if_it_is_read() {
    let Some(gpu) = device() else { return };
    for layout in layouts() {
        let (mut table, empty) = (upload(&gpu, &counts(0..3)), upload_as(&gpu, &[], &layout));
        look_up_or_keep::launch(&gpu, &mut table, &empty).unwrap();
        assert_eq!(download(&table), counts(0..3));
        look_up::launch(&gpu, &mut table, &empty).unwrap();
        let result = gpu.sync();
        assert!(matches!(result, Err(Error::Fault { row: 0, fault: Fault::IndexOutOfRange, .. })));
    }
}

/// The table also takes five pieces to transfer.
#[test]
fn each_row_of_more_than_65535_workgroups_runs_once() {
    let Some(gpu) = least_device() else { return };
    let rows = 65_536 * 128 + 77;
    let mut table = upload(&gpu, &counts(0..rows));
    add::launch(&gpu, &mut table, 1).unwrap();
    assert!(download(&table) == counts(1..=rows));
}

#[test]
fn a_table_may_be_dropped_while_a_launch_reads_it() {
    let Some(gpu) = device() else { return };
    let mut table = upload(&gpu, &counts(0..100_000));
    look_up::launch(&gpu, &mut table, &upload(&gpu, &counts(7..100_007))).unwrap();
    drop(gpu);
    assert!(download(&table) == counts(7..100_007));
}
