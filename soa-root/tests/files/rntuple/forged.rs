//! Files whose checksums are right, but that say what ROOT does not write today.

use std::fs;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use soa_root::{Batch, Dataset, Error, Result};

use super::unsealed::{Unsealed, after, find, frames, put, word};
use super::{fixture, open, read};
use crate::mutations::fuzz_with;

fn unsealed(name: &str) -> Unsealed {
    Unsealed::new(fixture(name))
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

fn mutate(parts: &mut Unsealed, random: &mut Xoshiro256PlusPlus) {
    let list = random.random_range(0..parts.page_lists.len());
    let bytes = match random.random_range(0..16) {
        0 => &mut parts.anchor,
        1..6 => &mut parts.header,
        6..9 => &mut parts.footer,
        9..13 => &mut parts.page_lists[list].1,
        _ => &mut parts.pages,
    };
    // Most numbers that matter are small, so a change goes just before a zero if it can.
    let places = [(); 3].map(|()| random.random_range(0..bytes.len()));
    let is_number = |&at: &usize| bytes[at] != 0 && bytes.get(at + 1) == Some(&0);
    let at = places.into_iter().find(is_number).unwrap_or(places[0]);
    let extremes = [0, 1, -1, i64::MAX, i64::MIN, 1 << 31, (1 << 31) - 1, 1 << 40, 1 << 61];
    match random.random_range(0..5) {
        0 => bytes[at] ^= 1 << random.random_range(0..8),
        1 => bytes[at] = random.random_range(0..32),
        2 => bytes[at] = bytes[at].wrapping_add([1, 255][random.random_range(0..2)]),
        width => {
            let len = (4 * (width - 2)).min(bytes.len() - at);
            put(bytes, at, &extremes[random.random_range(0..extremes.len())].to_le_bytes()[..len]);
        }
    }
}

fn fuzz(name: &str, sound: &Unsealed) {
    let read = fuzz_with(name, if soa_testing::wants_all() { 20_000 } else { 300 }, |random| {
        let mut parts = sound.clone();
        (0..random.random_range(1..4)).for_each(|_| mutate(&mut parts, random));
        parts.sealed()
    });
    assert!(read > 0.05, "the mutations of {name} do not get past the checksums");
}

#[test]
fn mutations_under_right_checksums_are_read_or_refused() {
    for name in ["encodings", "shapes", "late"] {
        fuzz(name, &unsealed(name));
    }
}

#[test]
fn so_are_those_of_public_files() {
    for name in ["float_types", "multiple_representations", "extension_columns", "nested_structs"] {
        let path = format!("data/root/test_{name}_rntuple_v1-0-0-0.root");
        let Some(path) = soa_testing::shared(&path) else { return };
        fuzz(name, &Unsealed::new(fs::read(path).unwrap()));
    }
}
