//! Nulls as `None`, and enums with data.

use std::fmt::Debug;

use arrow_array::types::{Float32Type, Int8Type};
use arrow_array::{
    Array, ArrayRef, DictionaryArray, FixedSizeListArray, Float32Array, Float64Array, ListArray,
    NullArray, StringArray, StructArray,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use soa_core::{Aos, Aosoa, Lists, ReadOptions, Record, Table};

use crate::support::{Files, array, assert_refused, read};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
enum Surface {
    Nowhere,
    Plane { z: f64 },
    Module(u16, Option<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Point {
    x: f32,
    y: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Hit {
    mother: Option<u32>,
    surface: Option<Surface>,
    vertex: Option<Point>,
    thrice: Option<Option<Option<bool>>>,
    times: Option<[Option<i16>; 2]>,
    seen: Option<()>,
}

fn hit(i: usize) -> Hit {
    let some = |every: usize| i.is_multiple_of(every).then_some(i as u8);
    let surfaces =
        [Surface::Nowhere, Surface::Plane { z: i as f64 }, Surface::Module(i as u16, some(5))];
    Hit {
        mother: some(2).map(u32::from),
        surface: surfaces.get(i % 4).copied(),
        vertex: some(3).map(|x| Point { x: x.into(), y: some(2).map(f32::from) }),
        thrice: some(2).map(|_| some(3).map(|_| some(5).map(|_| some(7).is_some()))),
        times: some(3).map(|_| [5, 7].map(|every| some(every).map(|time| -i16::from(time)))),
        seen: some(7).map(drop),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct One<T> {
    p: T,
}

fn column<T: Record + PartialEq + Debug>(column: ArrayRef) -> Result<Vec<T>, String> {
    read::<One<T>>(&[("p", column)]).map(|rows| rows.iter().map(|row| row.p).collect())
}

fn floats(values: &[Option<f32>]) -> ArrayRef {
    array(Float32Array::from(values.to_vec()))
}

fn structs(members: &[(&str, ArrayRef)], is_valid: &[bool]) -> ArrayRef {
    let fields = members.iter().map(|(name, own)| Field::new(*name, own.data_type().clone(), true));
    let members = members.iter().map(|(_, member)| member.clone());
    array(StructArray::new(fields.collect(), members.collect(), Some(is_valid.into())))
}

fn round_trip<T: Record + Debug + PartialEq>(rows: &[T]) {
    let (folder, table) = (tempfile::tempdir().unwrap(), Table::<T, Aos>::from(rows));
    for name in ["rows.csv", "rows.tsv", "rows.parquet", "rows.arrow", "rows.root"] {
        let path = folder.path().join(name);
        table.write_file(&path).unwrap();
        let found = Table::<T, Aos>::read_file(&path).unwrap();
        assert!(found == table, "{name}");
        // Absent leaves are blank.
        let len = rows.len() * soa_core::Schema::of::<T>().size();
        assert!(found.as_bytes()[..len] == table.as_bytes()[..len], "{name}");
    }
    let lists = Lists::<T, Aosoa<3>>::from_iter([&rows[..1], &[], &rows[1..]].map(<[T]>::to_vec));
    for (name, collection) in
        [("lists.parquet", "Hit"), ("lists.arrows", ""), ("lists.root", "Hit")]
    {
        let path = folder.path().join(name);
        lists.write_file(&path, collection).unwrap();
        assert!(Lists::<T, Aosoa<3>>::read_file(&path, collection).unwrap() == lists, "{name}");
    }
}

#[test]
fn nothing_is_lost_in_any_format() {
    round_trip(&Vec::from_iter((0..1500).map(hit)));
    round_trip(&[None, Some(0.5_f32), None]);
    round_trip(&[None, Some(None), Some(Some(0_u8))]);
    round_trip(&[None, Some(Point { x: 0.0, y: None })]);
    round_trip(&[Surface::Module(1, None), Surface::Nowhere]);
    round_trip(&[[None, None], [Some(1_u64), None], [None, None]]);
}

#[test]
#[cfg(feature = "arrow60")]
fn an_absent_leaf_is_a_null_whatever_its_bits() {
    use soa_core::arrow60;
    let mut table = Table::<(u8, Option<u8>)>::from([(1, Some(2)), (3, Some(4))]);
    table.columns_mut().1.is_some[0] = false;
    let batch = arrow60::to_batch(&table).unwrap();
    let schema = batch.schema();
    let fields = schema.fields().iter().map(|field| (&field.name()[..], field.is_nullable()));
    assert_eq!(Vec::from_iter(fields), [("value0", false), ("value1", true)]);
    assert_eq!(&batch["value1"], &array(arrow_array::UInt8Array::from(vec![None, Some(4)])));
    let found = arrow60::from_batch::<(u8, Option<u8>), soa_core::Soa>(&batch.slice(1, 1)).unwrap();
    assert_eq!(found, [(3, Some(4))]);
}

#[test]
fn a_null_is_none_in_a_column_of_any_type() {
    let expected = Ok(vec![Some(3_u16), None, None, Some(0)]);
    let texts = [Some("3"), None, Some("NA"), Some("0")];
    // pandas makes floats of integers with gaps.
    let gaps = array(Float64Array::from(vec![Some(3.0), None, None, Some(0.0)]));
    assert_eq!(column(gaps), expected);
    assert_eq!(column(array(StringArray::from(texts.to_vec()))), expected);
    assert_eq!(column(array(DictionaryArray::<Int8Type>::from_iter(texts))), expected);
    assert_eq!(column(array(NullArray::new(3))), Ok(vec![None::<f32>; 3]));

    let hidden =
        Float32Array::new(vec![0.5, 1.0, 0.5].into(), Some(vec![false, true, true].into()));
    assert_refused(column::<Option<u8>>(array(hidden)), &["row 2", "not a whole number"]);
    assert_refused(column::<f32>(floats(&[None])), &["row 0", "make the field an `Option`"]);
    let files = Files::new(&[("value", floats(&[Some(f32::NAN), None]))], 2);
    let bits = files.each(|path| {
        let rows = Table::<Option<f32>>::read_file(path)?.to_vec();
        Ok(Vec::from_iter(rows.iter().map(|row| row.map(f32::to_bits))))
    });
    assert_eq!(bits, Ok(vec![Some(f32::NAN.to_bits()), None]));
}

#[test]
fn a_null_struct_is_none_and_half_of_one_is_refused() {
    let (x, y) = (floats(&[Some(1.0), Some(9.0), None]), floats(&[None, Some(9.0), None]));
    let points = structs(&[("x", x), ("y", y.clone())], &[true, false, true]);
    assert_eq!(column(points), Ok(vec![Some(Point { x: 1.0, y: None }), None, None]));

    let points = structs(&[("x", floats(&[None; 3])), ("y", y.clone())], &[true; 3]);
    let words = ["row 1, column \"p.x\": the value is missing, but other parts of `p`"];
    assert_refused(column::<Option<Point>>(points), &words);

    // Its members cannot tell, so the struct itself does.
    let found = column(structs(&[("p", y)], &[true, true, false]));
    assert_eq!(found, Ok(vec![Some(One { p: None }), Some(One { p: Some(9.0_f32) }), None]));
}

#[test]
fn an_array_is_none_as_a_whole_or_in_its_elements() {
    let rows = [None, Some([Some(1.0), Some(2.0)]), None, Some([None, Some(3.0)]), Some([None; 2])];
    let fixed = FixedSizeListArray::from_iter_primitive::<Float32Type, _, _>(rows, 2);
    for lists in [array(fixed), array(ListArray::from_iter_primitive::<Float32Type, _, _>(rows))] {
        assert_eq!(column(lists.slice(0, 3)), Ok(vec![None, Some([1.0_f32, 2.0]), None]));
        assert_eq!(column(lists.clone()), Ok(rows.to_vec()));
        assert_eq!(column(lists.clone()), Ok(rows.map(Option::unwrap_or_default).to_vec()));
        assert_refused(column::<Option<[f32; 2]>>(lists.clone()), &["row 3, column \"p[0]\""]);
        assert_refused(column::<Option<[f32; 1]>>(lists), &["row 1", "has 2 values"]);
    }
}

#[test]
fn a_null_item_is_none_and_a_null_list_is_refused() {
    let lists = |items: ArrayRef, is_valid: [bool; 3]| {
        let field = Field::new_list_field(items.data_type().clone(), true);
        let offsets = OffsetBuffer::from_lengths([2, 0, 1]);
        array(ListArray::new(field.into(), offsets, items, Some(is_valid[..].into())))
    };
    let x = floats(&[Some(1.0), None, Some(3.0)]);
    let points = structs(&[("x", x.clone()), ("y", x.clone())], &[true, false, true]);
    let files = Files::new(
        &[
            ("hit", lists(points, [true; 3])),
            ("lost", lists(x, [true, false, true])),
            ("p", floats(&[None, Some(5.0), Some(6.0)])),
        ],
        3,
    );
    let point = |x| Some(Point { x, y: Some(x) });
    let found = files.each(|path| Lists::<Option<Point>>::read_file(path, "hit"));
    assert_eq!(found, Ok(Lists::from_iter([vec![point(1.0), None], vec![], vec![point(3.0)]])));
    let found = files.each(|path| Lists::<Option<f32>>::read_file(path, "lost"));
    assert_eq!(found, Err(", row 1, column \"lost\": the value is null; fill it in".into()));

    // A plain column is repeated for each item.
    let options = ReadOptions::new().map("value0", "hit.x").map("value1", "p");
    let found = files.rows::<[Option<f32>; 2]>(&options);
    assert_eq!(found, Ok(vec![[Some(1.0), None], [None, None], [Some(3.0), Some(6.0)]]));
    let options = ReadOptions::new().map("x", "p").map("y", "hit.y");
    assert_refused(files.rows::<Option<Point>>(&options), &["row 0, column \"p\""]);
}

#[test]
fn a_branch_is_some_and_may_be_a_tag() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    #[repr(i8)]
    enum Charged {
        Negative = -1,
        Positive { m: f64 } = 1,
    }
    let Some(path) = soa_testing::shared("data/uproot-Zmumu.root") else { return };
    let mut masses = Table::<Option<f64>>::new();
    masses.extend_from_file(&path, &ReadOptions::new().map("value", "M")).unwrap();
    assert_eq!((masses.len(), masses.read(0)), (2304, Some(82.462_691_555_1)));
    let mut pairs = Table::<Charged>::new();
    pairs.extend_from_file(&path, &ReadOptions::new().map("value", "Q1")).unwrap();
    assert_eq!(pairs.to_vec()[..2], [Charged::Positive { m: 82.462_691_555_1 }, Charged::Negative]);
}
