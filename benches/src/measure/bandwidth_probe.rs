//! A device's measured limits, and the table far larger than its caches that measures its
//! bandwidth and empties them.

use std::collections::HashMap;

use soa_core::prelude::*;
use soa_core::raw::host::available_host_memory;
use soa_core::{DeviceKind, Error};

use super::arithmetic::peak_rate;
use super::nanoseconds;
use crate::results::Cache;

/// A GPU reaches its bandwidth only while bandwidth times latency is in flight: 3 TB/s for 600 ns
/// is 7 bytes for each thread of 132 multiprocessors. A thread spends only part of its life
/// waiting for loads, so it asks for four times that at once.
const TERMS: usize = 7;

#[derive(Clone, Copy, Default, Record)]
struct Line {
    terms: [f32; TERMS],
    sum: f32,
}

#[kernel]
fn update_all(line: &mut Line) {
    for i in 0..TERMS {
        line.terms[i] += 1.0;
    }
    line.sum += 1.0;
}

#[kernel]
fn read_most(line: &mut Line) {
    line.sum = line.terms[0];
    for i in 1..TERMS {
        line.sum += line.terms[i];
    }
}

/// A bandwidth probe for each device and arithmetic that has been asked for.
#[derive(Default)]
pub(crate) struct BandwidthProbes(HashMap<(String, Math), BandwidthProbe>);

/// What has been measured of one device. Its table is also the cache flusher.
pub(crate) struct BandwidthProbe {
    /// Nothing if the table does not fit.
    pub(super) gb_per_s: Option<f64>,
    /// The most f32 operations that it was seen to do. Exact arithmetic fuses none, which may halve it.
    pub(super) gflop_per_s: Option<f64>,
    /// Why, if measuring these has cost the device.
    pub(super) loss: Option<String>,
    /// It is kept only for cold caches.
    table: Option<DeviceTable<Line>>,
}

impl BandwidthProbes {
    /// The first call for a device measures its bandwidth and its arithmetic.
    pub(crate) fn get(&mut self, device: &Device, cache: Cache) -> &mut BandwidthProbe {
        self.0.entry((device.info().id.clone(), device.math())).or_insert_with(|| {
            let is_timed = device.info().kind != DeviceKind::StandIn;
            let mut loss = None;
            let mut note = |error: &Error| {
                if device.is_lost() {
                    loss.get_or_insert_with(|| format!("measuring the device's limits: {error}"));
                }
            };
            let gflop_per_s =
                is_timed.then(|| peak_rate(device).inspect_err(&mut note).ok()).flatten();
            let mut table = is_timed.then(|| upload(device).inspect_err(&mut note).ok()).flatten();
            let gb_per_s = table.as_mut().and_then(|t| bandwidth(device, t).inspect_err(note).ok());
            BandwidthProbe {
                gb_per_s,
                gflop_per_s,
                loss,
                table: table.filter(|_| cache == Cache::Cold),
            }
        })
    }
}

impl BandwidthProbe {
    /// Pushes all else out of the caches. It mostly reads, so that few writes linger.
    pub(super) fn flush_caches(&mut self, device: &Device) -> Result<(), Error> {
        match &mut self.table {
            Some(table) => read_most::launch(device, table),
            // This fails as it did before, and says why.
            None => read_most::launch(device, self.table.insert(upload(device)?)),
        }
    }
}

fn upload(device: &Device) -> Result<DeviceTable<Line>, Error> {
    let wanted: u64 = match device.info().kind {
        // No time of such a build counts, and this would take minutes.
        _ if cfg!(debug_assertions) => 1 << 20,
        DeviceKind::Gpu => 1 << 30,
        DeviceKind::Cpu => (4 * device.info().cache_bytes.unwrap_or(0)).max(256 << 20),
        _ => 64 << 20,
    };
    let room = available_host_memory().unwrap_or(u64::MAX).min(device.memory_budget());
    let rows = wanted.min(room / 4) as usize / size_of::<Line>();
    let mut table = Table::<Line>::try_with_capacity(rows)?;
    table.resize(rows, Line { terms: [1.0; TERMS], sum: 0.0 });
    device.upload(&table)
}

/// The best of a few launches of each kernel, counting bytes as for any other.
fn bandwidth(device: &Device, table: &mut DeviceTable<Line>) -> Result<f64, Error> {
    let (bytes, mut best) = ((table.len() * size_of::<Line>()) as f64, 0f64);
    for _ in 0..6 {
        let update = device.time(|device| update_all::launch(device, table))?;
        let read = device.time(|device| read_most::launch(device, table))?;
        for (moved, elapsed) in [(2.0 * bytes, update), (bytes, read)] {
            best = best.max(moved / nanoseconds(elapsed.duration));
        }
    }
    Ok(best)
}
