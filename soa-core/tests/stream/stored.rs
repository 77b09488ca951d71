//! Files of each format version. Those in `fixtures/` must never change.

use std::fs;
use std::path::{Path, PathBuf};

use soa_core::prelude::*;
use soa_core::stream::{CacheSize, Checkpoints, RowCache};

use crate::support::{Channel, assert_fails, channel, cpu};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stream/fixtures").join(name)
}

/// A copy, since opening a folder writes to it.
fn checkpoints(name: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(fixture(name)).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    folder
}

#[test]
fn a_row_file_of_version_1_opens() {
    let size = CacheSize::new(1, 1);
    let cache = RowCache::<Channel>::open(&cpu(), [fixture("channels-v1.rows")], size).unwrap();
    assert_eq!(
        Vec::from_iter((0..cache.rows()).map(|id| cache.read(id).unwrap())),
        [0, 1, 2, 3].map(channel)
    );
}

/// The crash came when row 1 of `channels-v1.rows` was half written, and before row 3.
#[test]
fn a_journal_of_version_1_is_finished_unless_it_is_damaged() {
    let (folder, bytes) =
        (tempfile::tempdir().unwrap(), fs::read(fixture("journal-v1.rows")).unwrap());
    let path = folder.path().join("channels.rows");
    let open = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        RowCache::<Channel>::open(&cpu(), [&path], CacheSize::new(1, 1))
    };
    let cache = open(&bytes).unwrap();
    assert_eq!([0, 1, 2, 3].map(|id| cache.read(id).unwrap()), [0, 2, 2, 0].map(channel));
    let len = |path: &Path| fs::metadata(path).unwrap().len() as usize;
    let end = len(&fixture("channels-v1.rows"));
    assert_eq!(len(&path), end);

    let with = |place: usize, byte: u8| [&bytes[..place], &[byte], &bytes[place + 1..]].concat();
    assert_fails(open(&bytes[..bytes.len() - 1]), &["journal is not intact"]);
    assert_fails(open(&with(bytes.len() - 6, 9)), &["journal is not intact"]);
    assert_fails(open(&with(end + 8, 2)), &["journal of version 2"]);
    assert_fails(open(&with(end + 20, 4)), &["the file of the id 4"]);
    assert_fails(open(&with(end, b'x')), &["more bytes than its rows take"]);
}

#[test]
fn a_checkpoint_of_version_1_opens() {
    let (checkpoints, saved) =
        Checkpoints::open(checkpoints("checkpoints-v1"), "fixture", 0, 1).unwrap();
    let saved = saved.unwrap();
    assert_eq!((checkpoints.step(), saved.position("frames").unwrap()), (Some(12), 34));
    assert_eq!(
        saved.table::<Channel, Soa>("channels").unwrap().to_vec(),
        [0, 1, 2, 3].map(channel)
    );
    assert_eq!(saved.total::<Sum<u32>>("hits").unwrap().value(), 56);
}

#[test]
fn a_checkpoint_of_a_later_version_is_refused_and_kept() {
    let folder = checkpoints("checkpoints-v1");
    let path = folder.path().join("rank-0.step-12.checkpoint");
    let mut bytes = fs::read(&path).unwrap();
    bytes[8] = 2;
    let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = crc32fast::hash(body).to_le_bytes();
    fs::write(&path, bytes).unwrap();
    assert_fails(Checkpoints::open(&folder, "fixture", 0, 1), &["version 2", "later release"]);
    assert!(path.exists());
}
