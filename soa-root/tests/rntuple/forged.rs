//! Files whose checksums are right, but that say what ROOT does not write today.

use std::fs;
use std::panic::catch_unwind;

use soa_root::{Batch, Dataset, Error, Level, Result};

use crate::unsealed::{Unsealed, after, find, frames, put, word};
use crate::{Random, fixture, open, read};

fn unsealed(name: &str) -> Unsealed {
    Unsealed::new(fs::read(fixture(name)).unwrap()).unwrap()
}

fn forged(name: &str, change: impl FnOnce(&mut Unsealed)) -> Result<Dataset> {
    let mut parts = unsealed(name);
    change(&mut parts);
    open(parts.sealed())
}

#[track_caller]
fn refusal<T>(result: Result<T>) -> String {
    match result {
        Err(Error::Unsupported(reason)) => reason,
        other => panic!("{:?} is no refusal", other.err()),
    }
}

#[test]
fn only_the_epoch_and_the_feature_flags_stop_a_later_version() {
    let later = forged("late", |parts| put(&mut parts.anchor, 2, &[0, 3, 0, 9])).unwrap();
    assert_eq!(read(&later, "early").unwrap().values::<i32>(), Vec::from_iter(0..30));
    assert!(refusal(forged("late", |parts| parts.anchor[1] = 0)).contains("pre-release"));
    assert!(refusal(forged("late", |parts| parts.anchor[1] = 2)).contains("format 2.0."));
    assert!(refusal(forged("late", |parts| parts.header[1] = 2)).contains("feature flag 9,"));
    assert!(refusal(forged("late", |parts| parts.footer[0] = 1)).contains("nested deferred"));
    let second_word = |parts: &mut Unsealed| {
        parts.header.splice(..8, [i64::MIN, 4].map(i64::to_le_bytes).concat());
    };
    assert!(refusal(forged("late", second_word)).contains("feature flag 65,"));
    let sharded = |parts: &mut Unsealed| parts.page_lists[0].1[43] = 1;
    assert!(refusal(forged("late", sharded)).contains("sharded"));
}

/// Gives the field `name` a type whose name is as long as that of its own.
fn retyped(name: &str, type_name: &str) -> Result<Batch> {
    let change = |parts: &mut Unsealed| {
        let string = [&(name.len() as u32).to_le_bytes(), name.as_bytes()].concat();
        let at = find(&parts.header, &string).unwrap() + string.len() + 4;
        put(&mut parts.header, at, type_name.as_bytes());
    };
    read(&forged("encodings", change)?, name)
}

#[test]
fn integers_are_converted_to_the_type_of_their_field_if_they_fit() {
    let signed = Vec::from_iter((0..40).map(|i| (3 * i - 60) * 501));
    assert_eq!(retyped("split_i16", "std::int64_t").unwrap().values::<i64>(), signed);
    let unsigned = Vec::from_iter((0..40).map(|i| i * 1601));
    assert_eq!(retyped("u16", "std::uint32_t").unwrap().values::<u32>(), unsigned);
    let flags = Vec::from_iter((0..40).map(|i| u8::from(i != 20)));
    assert_eq!(retyped("char", "bool").unwrap().bytes(), flags);
    let misfit = retyped("i32", "std::int16_t").unwrap_err().to_string();
    assert!(misfit.ends_with("-1800000060 does not fit the field's type"), "{misfit}");
}

#[test]
fn a_column_of_an_unknown_type_stops_no_other() {
    let t = forged("encodings", |parts| {
        let first = frames(&parts.header, after(&parts.header, parts.fields()))[0];
        parts.header[first + 8] = 0x7E;
    });
    let t = t.unwrap();
    assert_eq!(refusal(read(&t, "bit")), "column \"bit\" (bool): its column type 0x7e is not read");
    assert_eq!(read(&t, "u8").unwrap().bytes(), Vec::from_iter((0..40).map(|i| 6 * i)));
}

#[test]
fn a_page_may_have_a_large_locator() {
    let t = forged("late", |parts| {
        let list = &mut parts.page_lists[0].1;
        let all = after(list, 8);
        let (cluster, column) = (all + 12, all + 24);
        let size = column + 16;
        let len = u64::from(word(list, size) as u32);
        list.splice(
            size..size + 4,
            [&(-(1 << 24 | 20i32)).to_le_bytes(), &len.to_le_bytes()[..]].concat(),
        );
        for frame in [all, cluster, column] {
            let longer = word(list, frame) - 8;
            put(list, frame, &longer.to_le_bytes());
        }
    });
    assert_eq!(read(&t.unwrap(), "early").unwrap().values::<i32>(), Vec::from_iter(0..30));
}

/// `hadd` writes such clusters.
#[test]
fn only_a_late_column_may_lack_elements_in_any_cluster() {
    let t = forged("late", |parts| {
        let list = &mut parts.page_lists[1].1;
        let columns = frames(list, frames(list, after(list, 8))[1]);
        // The first page of `early` and of `bit` each lose an element.
        (list[columns[0] + 12], list[columns[2] + 12]) = (7, 9);
    });
    let t = t.unwrap();
    let bits = Vec::from_iter((0..30).map(|i| u8::from(i >= 14 && i != 20)));
    assert_eq!(read(&t, "bit").unwrap().bytes(), bits);
    assert!(read(&t, "early").unwrap_err().to_string().ends_with("9 of its elements, not 10"));
}

#[test]
fn deep_records_do_not_overflow_the_stack() {
    const FIELDS: u32 = 20_000;
    let t = forged("encodings", |parts| {
        let start = parts.fields();
        let mut list = (-12 - 41 * i64::from(FIELDS)).to_le_bytes().to_vec();
        list.extend(FIELDS.to_le_bytes());
        for id in 0..FIELDS {
            // A record called "r", in the one before it.
            list.extend([41, 0, 0, 0, id.saturating_sub(1), 2, 1].map(u32::to_le_bytes).concat());
            list.extend(b"r".iter().chain(&[0; 12]));
        }
        parts.header.splice(start..after(&parts.header, start), list);
    });
    assert!(refusal(t.unwrap().reader(0)).ends_with("nested over 64 deep are not read"));
}

#[test]
fn false_counts_allocate_nothing() {
    // The last cluster, and its group, claim a trillion more entries than their pages hold.
    let t = forged("late", |parts| {
        let (link, list) = &mut parts.page_lists[1];
        let last = frames(list, 8)[1];
        (list[last + 16 + 5], parts.footer[*link - 12 + 5]) = (1, 1);
    });
    let t = t.unwrap();
    assert_eq!(t.entries(), 30 + (1 << 40));
    for column in t.columns() {
        assert!(matches!(read(&t, &column.name), Err(Error::Damaged(_))), "{}", column.name);
    }
}

/// Reads each column in two parts, and checks that what is read has the shape that it should.
fn read_all(bytes: Vec<u8>, random: &mut Random) -> Result<()> {
    let dataset = open(bytes)?;
    let (entries, mut batch) = (dataset.entries(), Batch::new());
    for column in 0..dataset.columns().len() {
        let Ok(mut reader) = dataset.reader(column) else { continue };
        reader.set_limit(1 << 20);
        let middle = entries.min(random.below(40) as u64);
        for range in [middle..entries, 0..middle] {
            dataset.size(column, range.clone());
            if reader.read(range.clone(), &mut batch).is_err() {
                continue;
            }
            let (mut items, mut list) = (range.end - range.start, 0);
            for level in &reader.shape().levels {
                if let Level::Array(len) = *level {
                    items *= len as u64;
                    continue;
                }
                let offsets = batch.offsets(list);
                assert!(
                    offsets.len() as u64 == items + 1 && offsets[0] == 0 && offsets.is_sorted()
                );
                (items, list) = (offsets[items as usize], list + 1);
            }
            assert_eq!(batch.bytes().len() as u64, items * reader.shape().number.size() as u64);
        }
    }
    Ok(())
}

fn mutate(parts: &mut Unsealed, random: &mut Random) {
    let list = random.below(parts.page_lists.len());
    let bytes = match random.below(16) {
        0 => &mut parts.anchor,
        1..6 => &mut parts.header,
        6..9 => &mut parts.footer,
        9..13 => &mut parts.page_lists[list].1,
        _ => &mut parts.pages,
    };
    // Most numbers that matter are small, so a change goes just before a zero if it can.
    let places = [(); 3].map(|()| random.below(bytes.len()));
    let is_number = |&at: &usize| bytes[at] != 0 && bytes.get(at + 1) == Some(&0);
    let at = places.into_iter().find(is_number).unwrap_or(places[0]);
    let extremes = [0, 1, -1, i64::MAX, i64::MIN, 1 << 31, (1 << 31) - 1, 1 << 40, 1 << 61];
    match random.below(5) {
        0 => bytes[at] ^= 1 << random.below(8),
        1 => bytes[at] = random.below(32) as u8,
        2 => bytes[at] = bytes[at].wrapping_add([1, 255][random.below(2)]),
        width => {
            let len = (4 * (width - 2)).min(bytes.len() - at);
            put(bytes, at, &extremes[random.below(extremes.len())].to_le_bytes()[..len]);
        }
    }
}

/// Spoils each file with as many seeds as `SOA_TEST_MUTATIONS` says.
fn fuzz(files: Vec<Unsealed>) {
    let default = if soa_testing::wants_all() { 20_000 } else { 300 };
    let seeds = std::env::var("SOA_TEST_MUTATIONS").map_or(default, |n| n.parse().unwrap());
    for (index, sound) in files.iter().enumerate() {
        let mut opened = 0;
        for seed in 0..seeds {
            let (mut parts, mut random) = (sound.clone(), Random(seed));
            (0..=seed % 3).for_each(|_| mutate(&mut parts, &mut random));
            let result = catch_unwind(move || read_all(parts.sealed(), &mut random).is_ok());
            opened += u64::from(result.unwrap_or_else(|_| panic!("file {index}, seed {seed}")));
        }
        assert!(opened > seeds / 5, "only {opened} mutations of file {index} got past opening");
    }
}

#[test]
fn mutations_under_right_checksums_cause_no_panic() {
    fuzz(["encodings", "shapes", "late"].map(unsealed).into());
}

#[test]
fn nor_do_those_of_public_files() {
    let names = ["float_types", "multiple_representations", "extension_columns", "nested_structs"];
    let path = |name| soa_testing::shared(&format!("data/root/test_{name}_rntuple_v1-0-0-0.root"));
    let Some(paths) = names.into_iter().map(path).collect::<Option<Vec<_>>>() else { return };
    fuzz(paths.iter().map(|path| Unsealed::new(fs::read(path).unwrap()).unwrap()).collect());
}
