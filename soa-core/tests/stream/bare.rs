//! Streams and row caches whose rows are scalars.

use soa_core::ReadOptions;
use soa_core::prelude::*;
use soa_core::stream::{CacheSize, Ids, RowCache, Stream, read_batches, write_row_file};

use crate::support::devices;

#[kernel]
fn translate(id: &mut u32, names: Rows<u16>) {
    *id = names.get(*id) as u32;
}

#[test]
fn a_file_of_ids_is_looked_up_in_a_cache_of_numbers() {
    let folder = tempfile::tempdir().unwrap();
    let [ids, names] = ["ids.csv", "names.rows"].map(|name| folder.path().join(name));
    std::fs::write(&ids, "value\n5\n99\n0\n").unwrap();
    write_row_file(&names, 0, [Ok(Table::<u16>::from_iter(1000..1100))]).unwrap();
    for device in devices() {
        let cache = RowCache::<u16>::open(&device, [&names], CacheSize::new(4, 8)).unwrap();
        let mut found = Vec::new();
        let stream = Stream::new(&device, 1 << 20).lookup(&cache, Ids::field("value"));
        let done: Result<(), soa_core::Error> = stream.run(
            read_batches::<u32, Soa>(&ids, 2, &ReadOptions::new()),
            |part| translate::launch(&device, part, &cache.on_device()),
            |batch| Ok(batch.map(|batch| found.extend(batch.to_vec()))?),
        );
        done.unwrap();
        assert_eq!(found, [1005, 1099, 1000]);
    }
}
