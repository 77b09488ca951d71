//! Permuting and gathering.

use rand::RngExt;
use rand::seq::SliceRandom;
use soa_core::Fault;
use soa_core::prelude::*;

use super::fixtures::{Hit, devices, fault_of, hits, rng};
use crate::support::{SIZES, layouts, table, with_threads};

fn shuffled(len: usize) -> Vec<u32> {
    let mut indices = Vec::from_iter(0..len as u32);
    indices.shuffle(&mut rng(len));
    indices
}

fn at(rows: &[Hit], indices: &[u32]) -> Vec<Hit> {
    indices.iter().map(|&index| rows[index as usize]).collect()
}

#[test]
fn no_rows_are_gathered_from_wide_groups() {
    #[derive(Clone, Copy, Record)]
    struct Wide {
        #[soa(group = "a")]
        cov: [f32; 200],
        #[soa(group = "b")]
        id: u32,
    }
    let rows = table(&[Wide { cov: [1.0; 200], id: 7 }], &"grouped".parse().unwrap());
    assert!(rows.gather_by(&Table::<u32>::new()).unwrap().is_empty());
    assert!(rows.view(0..0).sorted_by_fields(&["id"]).unwrap().is_empty());
    assert!(rows.view(0..0).bin_by_field(9, "id").unwrap().items().is_empty());
}

#[test]
fn rows_move_to_where_their_indices_are() {
    everywhere!(|place| {
        let upload = |indices: &[u32]| place.upload(&Table::<u32>::from(indices)).unwrap();
        for (len, layout) in SIZES.into_iter().zip(layouts()[..2].iter().cycle()) {
            let (rows, rng) = (hits(len, 1 << 40), &mut rng(len));
            let mut own = place.upload(&table(&rows, layout)).unwrap();
            let some = Vec::from_iter((0..len * 3 / 2).map(|_| rng.random_range(0..len as u32)));
            let gathered = own.gather_by(&upload(&some)).unwrap().download().unwrap();
            assert!(gathered.to_vec() == at(&rows, &some), "{len} on {place:?}");
            own.permute_by(&upload(&shuffled(len))).unwrap();
            let permuted = own.download().unwrap().to_vec();
            assert!(permuted == at(&rows, &shuffled(len)), "{len} on {place:?}");
        }
    });
}

#[test]
fn threads_share_the_indices_in_any_layout() {
    let (rows, order) = (hits(30_000, 9), shuffled(30_000));
    let (mut own, indices) =
        (table(&rows, &layouts()[2]), table(&order, &"aosoa8".parse().unwrap()));
    with_threads(3, || {
        assert!(own.gather_by(&indices).unwrap().to_vec() == at(&rows, &order));
        own.permute_by(&indices).unwrap();
    });
    assert!(own.to_vec() == at(&rows, &order));
}

#[test]
fn a_bad_permutation_names_its_lowest_row_and_moves_nothing() {
    let (rows, good) = (hits(3000, 9), shuffled(3000));
    let cases = [
        ([(700, 3000), (2000, good[5])], (700, Fault::IndexOutOfRange)),
        ([(700, good[699]), (2000, u32::MAX)], (700, Fault::RepeatedIndex)),
        ([(700, good[2900]), (2000, good[2900])], (2000, Fault::RepeatedIndex)),
    ];
    everywhere!(|place| {
        let mut own = place.upload(&table(&rows, &layouts()[0])).unwrap();
        for (changes, (row, fault)) in cases {
            let mut indices = good.clone();
            changes.into_iter().for_each(|(row, index)| indices[row] = index);
            let indices = place.upload(&Table::<u32>::from(indices)).unwrap();
            let result = own.permute_by(&indices).and_then(|()| own.download());
            assert_eq!(fault_of(result), ("permute_by", row, fault), "{place:?}");
            assert!(own.download().unwrap().to_vec() == rows, "{place:?}");
        }
        let few = place.upload(&Table::<u32>::from([1, 0])).unwrap();
        let error = own.permute_by(&few).unwrap_err().to_string();
        assert!(error.starts_with("2 indices cannot permute 3000 rows"), "{error}");
    });
}

#[test]
fn a_gather_past_the_end_names_its_lowest_row() {
    let indices = Table::<u32>::from([2, 0, 3, 1, u32::MAX]);
    for (len, row) in [(3, 2), (0, 0)] {
        let (rows, layout) = (hits(len, 9), &layouts()[0]);
        everywhere!(|place| {
            let own = place.upload(&table(&rows, layout)).unwrap();
            let result = own.gather_by(&place.upload(&indices).unwrap()).and_then(|t| t.download());
            assert_eq!(fault_of(result), ("gather_by", row, Fault::IndexOutOfRange), "{place:?}");
        });
        for device in devices() {
            let own = device.upload(&table(&rows, layout)).unwrap();
            let gathered = own.gather_by(&device.upload(&indices).unwrap()).unwrap();
            assert!(device.sync().is_err());
            // A download refuses a `Side` that is none.
            let gathered = gathered.download().unwrap();
            assert!(
                len == 0 || [0, 1, 3].map(|row| gathered.read(row)) == [2, 0, 1].map(|i| rows[i])
            );
        }
    }
}
