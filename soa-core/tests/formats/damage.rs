//! A damaged file is an error, or at worst other numbers. It is never a panic.

use std::fs;
use std::path::{Path, PathBuf};

use arrow_array::Int32Array;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::{Error, ReadOptions, Record, Table};

use crate::support::{Files, array, assert_refused, float_lists};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Row {
    n: i32,
    v: f32,
}

/// Cuts the file at `path` short and changes its bytes, in many ways. A cut must be an error, or cost no row,
/// but for an Arrow stream that is cut between two messages.
pub fn maltreat<T: Record>(path: &Path) {
    let (whole, rows) = (fs::read(path).unwrap(), Table::<T>::read_file(path).unwrap().len());
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Xoshiro256PlusPlus::seed_from_u64(7));
    let read = |bytes: &[u8]| {
        let damaged = folder.path().join(path.file_name().unwrap());
        fs::write(&damaged, bytes).unwrap();
        match Table::<T>::read_file(damaged) {
            Ok(table) => Some(table.len()),
            Err(error @ Error::File { .. }) if !error.to_string().contains('\n') => None,
            Err(other) => panic!("{other}"),
        }
    };
    let (mut refused, rounds) =
        (0, std::env::var("SOA_TEST_DAMAGE").map_or(300, |rounds| rounds.parse().unwrap()));
    for round in 0..rounds {
        let len =
            if round < 24 { whole.len() - 1 - round } else { rng.random_range(0..whole.len()) };
        let is_between = whole.starts_with(&[0xff; 4]) && whole[len..].starts_with(&[0xff; 4]);
        assert!(
            read(&whole[..len]).is_none_or(|found| found == rows || is_between),
            "{path:?} cut to {len}"
        );
        let mut bytes = whole.clone();
        for _ in 0..rng.random_range(1..4) {
            bytes[rng.random_range(0..whole.len())] =
                [0, 0x7f, 0x80, 0xff, rng.random()][round % 5];
        }
        refused += usize::from(read(&bytes).is_none());
    }
    assert!(refused > 0, "no damage to {path:?} was noticed");
}

#[test]
fn damage_to_parquet_and_arrow_is_no_panic() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let lists = float_lists(&[&[1.0, 2.0][..], &[], &[3.0]].repeat(10));
    Files::new(&[("n", array(Int32Array::from_iter_values(0..30))), ("v", lists)], 20)
        .paths()
        .iter()
        .for_each(|path| maltreat::<Row>(path));
}

#[test]
fn a_file_that_decodes_to_more_than_the_limit_is_refused() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let files = Files::new(
        &[
            ("n", array(Int32Array::from(vec![0; 1000]))),
            ("v", array(Int32Array::from(vec![0; 1000]))),
        ],
        100,
    );
    assert_refused(files.rows::<Row>(&ReadOptions::new().max_decoded(7999)), &["over 7999 bytes"]);
    assert_eq!(files.rows::<Row>(&ReadOptions::new().max_decoded(8000)).unwrap().len(), 1000);
}

#[test]
fn a_name_that_promises_more_than_the_file_has_is_explained() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).map(|()| folder.path().join(name)).unwrap()
    };
    assert_refused(
        Table::<Row>::read_file(file("a.parquet", &[0; 99])),
        &["does not start as a Parquet file"],
    );
    let csv = file("a.csv", b"n,v\n1,2\n");
    assert_refused(
        Table::<Row>::read_file(PathBuf::from(format!("{}:events", csv.display()))),
        &["no tree \"events\""],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_pipe_is_read_too() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    use std::io::Write;
    use std::os::fd::AsRawFd;
    for path in Files::new(
        &[("n", array(Int32Array::from(vec![1]))), ("v", array(Int32Array::from(vec![2])))],
        9,
    )
    .paths()
    .map(|path| fs::read(path).unwrap())
    {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(&path).unwrap();
        drop(writer);
        assert_eq!(
            Table::<Row>::read_file(format!("/dev/fd/{}", reader.as_raw_fd())).unwrap().to_vec(),
            [Row { n: 1, v: 2.0 }]
        );
    }
}
