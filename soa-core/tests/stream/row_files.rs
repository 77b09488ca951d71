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

fn stored(files: &[PathBuf]) -> Vec<Channel> {
    let cache = open::<Channel>(&Vec::from_iter(files)).unwrap();
    (0..cache.rows()).map(|id| cache.read(id).unwrap()).collect()
}

#[test]
fn rows_that_were_evicted_since_the_last_flush_do_not_outlive_a_crash() {
    let folder = tempfile::tempdir().unwrap();
    let files = shards(folder.path(), &[0, 10, 20]);
    let cache = open::<Channel>(&Vec::from_iter(&files)).unwrap();
    let write_all =
        |by| (0..20u32).for_each(|id| cache.write(id.into(), channel(id + by)).unwrap());
    write_all(100);
    cache.flush().unwrap();
    write_all(200);
    assert!((0..20).all(|id| cache.read(id.into()).unwrap() == channel(id + 200)));
    std::mem::forget(cache);
    assert_eq!(stored(&files), Vec::from_iter((100..120).map(channel)));
}

#[test]
fn a_flush_that_fails_changes_no_file_and_a_drop_that_loses_rows_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let files = shards(folder.path(), &[0, 10, 20]);
    let (sound, changed) = (fs::read(&files[1]).unwrap(), || {
        let cache = open::<Channel>(&Vec::from_iter(&files)).unwrap();
        [0, 19].into_iter().for_each(|id| cache.write(id, channel(77)).unwrap());
        cache
    });
    let (told, untold) = (changed(), changed());
    fs::write(&files[1], &sound[..sound.len() - 1]).unwrap();
    assert_fails(told.flush(), &["1.rows", "truncated"]);
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(untold))).is_err());
    fs::write(&files[1], &sound).unwrap();
    assert_eq!(stored(&files), Vec::from_iter((0..20).map(channel)));
    told.flush().unwrap();
    assert_eq!([stored(&files)[0], stored(&files)[19]], [channel(77); 2]);
}
