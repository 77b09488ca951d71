//! Where a file has a checksum, a flipped bit is an error or changes no value. `checksums.py` makes the files.

use std::fs;
use std::path::Path;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::{Record, Table};

#[derive(Clone, Copy, Record)]
struct Row {
    x: f64,
}

#[test]
fn a_flipped_bit_under_a_checksum_never_changes_a_value() {
    let Some(mut python) = soa_testing::python() else { return };
    let folder = tempfile::tempdir().unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/checksums.py");
    let output = python.arg(script).arg(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let blocks: Vec<(String, String, usize, usize)> =
        serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(blocks.len(), 3 * 6 + 3);

    let expected = Vec::from_iter((0..600).map(|row| f64::from(row * row % 1009)));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    for (name, part, start, end) in blocks {
        let (path, damaged) =
            (folder.path().join(&name), folder.path().join(format!("bad-{name}")));
        assert_eq!(Table::<Row>::read_file(&path).unwrap().columns().x, expected, "{name}");
        let (whole, mut messages) = (fs::read(path).unwrap(), Vec::new());
        // Headers and checksums are at the ends, and so is the damage that a decoder may stop short of.
        let ends = (start..start + 17).chain(end - 24..end);
        let anywhere = Vec::from_iter((0..20).map(|_| rng.random_range(start..end)));
        for at in ends.chain(anywhere) {
            let mut bytes = whole.clone();
            bytes[at] ^= 1 << rng.random_range(0..8);
            fs::write(&damaged, bytes).unwrap();
            match Table::<Row>::read_file(&damaged) {
                Ok(table) => assert!(table.columns().x == expected, "{name}, {part}, byte {at}"),
                Err(error) => messages.push(error.to_string()),
            }
        }
        let is_named = |message: &String| message.starts_with(damaged.to_str().unwrap());
        assert!(messages.iter().all(is_named), "{messages:?}");
        if part == "unused" {
            assert_eq!(messages, [""; 0], "{name}");
        } else {
            let has_cause = |message: &String| message.to_lowercase().contains("checksum");
            assert!(messages.iter().any(has_cause), "{name}, {part}: {messages:?}");
        }
    }
}
