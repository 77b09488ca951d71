//! Numbers of one type, as fields of another.

use arrow_array::types::Int8Type;
use arrow_array::{
    BinaryArray, BooleanArray, DictionaryArray, Float32Array, Float64Array, Int32Array, Int64Array,
    StringArray, UInt64Array,
};
use soa_core::{ReadOptions, Record};

use crate::support::{Files, array, assert_refused, read};

macro_rules! one_field {
    ($ty:ty, $array:expr) => {{
        #[derive(Clone, Copy, Debug, PartialEq, Record)]
        struct One {
            v: $ty,
        }
        read::<One>(&[("V ", array($array))])
            .map(|rows| Vec::from_iter(rows.iter().map(|row| row.v)))
    }};
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(u8)]
enum Detector {
    Pixel = 1,
    Strip = 4,
}

#[test]
fn what_fits_is_converted_and_long_integers_pass_through_no_float() {
    assert_eq!(one_field!(i64, UInt64Array::from(vec![(1 << 63) - 1])), Ok(vec![i64::MAX]));
    assert_eq!(one_field!(i8, Float64Array::from(vec![-128.0, 3.0, -0.0])), Ok(vec![-128, 3, 0]));
    assert_eq!(
        one_field!(f32, Float64Array::from(vec![0.1, f64::INFINITY])),
        Ok(vec![0.1, f32::INFINITY])
    );
    assert_eq!(one_field!(bool, Int32Array::from(vec![0, 1])), Ok(vec![false, true]));
    assert_eq!(
        one_field!(f64, BooleanArray::from(vec![true, false, true])),
        Ok(vec![1.0, 0.0, 1.0])
    );
    // Just above halfway between two `f32`s. An `f64` on the way would make it a tie, and round down.
    let above_a_tie = (1i64 << 60) + (1 << 36) + 1;
    assert_eq!(
        one_field!(f32, Int64Array::from(vec![above_a_tie])),
        Ok(vec![((1u64 << 60) + (1 << 37)) as f32])
    );
}

#[test]
fn an_enum_is_read_from_its_number_its_name_or_a_category() {
    let expected = Ok(vec![Detector::Strip, Detector::Pixel]);
    assert_eq!(one_field!(Detector, Int64Array::from(vec![4, 1])), expected);
    assert_eq!(one_field!(Detector, StringArray::from(vec!["Strip", "pixel"])), expected);
    assert_eq!(
        one_field!(Detector, DictionaryArray::<Int8Type>::from_iter(["Strip", "Pixel"])),
        expected
    );
}

#[test]
fn what_would_change_is_refused_with_its_row_and_column() {
    let at = ", row 2, column \"V \": ";
    assert_refused(
        one_field!(u8, Int32Array::from(vec![0, 255, 256])),
        &[at, "out of range for u8"],
    );
    assert_refused(one_field!(u64, Int32Array::from(vec![0, 1, -1])), &[at, "out of range"]);
    assert_refused(
        one_field!(i32, Float32Array::from(vec![0.0, 1.0, 1.5])),
        &[at, "not a whole number"],
    );
    assert_refused(
        one_field!(i32, Float32Array::from(vec![0.0, 1.0, f32::NAN])),
        &[at, "not a whole number"],
    );
    assert_refused(
        one_field!(u64, Float64Array::from(vec![0.0, 1.0, 9.8e17])),
        &[at, "lost its last digits"],
    );
    assert_refused(
        one_field!(f32, Float64Array::from(vec![0.0, 1.0, 1e39])),
        &[at, "too large for f32"],
    );
    assert_refused(
        one_field!(f32, Float32Array::from(vec![Some(0.0), Some(1.0), None])),
        &[at, "null", "pandas"],
    );
    assert_refused(one_field!(bool, Int32Array::from(vec![0, 1, 2])), &[at, "not a bool"]);
    assert_refused(one_field!(Detector, Int32Array::from(vec![1, 4, 2])), &[at, "Pixel (1)"]);
    assert_refused(
        one_field!(f32, BinaryArray::from_vec(vec![b"1"])),
        &["column \"V \": its type is Binary"],
    );
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Counted {
    n: u16,
    #[soa(default = 7)]
    other: u8,
}

#[test]
fn rows_count_on_through_batches_and_unused_columns_may_hold_anything() {
    let numbers = |rows| array(Int32Array::from_iter_values(0..rows));
    let junk = |rows| array(BinaryArray::new_null(rows));
    let rows = Files::new(&[("junk", junk(40_000)), ("n", numbers(40_000))], 25_000)
        .rows::<Counted>(&ReadOptions::new());
    assert!(rows.unwrap().into_iter().eq((0..40_000).map(|n| Counted { n, other: 7 })));
    assert_refused(
        Files::new(&[("n", numbers(70_000))], 25_000).rows::<Counted>(&ReadOptions::new()),
        &["row 65536,"],
    );
    assert_refused(
        read::<Counted>(&[("m", numbers(1)), ("nn", numbers(1))]),
        &["no column for `n` (nearest: \"nn\")"],
    );
}
