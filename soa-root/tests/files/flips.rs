//! A flipped bit under a checksum gives an error, or changes no number.

use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use soa_root::{Error, File, Kind, Result};

use crate::common::{Contents, fixture, read, root_files, whole};
use crate::records::records;

/// The readable columns of the dataset at `path`.
fn columns(bytes: Vec<u8>, path: &str) -> Result<Vec<Contents>> {
    let dataset = File::from_bytes(bytes)?.dataset(path)?;
    let readable = dataset.columns().iter().enumerate().filter(|one| one.1.shape.is_ok());
    readable.map(|(index, _)| read(&mut dataset.reader(index)?, 0..dataset.entries())).collect()
}

/// Flips each of `bits` in turn, and opens the file anew.
fn check_flips(file: &Path, path: &str, bits: impl Iterator<Item = usize>) {
    let bytes = fs::read(file).unwrap();
    let (sound, mut refused) = (columns(bytes.clone(), path).unwrap(), 0);
    for bit in bits {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        match columns(flipped, path) {
            Ok(found) => assert!(found == sound, "bit {bit} of {}", file.display()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 0);
}

#[test]
fn no_flip_in_a_basket_or_its_key_changes_a_number() {
    let bytes = fs::read(fixture("codecs.root")).unwrap();
    let mut copy = tempfile::tempfile().unwrap();
    copy.write_all(&bytes).unwrap();
    // The tree is opened once, since each new reader reads its basket from the file.
    let tree = File::new(copy.try_clone().unwrap()).unwrap().dataset("a/b/codecs").unwrap();
    let mut set = |at: usize, byte: u8| {
        copy.seek(SeekFrom::Start(at as u64)).and_then(|_| copy.write_all(&[byte])).unwrap();
    };
    for (name, codec) in [("zlib", b"ZL"), ("lzma", b"XZ"), ("lz4", b"L4"), ("zstd", b"ZS")] {
        let basket = records(&bytes).into_iter().find(|record| record.name == name).unwrap();
        assert_eq!(basket.codec(&bytes), Some(&codec[..]));
        // ROOT gives a zstd frame no checksum, so only the headers before it can be checked.
        let end = if name == "zstd" { basket.data.start + 9 } else { basket.data.end };
        let sound = whole(&tree, name).unwrap();
        for (at, &byte) in bytes.iter().enumerate().take(end).skip(basket.key.start) {
            for bit in 0..8 {
                set(at, byte ^ 1 << bit);
                match whole(&tree, name) {
                    Ok(found) => assert!(found == sound, "{name}, bit {bit} of byte {at}"),
                    Err(Error::Damaged(cause)) => assert!(cause.contains(name), "{cause}"),
                    Err(Error::Unsupported(_)) if basket.key.contains(&at) => {}
                    Err(other) => panic!("{name}, bit {bit} of byte {at}: {other}"),
                }
            }
            set(at, byte);
        }
    }
}

#[test]
fn no_flip_in_a_trees_metadata_changes_a_number() {
    let bytes = fs::read(fixture("codecs.root")).unwrap();
    let baskets = Vec::from_iter(records(&bytes).into_iter().filter(|one| one.class == "TBasket"));
    let bits = (0..8 * bytes.len())
        .filter(|bit| !baskets.iter().any(|basket| basket.data.contains(&(bit / 8))));
    let step = if soa_testing::wants_all() { 1 } else { 149 };
    check_flips(&fixture("codecs.root"), "a/b/codecs", bits.step_by(step));
}

#[test]
fn no_flip_in_an_rntuple_changes_a_number() {
    let step = if soa_testing::wants_all() { 1 } else { 97 };
    for name in ["shapes", "late", "spanning"] {
        let path = fixture(&format!("rntuple/{name}.root"));
        check_flips(&path, "t", (0..8 * path.metadata().unwrap().len() as usize).step_by(step));
    }
}

#[test]
fn no_flip_in_a_public_rntuple_changes_a_number() {
    let Some(folder) = soa_testing::shared("data/root") else { return };
    let samples = if soa_testing::wants_all() { 50_000 } else { 200 };
    for path in root_files(&folder) {
        let file = File::open(&path).unwrap();
        for listing in file.datasets().iter().filter(|listing| listing.kind == Kind::RNTuple) {
            let bits = 8 * path.metadata().unwrap().len() as usize;
            check_flips(&path, &listing.path, (0..bits).step_by((bits / samples) | 1));
        }
    }
}

#[test]
fn flips_that_only_a_checksum_shows_are_refused() {
    for (name, is_sound) in
        [("intact_up_lz4", true), ("flipped_up_lz4", false), ("flipped_up", false)]
    {
        let Some(path) = soa_testing::shared(&format!("cases/{name}.root")) else { return };
        let file = File::open(&path).unwrap();
        match columns(fs::read(path).unwrap(), &file.datasets()[0].path) {
            Ok(columns) => assert!(is_sound && !columns.is_empty(), "{name}"),
            Err(error) => {
                assert!(!is_sound && matches!(error, Error::Damaged(_)), "{name}: {error}")
            }
        }
    }
}
