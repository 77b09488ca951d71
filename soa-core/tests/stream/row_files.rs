//! Row files that do not make a table.

use std::fs;
use std::path::PathBuf;

use soa_core::Error;
use soa_core::prelude::*;
use soa_core::stream::{CacheSize, RowCache, write_row_file};

use crate::support::{Channel, assert_fails, channel, cpu, shards};

fn open<T: Record>(files: &[&PathBuf]) -> Result<RowCache<T>, Error> {
    RowCache::open(&cpu(), files, CacheSize::new(4, 4))
}

#[test]
fn shards_must_have_each_id_once() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b, c] = &shards(folder.path(), &[0, 10, 20, 30])[..] else { panic!() };
    assert_eq!(open::<Channel>(&[c, a, b]).unwrap().rows(), 30);
    assert_fails(open::<Channel>(&[a, c]), &["2.rows", "no file has 10 to 19"]);
    assert_fails(open::<Channel>(&[b, c]), &["no file has 0 to 9"]);
    assert_fails(open::<Channel>(&[a, b, b]), &["has the id 10, and so has"]);
    assert_fails(open::<Channel>(&[]), &["no files"]);
    assert_fails(open::<Channel>(&[&folder.path().join("absent")]), &["absent: cannot be read"]);
}

#[test]
fn more_shards_than_stay_open_are_read_and_written() {
    let folder = tempfile::tempdir().unwrap();
    let files = shards(folder.path(), &Vec::from_iter(0..=150));
    let cache = open::<Channel>(&Vec::from_iter(&files)).unwrap();
    (0..150).for_each(|id| cache.write(id.into(), channel(id + 1)).unwrap());
    assert!((0..150).all(|id| cache.read(id.into()).unwrap() == channel(id + 1)));
}

#[test]
fn a_file_of_another_record_or_version_or_a_damaged_one_is_refused() {
    #[derive(Clone, Copy, Record)]
    struct Other {
        gain: f32,
        pedestal: i16,
    }
    let folder = tempfile::tempdir().unwrap();
    let path = &shards(folder.path(), &[0, 10])[0];
    assert_fails(open::<Other>(&[path]), &["`side` is gone", "`gain` was u32 and is f32"]);

    let sound = fs::read(path).unwrap();
    for len in 0..sound.len() {
        fs::write(path, &sound[..len]).unwrap();
        assert_fails(
            open::<Channel>(&[path]),
            &[if len < 32 { "is no row file" } else { "truncated" }],
        );
    }
    let with = |place: usize, byte: u8| {
        fs::write(path, [&sound[..place], &[byte], &sound[place + 1..]].concat()).unwrap()
    };
    with(8, 2);
    assert_fails(open::<Channel>(&[path]), &["version 2"]);
    with(sound.len() - 7, 2);
    assert_fails(open::<Channel>(&[path]).unwrap().read(9), &["0.rows: is damaged", "id 9"]);
}

#[test]
fn an_error_among_the_tables_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = &shards(folder.path(), &[0, 10])[0];
    let outcome = write_row_file(
        path,
        0,
        [Ok(Table::<Channel>::from_iter([channel(5)])), Err(Error::other("no beam"))],
    );
    assert_eq!(outcome.unwrap_err().to_string(), "no beam");
    assert_eq!(open::<Channel>(&[path]).unwrap().rows(), 10);
}
