//! Streams, row caches and checkpoints of records that hold an `Option` or an enum with data.

use soa_core::ReadOptions;
use soa_core::prelude::*;
use soa_core::stream::{
    CacheSize, Checkpoints, Ids, RowCache, Snapshot, Stream, read_batches, write_row_file,
};

use crate::support::{assert_fails, cpu, devices};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
enum Gain {
    Dead,
    Measured(Option<u16>),
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Digit {
    channel: Option<u32>,
    #[soa(default = None)]
    gain: Option<u16>,
}

fn gains() -> Table<Gain, Aos> {
    let gain = |id| [Gain::Dead, Gain::Measured(None), Gain::Measured(Some(id))][id as usize % 3];
    (0..100).map(gain).collect()
}

#[kernel]
fn calibrate(digit: &mut Digit, gains: Rows<Gain>) {
    if let Some(channel) = digit.channel
        && let Gain::Measured(gain) = gains.get(channel)
    {
        digit.gain = gain;
    }
}

#[test]
fn an_id_that_is_none_looks_up_no_row() {
    let folder = tempfile::tempdir().unwrap();
    let [digits, rows] = ["digits.csv", "gains.rows"].map(|name| folder.path().join(name));
    std::fs::write(&digits, "channel\n5\n\n4\n\n98\n").unwrap();
    write_row_file(&rows, 0, [Ok(gains())]).unwrap();
    for device in devices() {
        let cache = RowCache::<Gain>::open(&device, [&rows], CacheSize::new(4, 8)).unwrap();
        let mut found = Vec::new();
        let stream = Stream::new(&device, 1 << 20).lookup(&cache, Ids::field("channel"));
        let done: Result<(), soa_core::Error> = stream.run(
            read_batches::<Digit, Soa>(&digits, 2, &ReadOptions::new()),
            |part| calibrate::launch(&device, part, &cache.on_device()),
            |batch| Ok(batch.map(|batch| found.extend(batch.to_vec()))?),
        );
        done.unwrap();
        let found = Vec::from_iter(found.iter().map(|digit| digit.gain));
        assert_eq!(found, [Some(5), None, None, None, Some(98)]);
        assert_eq!(cache.stats().references, 3);
    }
}

#[test]
fn row_files_and_checkpoints_keep_each_variant() {
    let folder = tempfile::tempdir().unwrap();
    let rows = folder.path().join("gains.rows");
    write_row_file(&rows, 0, [Ok(gains())]).unwrap();
    let open = || RowCache::<Gain>::open(&cpu(), [&rows], CacheSize::new(4, 8)).unwrap();
    let (cache, mut expected) = (open(), gains().to_vec());
    expected.swap(0, 2);
    [0, 2].into_iter().for_each(|id| cache.write(id, expected[id as usize]).unwrap());
    cache.flush().unwrap();
    drop(cache);
    let cache = open();
    assert_eq!(Vec::from_iter((0..100).map(|id| cache.read(id).unwrap())), expected);

    let open = || Checkpoints::open(folder.path().join("saved"), "job", 0, 1).unwrap();
    open().0.save(0, Snapshot::new().set_table("gains", &gains())).unwrap();
    let saved = open().1.unwrap();
    assert_eq!(saved.table::<Gain, Grouped>("gains").unwrap(), gains());
    assert_fails(saved.table::<Option<u16>, Soa>("gains"), &["`Measured.0` is gone"]);
}
