//! What each type of field means as a key.

use std::cmp::{Ordering, Reverse};

use soa_core::prelude::*;

use super::fixtures::{BY, Hit, Side, hits, pick, rng, sorted};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Record)]
#[repr(i16)]
enum Charge {
    Positive = 300,
    Negative = -300,
    Neutral = 0,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Record)]
enum Surface {
    Plane { z: i8 },
    Cylinder { r: u16 },
    Nowhere,
}

#[derive(Clone, Copy, Debug, Record)]
struct Mixed {
    flag: bool,
    side: Side,
    charge: Charge,
    mother: Option<i32>,
    origin: Surface,
    cell: [i8; 2],
    event: u64,
    offset: i64,
    time: f64,
}

/// Each field in turn is the first in which two rows differ.
fn mixed(len: usize) -> Vec<Mixed> {
    let rng = &mut rng(1);
    let mut rows: Vec<Mixed> = Vec::new();
    for row in 0..len {
        let planes = [-128, 0, 127].map(|z| Surface::Plane { z });
        let cylinders = [0, 65535].map(|r| Surface::Cylinder { r });
        let next = f64::from_bits(1.0_f64.to_bits() + 1);
        let new = Mixed {
            flag: pick(rng, &[false, true]),
            side: pick(rng, &[Side::Inner, Side::Outer]),
            charge: pick(rng, &[Charge::Positive, Charge::Negative, Charge::Neutral]),
            mother: pick(rng, &[None, Some(i32::MIN), Some(0), Some(7)]),
            origin: pick(rng, &[&planes[..], &cylinders, &[Surface::Nowhere]].concat()),
            cell: [0; 2].map(|_| pick(rng, &[-1, 0, 1])),
            event: pick(rng, &[0, 1 << 31, 1 << 32, u64::MAX]),
            offset: pick(rng, &[i64::MIN, -(1 << 32), -1, 0, 1 << 31, i64::MAX]),
            time: pick(rng, &[0.0, -0.0, 1.0, next, -1.0, -next, f64::NAN, -f64::NAN]),
        };
        let old = if row == 0 { new } else { pick(rng, &rows) };
        rows.push(match row % 4 {
            0 => new,
            1 => Mixed { time: new.time, ..old },
            2 => Mixed { offset: new.offset, time: new.time, ..old },
            _ => Mixed { cell: new.cell, event: new.event, ..old },
        });
    }
    rows
}

fn order<T>(rows: &[T], compare: impl Fn(&T, &T) -> Ordering) -> Vec<u32> {
    let mut indices = Vec::from_iter(0..rows.len() as u32);
    indices.sort_by(|&a, &b| compare(&rows[a as usize], &rows[b as usize]));
    indices
}

#[test]
fn fields_of_every_type_compare_as_they_do_in_rust() {
    const FIELDS: &[&str] =
        &["flag", "side", "charge", "mother", "origin", "cell", "event", "offset", "time"];
    let rows = mixed(3000);
    let key = |r: &Mixed| (r.flag, r.side, r.charge, r.mother, r.origin, r.cell, r.event, r.offset);
    let expected = order(&rows, |a, b| key(a).cmp(&key(b)).then(a.time.total_cmp(&b.time)));
    let mut table = Table::<Mixed>::from(&rows[..]);
    // A row proxy can write to the leaves of a value that is absent.
    let columns = table.columns_mut();
    for (row, value) in columns.mother.value.iter_mut().enumerate() {
        *value = if columns.mother.is_some[row] { *value } else { row as i32 };
    }
    everywhere!(|place| {
        let found = place.upload(&table).unwrap().argsort_by_fields(FIELDS).unwrap();
        assert!(found.download().unwrap().to_vec() == expected, "{place:?}");
    });
}

#[test]
fn a_wide_integer_is_ordered_by_value_and_a_struct_like_it_by_its_fields() {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Record)]
    struct Halves {
        low: u64,
        high: u64,
    }
    let rng = &mut rng(3);
    let row = |_| {
        let halves = Halves { low: pick(rng, &[0, 1]), high: pick(rng, &[0, 1]) };
        let signed = pick(rng, &[None, Some(-1), Some(1), Some(i128::MIN), Some(1 << 64)]);
        (pick(rng, &[1, 1 << 64, u128::MAX]), signed, halves)
    };
    let rows = Vec::from_iter((0..200).map(row));
    everywhere!(|place| {
        let table = place.upload(&Table::<_>::from(&rows[..])).unwrap();
        let found = table.argsort_by_fields(&["value"]).unwrap().download().unwrap();
        assert!(found.to_vec() == order(&rows, Ord::cmp), "{place:?}");
    });
}

#[test]
fn a_minus_reverses_a_field_and_a_row_that_lacks_a_part_comes_first() {
    const FIELDS: &[&str] = &["origin.Cylinder.r", "-mother", "cell[1]", "-time", "mother"];
    let rows = mixed(500);
    let r = |row: &Mixed| if let Surface::Cylinder { r } = row.origin { Some(r) } else { None };
    let key = |row: &Mixed| (r(row), Reverse(row.mother), row.cell[1]);
    let expected = order(&rows, |a, b| key(a).cmp(&key(b)).then(b.time.total_cmp(&a.time)));
    everywhere!(|place| {
        let table = place.upload(&Table::<Mixed, Aos>::from(&rows[..])).unwrap();
        let found = table.argsort_by_fields(FIELDS).unwrap().download().unwrap();
        assert!(found.to_vec() == expected, "{place:?}");
    });
}

#[test]
#[cfg(feature = "half")]
fn half_floats_are_ordered_as_by_total_cmp() {
    use half::{bf16, f16};
    use rand::RngExt;

    let rng = &mut rng(2);
    let firsts = [0, 0x8000, 0x3c00, 0xbc00, 0xbc01, 0x7c00, 0x7c01, 0xfe00];
    let row = |_| (f16::from_bits(pick(rng, &firsts)), bf16::from_bits(rng.random()));
    let rows = Vec::from_iter((0..2000).map(row));
    let expected = order(&rows, |a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    everywhere!(|place| {
        let table = place.upload(&Table::<_>::from(&rows[..])).unwrap();
        let found = table.argsort_by_fields(&["value"]).unwrap().download().unwrap();
        assert!(found.to_vec() == expected, "{place:?}");
    });
}

#[test]
fn a_view_sorts_only_its_own_rows() {
    let rows = hits(700, 9);
    let expected = [&rows[..5], &sorted(&rows[5..601]), &rows[601..]].concat();
    let grouped = soa_core::Grouped::of::<Hit>(&[("hot", &["layer", "id"])]).unwrap().to_any();
    for layout in crate::support::layouts().into_iter().chain([grouped]) {
        let mut table = crate::support::table(&rows, &layout);
        assert_eq!(table.view(5..601).sorted_by_fields(BY).unwrap().to_vec(), expected[5..601]);
        table.view_mut(5..601).sort_by_fields(BY).unwrap();
        assert_eq!(table.to_vec(), expected, "{layout}");
    }
    let mut slice = rows.clone();
    assert_eq!(View::from(&slice[5..601]).sorted_by_fields(BY).unwrap().to_vec(), expected[5..601]);
    ViewMut::from(&mut slice[5..601]).sort_by_fields(BY).unwrap();
    assert_eq!(slice, expected);
}

#[test]
fn a_key_that_names_nothing_is_refused() {
    everywhere!(|place| {
        let mut table = place.upload(&Table::<_>::from(&hits(3, 1)[..])).unwrap();
        assert_eq!(
            table.sort_by_fields(&["layer", "-eta"]).unwrap_err().to_string(),
            "`Hit` has no field `eta`; use one of id, layer, side, phi, module, or a part of one"
        );
        let error = table.sort_by_fields(&[]).unwrap_err().to_string();
        assert!(error.starts_with("no field of `Hit` is named to sort by; use one of"), "{error}");
        let mut numbers = place.upload(&Table::<u32>::from([2, 1])).unwrap();
        let error = numbers.sort_by_fields(&["x"]).unwrap_err().to_string();
        assert!(error.ends_with("the whole row is called `value`"), "{error}");
    });
}
