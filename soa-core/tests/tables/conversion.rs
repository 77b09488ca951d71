//! Rows survive every layout.

use soa_core::AnyLayout;
use soa_core::prelude::*;

use crate::records::{Mixed, for_each_layout, rows};

#[test]
fn a_growing_table_keeps_its_rows() {
    fn grow<L: Layout + Default>() {
        let (mut table, mut expected) = (Table::<Mixed, L>::new(), rows(9000));
        expected.iter().for_each(|&row| table.push(row));
        expected[77] = Mixed::numbered(1);
        table.write(77, expected[77]);
        assert!(table.to_vec() == expected, "{:?}", L::default());
    }
    for_each_layout!(grow);
}

#[test]
fn any_layout_converts_to_any_other() {
    let names = ["aos", "soa", "aosoa1", "aosoa3", "aosoa8", "aosoa12", "aosoa100"];
    let layouts: [AnyLayout; 7] = names.map(|name| name.parse().unwrap());
    for len in [0, 1, 7, 8, 9, 33, 64, 65, 301] {
        for from in &layouts {
            let mut table = Table::with_layout(from.clone());
            table.extend(rows(len));
            for to in &layouts {
                assert!(
                    table.to_layout_with(to.clone()).to_vec() == rows(len),
                    "{len} rows, {from} to {to}"
                );
            }
        }
    }
}

#[test]
fn a_copy_within_one_layout_fills_its_view_wherever_the_blocks_end() {
    fn copy<L: Layout + Default>() {
        let (rows, blank) = (rows(200), Mixed::numbered(999));
        let from = Table::<Mixed, L>::from(&rows[..]);
        for (source, target, len) in
            [(0, 0, 200), (32, 96, 64), (96, 0, 77), (3, 0, 90), (0, 5, 90)]
        {
            let (mut expected, mut to) = (vec![blank; 200], Table::<Mixed, L>::new());
            to.resize(200, blank);
            to.view_mut(target..target + len).copy_from_view(from.view(source..source + len));
            expected[target..][..len].copy_from_slice(&rows[source..][..len]);
            assert!(to.to_vec() == expected, "{:?}, {source} to {target}", L::default());
        }
    }
    for_each_layout!(copy);
}

#[test]
fn a_conversion_larger_than_the_caches_fills_its_view_and_no_more() {
    fn convert<L: Layout + Default, M: Layout + Default>(rows: &[Mixed]) {
        let (from, len) = (Table::<Mixed, L>::from(rows), rows.len());
        let mut to = Table::<Mixed, M>::new();
        to.resize(len, rows[0]);
        to.view_mut(3..len - 4).copy_from_view(from.view(5..len - 2));
        assert!(to.view(3..len - 4) == rows[5..len - 2]);
        assert!((0..3).chain(len - 4..len).all(|row| to.read(row) == rows[0]));
    }
    let rows = rows((17 << 20) / size_of::<Mixed>());
    convert::<Aos, Soa>(&rows);
    convert::<Soa, Aos>(&rows);
}

#[test]
fn what_is_left_of_an_iterator_can_be_cloned_and_printed() {
    let mut table = Table::<Mixed>::from(rows(4));
    let mut rest = table.clone().into_iter();
    rest.next();
    assert!(rest.clone().eq(rows(4).into_iter().skip(1)));
    assert_eq!(format!("{rest:?}"), format!("IntoIter({:?})", &rows(4)[1..]));
    assert_eq!(format!("{:?}", table.drain(2..)), format!("Drain({:?})", &rows(4)[2..]));
}

#[test]
fn spare_capacity_stays_behind_on_every_device() {
    let mut table = Table::<Mixed, Soa>::with_capacity(5000);
    table.extend(rows(40));
    for device in soa_testing::all_devices() {
        let back = device.upload(&table).unwrap().download().unwrap();
        assert!(back.to_vec() == rows(40) && back.capacity() < 200, "{device:?}");
    }
}

#[test]
#[should_panic(expected = "row 3 of a table of 3 rows")]
fn reading_past_the_end_panics() {
    Table::<Mixed, Soa>::from_iter(rows(3)).read(3);
}

#[test]
fn a_bad_layout_name_is_refused_with_the_good_ones() {
    for name in ["aosoa0", "aosoa", "columns"] {
        let error = name.parse::<AnyLayout>().unwrap_err().to_string();
        assert!(error.contains(name) && error.contains("aosoa8"), "{error}");
    }
}
