//! In tables, row files, checkpoints and accessors.

use half::{bf16, f16};
use soa_core::interop::Accessors;
use soa_core::prelude::*;
use soa_core::stream::{CacheSize, Checkpoints, RowCache, Snapshot, write_row_file};
use soa_core::{AnyLayout, ScalarType, Schema};

use crate::{Pair, all_pairs, bits};

#[test]
fn each_takes_two_bytes_in_every_layout() {
    #[derive(Clone, Copy, Default, Record)]
    struct Four([f16; 3], bf16);

    let types = Vec::from_iter(Schema::of::<Four>().leaves().iter().map(|leaf| leaf.ty()));
    assert_eq!(types, [ScalarType::F16, ScalarType::F16, ScalarType::F16, ScalarType::Bf16]);
    for layout in ["aos", "soa", "aosoa8", "grouped"] {
        let mut table = Table::with_layout(layout.parse::<AnyLayout>().unwrap());
        table.extend(vec![Four::default(); 100_000]);
        let per_row = table.as_bytes().len() as f64 / table.capacity() as f64;
        assert!((8.0..8.1).contains(&per_row), "{layout} takes {per_row} bytes a row");
    }
}

#[test]
fn row_files_and_checkpoints_keep_the_bits_and_know_the_types() {
    #[derive(Clone, Copy, Record)]
    struct Swapped {
        half: bf16,
        flag: u8,
        brain: u16,
    }
    let (folder, cpu) = (tempfile::tempdir().unwrap(), Device::open("cpu").unwrap());
    let pairs = Table::<Pair>::from_iter(all_pairs().step_by(127));

    let files = [folder.path().join("pairs.rows")];
    write_row_file(&files[0], 0, [Ok(pairs.clone())]).unwrap();
    let cache = RowCache::<Pair>::open(&cpu, &files, CacheSize::new(4, 4)).unwrap();
    let found = (0..pairs.len() as u64).map(|id| bits(cache.read(id).unwrap()));
    assert!(found.eq(pairs.to_vec().into_iter().map(bits)));
    let error = RowCache::<Swapped>::open(&cpu, &files, CacheSize::new(4, 4)).err().unwrap();
    let changes = "`half` was f16 and is bf16, `brain` was bf16 and is u16";
    assert!(error.to_string().contains(changes), "{error}");

    let open = || Checkpoints::open(folder.path().join("saved"), "job", 0, 1).unwrap();
    open().0.save(1, Snapshot::new().set_table("pairs", &pairs)).unwrap();
    let saved: Table<Pair, Aos> = open().1.unwrap().table("pairs").unwrap();
    assert!(saved.to_vec().into_iter().map(bits).eq(pairs.to_vec().into_iter().map(bits)));
}

#[test]
fn accessors_say_that_they_give_bits() {
    let accessors = Accessors::new::<Pair>("Pairs", &Soa).unwrap();
    assert!(accessors.cpp().contains("unsigned short get_half_bits(u64 row)"));
    assert!(accessors.wgsl(0, 0).contains("fn Pairs_get_brain_bits(at: Pairs_Row) -> u32"));
}
