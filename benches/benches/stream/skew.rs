//! A row cache under ids of which a few are frequent.

use std::path::Path;
use std::time::Instant;

use soa_core::Error;
use soa_core::prelude::*;
use soa_core::stream::{CacheSize, Ids, RowCache, Stream, write_row_file};
use soa_core::workload::Rng;

const BATCHES: usize = 200;

#[derive(Clone, Copy, Record)]
struct Channel {
    constants: [u32; 8],
}

#[derive(Clone, Copy, Record)]
struct Digit {
    channel: u32,
    found: u32,
}

#[kernel]
fn look_up(digit: &mut Digit, channels: Rows<Channel>) {
    digit.found = channels.get(digit.channel).constants[7];
}

/// Draws ids whose frequency falls as their rank to the power `-skew`. The frequent ones lie all over the table.
fn zipf(rows: usize, skew: f64) -> impl FnMut() -> u32 {
    let weights = (1..=rows).scan(0.0, |sum, rank| {
        *sum += (rank as f64).powf(-skew);
        Some(*sum)
    });
    let (sums, mut rng) = (Vec::from_iter(weights), Rng::new(1));
    move || {
        let drawn = rng.uniform(0.0, sums[rows - 1]);
        (sums.partition_point(|&sum| sum < drawn) as u64 * 2_654_435_761 % rows as u64) as u32
    }
}

pub fn hit_rates(device: &Device, folder: &Path, rows: usize) -> Result<(), Error> {
    let (path, digits) = (folder.join("channels.rows"), rows / 200);
    write_row_file(
        &path,
        0,
        [Ok(Table::<Channel>::from_iter(
            (0..rows as u32).map(|id| Channel { constants: [!id; 8] }),
        ))],
    )?;
    let size = CacheSize::new(rows / 20, rows / 5);
    println!(
        "\n{BATCHES} batches of {digits} ids among {rows} rows, of which 5% fit on the device and 20% on the host"
    );
    println!(
        "skew   ids not fetched   device hits   host hits   MB uploaded   MB read   million ids/s"
    );
    for skew in [0.0, 0.8, 1.0, 1.2] {
        let mut draw = zipf(rows, skew);
        let batch =
            |_| Table::<Digit>::from_iter((0..digits).map(|_| Digit { channel: draw(), found: 0 }));
        let batches = Vec::from_iter((0..BATCHES).map(batch));
        let (cache, start) =
            (RowCache::<Channel, Aos>::open(device, [&path], size)?, Instant::now());
        Stream::new(device, 64 << 20).lookup(&cache, Ids::field("channel")).run(
            batches.into_iter().map(Ok),
            |digits| look_up::launch(device, digits, &cache.on_device()),
            |digits| {
                assert!(
                    digits?.into_iter().all(|digit| digit.found == !digit.channel),
                    "a row is wrong"
                );
                Ok(())
            },
        )?;
        let (stats, seconds) = (cache.stats(), start.elapsed().as_secs_f64());
        let spared = 1.0 - stats.device.misses as f64 / stats.references as f64;
        let [spared, on_device, on_host] =
            [spared, stats.device.hit_rate(), stats.host.hit_rate()].map(|rate| 100.0 * rate);
        let [uploaded, read] =
            [stats.device, stats.host].map(|tier| tier.bytes_fetched as f64 / 1e6);
        let rate = stats.references as f64 / seconds / 1e6;
        println!(
            "{skew:>4.1} {spared:>16.1}% {on_device:>12.1}% {on_host:>10.1}% {uploaded:>13.0} {read:>9.0} {rate:>15.1}"
        );
    }
    Ok(())
}
