//! Each expected value is the formula that `make.C` gave to ROOT.

use std::fmt::Debug;
use std::ops::Range;

use soa_root::{Batch, Dataset, Error, Level, Number, Shape};

use super::{fixture, open, read};

fn dataset(name: &str) -> Dataset {
    open(fixture(name)).unwrap()
}

/// Each entry of a batch, as Rust prints nested `Vec`s.
fn printed(batch: &Batch, shape: &Shape) -> Vec<String> {
    macro_rules! numbers {
        ($type:ty) => {
            Vec::from_iter(batch.values::<$type>().iter().map(|value| format!("{value:?}")))
        };
    }
    let mut items = match shape.number {
        Number::Bool => {
            batch.bytes().iter().map(|&b| ["false", "true"][b as usize].into()).collect()
        }
        Number::I8 => numbers!(i8),
        Number::U8 => numbers!(u8),
        Number::I16 => numbers!(i16),
        Number::U16 => numbers!(u16),
        Number::I32 => numbers!(i32),
        Number::U32 => numbers!(u32),
        Number::I64 => numbers!(i64),
        Number::U64 => numbers!(u64),
        Number::F32 => numbers!(f32),
        Number::F64 => numbers!(f64),
    };
    let mut list = shape.lists();
    for level in shape.levels.iter().rev() {
        let joined = |items: &[String]| format!("[{}]", items.join(", "));
        items = match *level {
            Level::Array(len) => items.chunks(len).map(joined).collect(),
            Level::List => {
                list -= 1;
                let offsets = batch.offsets(list);
                assert_eq!(offsets[offsets.len() - 1], items.len() as u64);
                offsets.windows(2).map(|o| joined(&items[o[0] as usize..o[1] as usize])).collect()
            }
        };
    }
    items
}

/// Checks a column as a whole, entry by entry, and in ranges that start anywhere.
#[track_caller]
fn check<T: Debug>(dataset: &Dataset, name: &str, number: Number, entry: impl Fn(i32) -> T) {
    let entries = dataset.entries();
    let expected = Vec::from_iter((0..entries).map(|i| format!("{:?}", entry(i as i32))));
    let mut reader = dataset.reader(dataset.position(name).expect(name)).unwrap();
    let shape = reader.shape().clone();
    assert_eq!(shape.number, number, "{name}");
    let singles = (0..entries).map(|i| i..i + 1);
    let backwards = (0..=entries).rev().map(|i| i..entries.min(i + 11));
    let (mut batch, mut bare) = (Batch::new(), Batch::new());
    for range @ Range { start, end } in singles.chain(backwards).chain(Some(0..entries)) {
        reader.read(range.clone(), &mut batch).unwrap();
        let expected = &expected[start as usize..end as usize];
        assert_eq!(printed(&batch, &shape), expected, "{name} {range:?}");
        reader.read_offsets(range, &mut bare).unwrap();
        assert!((0..shape.lists()).all(|list| bare.offsets(list) == batch.offsets(list)));
        assert!(bare.bytes().is_empty());
    }
}

#[test]
fn every_encoding_is_read() {
    let t = &dataset("encodings");
    let n = |i| 3 * i - 60;
    check(t, "bit", Number::Bool, |i| i % 3 == 0);
    for (signed, unsigned) in [("i8", "u8"), ("char", "byte")] {
        check(t, signed, Number::I8, n);
        check(t, unsigned, Number::U8, |i| 6 * i);
    }
    for split in ["", "split_"] {
        let name = |name: &str| format!("{split}{name}");
        check(t, &name("i16"), Number::I16, |i| n(i) * 501);
        check(t, &name("u16"), Number::U16, |i| i * 1601);
        check(t, &name("i32"), Number::I32, |i| n(i) * 30_000_001);
        check(t, &name("u32"), Number::U32, |i| i as u32 * 100_000_001);
        check(t, &name("i64"), Number::I64, |i| i64::from(n(i)) * 100_000_000_000_000_001);
        check(t, &name("u64"), Number::U64, |i| i as u64 * 400_000_000_000_000_001);
    }
    for name in ["f32", "split_f32", "half_f32"] {
        check(t, name, Number::F32, |i| n(i) as f32 / 4.0);
    }
    for name in ["f64", "split_f64", "half_f64", "narrow_f64", "truncated_f64", "quantised_f64"] {
        check(t, name, Number::F64, |i| f64::from(n(i)) / 4.0);
    }
    for name in ["index32", "index64", "split_index32"] {
        check(t, name, Number::Bool, |i| vec![i % 3 == 0; i as usize % 4]);
    }
}

fn items<T>(count: i32, item: impl Fn(i32) -> T) -> Vec<T> {
    (0..count).map(item).collect()
}

#[test]
fn every_shape_is_read() {
    use Number::{Bool, F32, F64, I16, I32, U32};
    let t = &dataset("shapes");
    assert_eq!(t.clusters(), [0, 13, 20]);
    check(t, "charge", I16, |i| i % 2 * 2 - 1);
    for name in ["atomic", "hit.Point::id", "pair.0", "tuple.0"] {
        check(t, name, I32, |i| i);
    }
    for name in ["hit.x", "pair.1"] {
        check(t, name, F32, |i| i as f32 + 0.5);
    }
    check(t, "hit.id", I32, |i| -i);
    check(t, "hit.cov", F32, |i| [i as f32, 2.0 * i as f32]);
    check(t, "tuple.2", F64, |i| f64::from(i) + 0.25);
    for name in ["points.x", "points_x", "map.1"] {
        check(t, name, F32, |i| items(i % 4, |k| i as f32 + k as f32 / 4.0));
    }
    for name in ["points.id", "set", "map.0"] {
        check(t, name, I32, |i| items(i % 4, |k| i + k));
    }
    check(t, "n_points", U32, |i| i % 4);
    check(t, "matrix", I32, |i| [[i, i + 1, i + 2], [i + 3, i + 4, i + 5]]);
    check(t, "bits", Bool, |i| items(5, |bit| i >> bit & 1 == 1));
    check(t, "nested", I32, |i| items(i % 4, |k| items(k, |_| i)));
    check(t, "arrays", I32, |i| items(i % 4, |k| [i, k]));
    check(t, "lists", I32, |i| [items(i % 2, |_| i), items(i % 3, |_| -i)]);
    check(t, "optional", F32, |i| items((i % 3).min(1), |_| i as f32 + 0.5));
    check(t, "pointer", I32, |i| items(i % 2, |_| i));
}

#[test]
fn what_is_not_read_is_named_with_its_type() {
    let t = dataset("shapes");
    let refusals = (0..t.columns().len()).filter_map(|column| t.reader(column).err());
    assert_eq!(
        Vec::from_iter(refusals.map(|error| error.to_string())),
        [
            "column \"hit.label\" (std::string): strings are not read",
            "column \"tuple.1\" (std::string): strings are not read",
            "column \"variant\" (std::variant<std::int32_t,float>): variants are not read",
            "column \"words\" (std::vector<std::string>): strings are not read",
            "column \"streamed\" (Opaque): objects that ROOT's streamer wrote are not read",
        ]
    );
}

#[test]
fn late_fields_are_zero_before_they_begin() {
    let t = &dataset("late");
    let late = |i, value| if i >= 14 { value } else { 0 };
    check(t, "early", Number::I32, |i| i);
    check(t, "number", Number::F32, |i| late(i, i) as f32);
    check(t, "bit", Number::Bool, |i| i >= 14);
    check(t, "array", Number::I32, |i| [late(i, i), late(i, -i)]);
    check(t, "list", Number::I32, |i| items(late(i, i % 4), |_| i));
    check(t, "nested", Number::I32, |i| items(late(i, i % 3), |_| [i]));
}

#[test]
fn merged_files_are_zero_where_they_lacked_a_field() {
    let t = &dataset("merged");
    let own = |i, value| if i / 5 == 1 { value } else { 0 };
    check(t, "common", Number::I32, |i| i);
    check(t, "extra", Number::F32, |i| own(i, i) as f32);
    check(t, "list", Number::F32, |i| items(own(i, i % 4), |_| i as f32));
}

#[test]
fn envelopes_and_pages_may_span_keys() {
    let t = &dataset("spanning");
    check(t, "wide", Number::U64, |i| i);
    // This page fits in one key, but not with its checksum.
    check(t, "narrow", Number::U8, |i| i);
}

#[test]
fn a_limit_stops_a_read_and_leaves_the_reader_usable() {
    let t = dataset("shapes");
    let column = t.position("points.x").unwrap();
    let (mut reader, mut batch) = (t.reader(column).unwrap(), Batch::new());
    // The 20 offsets and 30 floats take 280 bytes.
    for limit in [0, 63, 279] {
        reader.set_limit(limit);
        assert!(matches!(reader.read(0..20, &mut batch), Err(Error::TooLarge { .. })), "{limit}");
    }
    reader.set_limit(280);
    reader.read(0..20, &mut batch).unwrap();
    assert_eq!(batch.bytes(), read(&t, "points_x").unwrap().bytes());
    assert_eq!(t.size(column, 0..20), soa_root::Size { total: 280, held: 128 });
}
