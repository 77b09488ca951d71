//! Files from and for pyarrow, pandas, Awkward Array and uproot. `peers.py` is their side.

use std::path::Path;

use soa_core::{Aos, Lists, Record, Table};
use tempfile::TempDir;

use crate::damage::maltreat;
use crate::support::assert_refused;

#[derive(Clone, Copy, Debug, Record)]
struct Row {
    single: f32,
    double: f64,
    id: u64,
    offset: i64,
    c: [i16; 2],
    layer: u8,
    ok: bool,
}

fn rows() -> Vec<Row> {
    let row = |row: u64| {
        let id = row.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let (single, double) = match row {
            1 => (-0.0, -0.0),
            2 => (f32::INFINITY, f64::INFINITY),
            _ => (f32::from_bits((id >> 32) as u32 & 0xFF7F_FFFF), f64::from_bits(id & !(1 << 52))),
        };
        let (c, ok) = ([id as i16, (id >> 16) as i16], id.is_multiple_of(3));
        Row { single, double, id, offset: id as i64, c, layer: id as u8, ok }
    };
    (0..20_000).map(row).collect()
}

/// Runs one of the script's commands on `folder`, unless Python or a package is missing.
fn python(command: &str, folder: TempDir) -> Option<TempDir> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/peers.py");
    let output =
        soa_testing::python()?.arg(script).arg(command).arg(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(folder)
}

#[test]
fn we_read_what_they_write_bit_for_bit() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let Some(folder) = python("write", TempDir::new().unwrap()) else { return };
    let (expected, files) =
        (format!("{:?}", rows()), Vec::from_iter(folder.path().read_dir().unwrap()));
    assert_eq!(files.len(), 22);
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let found = Table::<Row, Aos>::read_file(&path).unwrap_or_else(|error| panic!("{error}"));
        // `Debug` tells any two floats apart, but for NaNs.
        assert!(format!("{:?}", found.to_vec()) == expected, "{path:?}");
    }
}

#[test]
fn they_read_what_we_write_bit_for_bit() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    let (folder, rows) = (TempDir::new().unwrap(), rows());
    let table = Table::<Row>::from_iter(rows.clone());
    for name in
        ["ours.parquet", "ours.arrow", "ours.arrows", "ours.csv", "ours.tsv.gz", "ours.root"]
    {
        table.write_file(folder.path().join(name)).unwrap();
    }
    let lists = Lists::<Row>::from_iter([&rows[..3], &[], &rows[3..]].map(<[Row]>::to_vec));
    for name in ["lists.parquet", "lists.root:rows"] {
        lists.write_file(folder.path().join(name), "Row").unwrap();
    }
    python("check", folder);
}

#[test]
fn what_is_not_read_of_theirs_is_refused_by_name_and_damage_is_no_panic() {
    soa_testing::not_in!(Unoptimised, "it uses no GPU");
    #[derive(Clone, Copy, Record)]
    struct One {
        x: f64,
    }
    let Some(folder) = python("write_awkward", TempDir::new().unwrap()) else { return };
    let read = |name: &str| Table::<One>::read_file(folder.path().join(name));
    assert_refused(read("constant.parquet"), &["`ReadOptions::max_decoded`"]);
    for name in ["small.root", "lz4.arrow", "zstd.arrow", "zstd.parquet"] {
        maltreat::<One>(&folder.path().join(name));
    }
}
