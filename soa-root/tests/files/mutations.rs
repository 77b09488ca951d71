//! Random damage causes no panic, no large allocation and no batch that contradicts its shape.
//!
//! `SOA_TEST_MUTATIONS` sets how many damaged copies of each file are read.

use std::fs;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_root::{Batch, Dataset, Error, File, Level, Number, Result, Shape};

use crate::allocations::peak;
use crate::common::{fixture, root_files};
use crate::records::with_plain_metadata;

const LIMIT: u64 = 1 << 20;

/// A block of metadata may claim 16 MiB before it is found to be false.
const MOST_MEMORY: usize = 20 << 20;

/// Changes a few places, mostly to what makes a length, a count or a pointer go wrong.
fn mutate(bytes: &mut [u8], random: &mut Xoshiro256PlusPlus) {
    for _ in 0..1 << random.random_range(0..4) {
        let [at, from] = [(); 2].map(|()| random.random_range(0..bytes.len() - 8));
        let word = u32::from_be_bytes(*bytes[at..].first_chunk().unwrap());
        let edges = [0, 1, 0x7fff, 0xff_ffff, 0x4000_0000, 0x7fff_ffff, 0x8000_0000, u32::MAX];
        let word = match random.random_range(0..6) {
            0 => word ^ 1 << random.random_range(0..32),
            1 => word.wrapping_add_signed(random.random_range(-8..=8)),
            2 => word & !0xff | random.random_range(0..256),
            3 => edges[random.random_range(0..edges.len())],
            4 => edges[random.random_range(0..edges.len())].swap_bytes(),
            _ => u32::from_be_bytes(*bytes[from..].first_chunk().unwrap()),
        };
        bytes[at..at + 4].copy_from_slice(&word.to_be_bytes());
    }
}

fn check_batch(batch: &Batch, shape: &Shape, entries: u64) {
    let (mut items, mut list) = (entries, 0);
    for level in &shape.levels {
        if let Level::Array(len) = *level {
            items *= len as u64;
        } else {
            let offsets = batch.offsets(list);
            assert!(offsets.len() as u64 == items + 1 && offsets[0] == 0 && offsets.is_sorted());
            (items, list) = (offsets[items as usize], list + 1);
        }
    }
    assert_eq!(batch.bytes().len() as u64, items * shape.number.size() as u64);
    assert!(shape.number != Number::Bool || batch.bytes().iter().all(|&byte| byte <= 1));
}

/// Reads every column, and gives the last error.
fn read_dataset(dataset: &Dataset) -> Result<()> {
    let (mut batch, mut result, all) = (Batch::new(), Ok(()), dataset.entries());
    for (index, _) in dataset.columns().iter().enumerate().filter(|one| one.1.shape.is_ok()) {
        dataset.size(index, 0..all);
        let Ok(mut reader) = dataset.reader(index).map_err(|error| result = Err(error)) else {
            continue;
        };
        reader.set_limit(LIMIT);
        for entries in [all / 2..all, 0..all / 2] {
            match reader.read(entries.clone(), &mut batch) {
                Ok(()) => check_batch(&batch, reader.shape(), entries.end - entries.start),
                Err(error) => result = Err(error),
            }
        }
    }
    result
}

fn read_file(bytes: Vec<u8>) -> Result<()> {
    let file = File::from_bytes(bytes)?;
    let results = file.datasets().iter().map(|listing| read_dataset(&file.open_listed(listing)?));
    Vec::from_iter(results).into_iter().collect()
}

/// Reads `copies` damaged copies of a sound file.
pub fn fuzz(name: &str, sound: &[u8], copies: u64) {
    read_file(sound.into()).unwrap_or_else(|error| panic!("{name}: {error}"));
    fuzz_with(name, copies, |random| {
        let mut bytes = sound.to_vec();
        mutate(&mut bytes, random);
        bytes
    });
}

/// Reads `copies` files that `damage` makes, and gives the share of them that had no error.
pub fn fuzz_with(
    name: &str,
    copies: u64,
    damage: impl Fn(&mut Xoshiro256PlusPlus) -> Vec<u8>,
) -> f64 {
    let copies = std::env::var("SOA_TEST_MUTATIONS").map_or(copies, |text| text.parse().unwrap());
    let mut refused = 0;
    for seed in 0..copies {
        let bytes = damage(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let (result, peak) = peak(|| std::panic::catch_unwind(|| read_file(bytes)));
        let result = result.unwrap_or_else(|_| panic!("{name} with the seed {seed}"));
        assert!(peak <= MOST_MEMORY, "{name} with the seed {seed} takes {peak} bytes");
        assert!(!matches!(result, Err(Error::Io(_))), "{name} with the seed {seed}: {result:?}");
        refused += u64::from(result.is_err());
    }
    assert!(refused > 0, "{name}");
    1.0 - refused as f64 / copies as f64
}

#[test]
fn mutated_trees_are_read_or_refused() {
    for name in ["leaves.root", "objects.root", "codecs.root"] {
        let bytes = fs::read(fixture(name)).unwrap();
        fuzz(name, &bytes, 100);
        fuzz(&format!("{name}, uncompressed"), &with_plain_metadata(&bytes), 500);
    }
}

#[test]
fn mutated_public_files_are_read_or_refused() {
    let Some(folder) = soa_testing::shared("data/root") else { return };
    for path in root_files(&folder) {
        let bytes = fs::read(&path).unwrap();
        if bytes.len() < 50_000 {
            fuzz(&path.display().to_string(), &bytes, 30);
        }
    }
}
