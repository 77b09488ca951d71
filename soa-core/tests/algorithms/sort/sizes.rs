//! Sorts of all lengths, of tables and of lists.

use std::cmp::Reverse;

use rand::RngExt;
use soa_testing::not_in;

use super::fixtures::{BY, Hit, Side, binned, hits, lists_of, pick, rng, sorted, vectors};
use crate::support::{SIZES, layouts, table, with_threads};

fn ids(hits: &[Hit]) -> Vec<u32> {
    hits.iter().map(|hit| hit.id).collect()
}

#[test]
fn a_sort_is_stable_at_every_length_and_in_every_layout() {
    everywhere!(|place| {
        for (len, layout) in SIZES.into_iter().zip(layouts().iter().cycle()) {
            let (rows, context) = (hits(len, 9), format!("{len} rows as {layout} on {place:?}"));
            let (mut own, expected) = (place.upload(&table(&rows, layout)).unwrap(), sorted(&rows));
            let indices = own.argsort_by_fields(BY).unwrap().download().unwrap();
            assert!(indices.to_vec() == ids(&expected), "{context}");
            let copy = own.sorted_by_fields(BY).unwrap().download().unwrap();
            assert!(copy.to_vec() == expected, "{context}");
            own.sort_by_fields(BY).unwrap();
            assert!(own.download().unwrap().to_vec() == expected, "{context}");
        }
    });
}

#[test]
fn equal_keys_keep_their_order() {
    let equal = |hit| Hit { layer: 255, phi: f32::from_bits(0x7fff_ffff), ..hit };
    let rows = Vec::from_iter(hits(9001, 9).into_iter().map(equal));
    everywhere!(|place| {
        let mut own = place.upload(&table(&rows, &layouts()[0])).unwrap();
        own.sort_by_fields(BY).unwrap();
        assert!(own.download().unwrap().to_vec() == rows, "{place:?}");
    });
}

/// These are partitioned first, by a sample that each kind of key misleads in its own way.
#[test]
fn large_tables_are_sorted_on_any_number_of_threads() {
    not_in!(Valgrind, "it takes minutes there");
    let (rows, rng) = (hits(50_001, 9), &mut rng(3));
    let kinds: [&mut dyn FnMut(Hit) -> i64; 6] = [
        &mut |_| 7,
        &mut |hit| hit.id.into(),
        &mut |hit| -i64::from(hit.id / 3),
        &mut |hit| if hit.id % 999 == 0 { i64::MIN } else { hit.module },
        &mut |hit| i64::from(hit.phi.to_bits()) << 31,
        &mut |_| rng.random::<i64>() >> rng.random_range(0..64),
    ];
    for (kind, (module, layout)) in kinds.into_iter().zip(layouts().iter().cycle()).enumerate() {
        let mut rows = Vec::from_iter(rows.iter().map(|&hit| Hit { module: module(hit), ..hit }));
        let mut own = table(&rows, layout);
        with_threads(1 + kind % 4, || {
            let indices = own.argsort_by_fields(&["phi"]).unwrap().to_vec();
            let copy = own.sorted_by_fields(&["phi"]).unwrap().to_vec();
            own.sort_by_fields(&["module", "phi"]).unwrap();
            rows.sort_by(|a, b| a.phi.total_cmp(&b.phi));
            assert!(indices == ids(&rows) && copy == rows, "kind {kind}");
            rows.sort_by_key(|hit| hit.module);
            assert!(own.to_vec() == rows, "kind {kind}");
        });
    }
}

/// Such keys move in 64 bits beside the row's index, and their columns are rebuilt from those.
#[test]
fn keys_of_several_narrow_fields_are_sorted_and_keep_their_bits() {
    not_in!(Valgrind, "it takes minutes there");
    type Row = (i8, Side, u16, i32, bool, Option<u8>, u32);
    let rng = &mut rng(5);
    for (nth, len) in [4096, 4099, 30_001, 9000].into_iter().enumerate() {
        let row = |id| {
            // Most rows crowd into one bucket of the last table.
            let spread = if nth == 3 && id % 50 > 0 { 0 } else { 90 };
            let (side, third) = (
                pick(rng, &[Side::Inner, Side::Outer]),
                rng.random_range(7..7 + 4 * nth as u16 + 1),
            );
            let absent = pick(rng, &[None, Some(0), Some(9)]);
            (
                rng.random_range(-spread..=spread),
                side,
                third,
                rng.random_range(-300..99),
                rng.random(),
                absent,
                id,
            )
        };
        let rows: Vec<Row> = (0..len).map(row).collect();
        let mut expected = rows.clone();
        expected.sort_by_key(|row| (row.0, Reverse(row.1), row.2, Reverse(row.3), row.4, row.5));
        for layout in layouts() {
            let (mut own, by) = (table(&rows, &layout), ["0", "-1", "2", "-3", "4", "5"]);
            with_threads(1 + nth, || {
                let indices = own.argsort_by_fields(&by).unwrap().to_vec();
                assert!(
                    indices.into_iter().eq(expected.iter().map(|row| row.6)),
                    "{len} as {layout}"
                );
                assert!(
                    own.sorted_by_fields(&by).unwrap().to_vec() == expected,
                    "{len} as {layout}"
                );
                own.view_mut(3..).sort_by_fields(&by).unwrap();
            });
            let rest = expected.iter().filter(|row| row.6 >= 3);
            assert!(own.to_vec().iter().eq(rows[..3].iter().chain(rest)), "{len} as {layout}");
        }
    }
}

/// Four neighbouring columns of 32 bits move together, as one struct of 16 bytes does.
#[test]
fn rows_of_four_words_are_sorted_and_binned() {
    not_in!(Valgrind, "it takes minutes there");
    let rng = &mut rng(4);
    for len in [1003, 50_003] {
        let row = |id: u32| (rng.random::<u32>(), id, rng.random_range(0..77), !id);
        let rows: Vec<(u32, u32, i32, u32)> = (0..len).map(row).collect();
        let [mut by_key, mut by_bin] = [rows.clone(), rows.clone()];
        by_key.sort_by_key(|row| row.0);
        by_bin.sort_by_key(|row| row.2);
        for layout in &layouts()[..2] {
            let mut own = table(&rows, layout);
            with_threads(2, || {
                assert!(own.bin_by_field(77, "2").unwrap().items().to_vec() == by_bin, "{layout}");
                assert!(own.sorted_by_fields(&["0"]).unwrap().to_vec() == by_key, "{layout}");
                own.sort_by_fields(&["0"]).unwrap();
            });
            assert!(own.to_vec() == by_key, "{layout}");
        }
    }
}

#[test]
fn each_list_is_sorted_by_itself() {
    not_in!(Valgrind, "it takes minutes there");
    let mut uneven = binned(&hits(12_000, 5000), 5003);
    uneven.insert(77, hits(20_001, 9));
    let cases = [vec![], vec![vec![]; 3], vec![hits(300, 9)], uneven];
    everywhere!(|place| {
        for (lists, layout) in cases.iter().zip([0, 0, 2, 0].map(|nth| layouts()[nth].clone())) {
            let mut own = place.upload_lists(&lists_of(lists, &layout)).unwrap();
            own.sort_each_by_fields(BY).unwrap();
            let expected = Vec::from_iter(lists.iter().map(|list| sorted(list)));
            assert!(vectors(&own.download().unwrap()) == expected, "{} on {place:?}", lists.len());
        }
    });
}
