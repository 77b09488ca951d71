//! Structs and lists of one length, as nested fields and arrays.

use arrow_array::{
    Array, ArrayRef, FixedSizeListArray, Float32Array, ListArray, StructArray, cast::AsArray,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use soa_core::{ReadOptions, Record};

use crate::support::{Files, array, assert_refused, float_lists, read, structs};

fn floats(values: impl IntoIterator<Item = u16>) -> ArrayRef {
    array(Float32Array::from_iter_values(values.into_iter().map(f32::from)))
}

fn fixed(len: i32, items: ArrayRef) -> ArrayRef {
    array(FixedSizeListArray::new(
        Field::new_list_field(items.data_type().clone(), true).into(),
        len,
        items,
        None,
    ))
}

fn even(len: usize, items: ArrayRef) -> ArrayRef {
    let offsets = OffsetBuffer::from_lengths(vec![len; items.len() / len]);
    array(ListArray::new(
        Field::new_list_field(items.data_type().clone(), true).into(),
        offsets,
        items,
        None,
    ))
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Point {
    x: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Nested {
    start: Point,
    m: [[f32; 2]; 2],
    ends: [Point; 2],
}

#[test]
fn structs_and_both_kinds_of_list_fill_nested_fields_and_arrays() {
    let expected = [0.0, 1.0, 2.0].map(|r| Nested {
        start: Point { x: r },
        m: [[4.0 * r, 4.0 * r + 1.0], [4.0 * r + 2.0, 4.0 * r + 3.0]],
        ends: [2.0 * r, 2.0 * r + 1.0].map(|x| Point { x }),
    });
    let kinds: [fn(ArrayRef) -> ArrayRef; 2] = [|items| fixed(2, items), |items| even(2, items)];
    for (outer, inner) in kinds.into_iter().flat_map(|outer| kinds.map(|inner| (outer, inner))) {
        let columns = [
            ("start", structs(&[("unused", fixed(3, floats(0..9))), ("x", floats(0..3))])),
            ("m", outer(inner(floats(0..12)))),
            ("ends", outer(structs(&[("unused", floats(10..16)), ("x", floats(0..6))]))),
        ];
        assert_eq!(read::<Nested>(&columns).unwrap(), expected);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Pair {
    c: [f32; 2],
}

#[test]
fn a_list_must_have_the_length_of_its_array() {
    for odd in [&[5.0][..], &[5.0, 6.0, 7.0]] {
        let lists = float_lists(&[&[1.0, 2.0], &[3.0, 4.0], odd]);
        assert_refused(
            read::<Pair>(&[("c", lists)]),
            &["row 2, column \"c[0]\"", "the array that it fills has 2"],
        );
    }
    assert_refused(read::<Pair>(&[("c", fixed(1, floats(0..2)))]), &["no column for `c1`"]);
    assert_refused(read::<Pair>(&[("c", fixed(3, floats(0..6)))]), &["3 values", "has 2"]);
}

#[test]
fn an_inner_list_of_another_length_is_laid_to_its_own_row() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Matrix {
        m: [[f32; 2]; 2],
    }
    for odd in 0..6 {
        let mut lists = [&[1.0, 2.0][..]; 6];
        lists[odd] = &[1.0, 2.0, 3.0];
        let rows = Files::new(&[("m", fixed(2, float_lists(&lists)))], 9);
        assert_refused(
            rows.rows::<Matrix>(&ReadOptions::new()),
            &[&format!("row {},", odd / 2), "the list has 3 values"],
        );
    }
}

#[test]
fn an_array_and_one_element_can_be_mapped() {
    for cov in [fixed(2, floats(0..2)), even(2, floats(0..2))] {
        let rows = Files::new(&[("cov", cov)], 9).rows(&ReadOptions::new().map("c", "cov"));
        assert_eq!(rows, Ok(vec![Pair { c: [0.0, 1.0] }]));
    }
    let rows = Files::new(&[("position", fixed(3, floats(0..3)))], 9)
        .rows(&ReadOptions::new().map("x", "position[1]"));
    assert_eq!(rows, Ok(vec![Point { x: 1.0 }]));
}

#[test]
fn a_null_struct_is_a_null() {
    let (fields, arrays, _) = structs(&[("x", floats(0..3))]).as_struct().clone().into_parts();
    let holed = array(StructArray::new(fields, arrays, Some(vec![true, false, true].into())));
    assert_refused(
        read::<Point>(&[("point", holed)]),
        &["row 1, column \"point.x\": the value is null"],
    );
}
