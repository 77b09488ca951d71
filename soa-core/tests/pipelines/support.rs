//! The records, kernels and devices that these tests share.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Download, Error};

/// Its narrow leaf makes runs that end within a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Hit {
    pub id: u32,
    pub layer: u8,
}

pub type Hits = Table<Hit, AnyLayout>;

/// A third of them are in layer 0.
pub fn hits(event: u32, rows: u32, layout: &str) -> Hits {
    let mut table = Table::with_layout(layout.parse::<AnyLayout>().unwrap());
    table.extend((0..rows).map(|row| Hit { id: 7 * event + row, layer: (row % 3) as u8 }));
    table
}

/// The best of each backend, and wgpu with its default limits and segments of 8,192 hits.
pub fn devices() -> Vec<Device> {
    let mut devices = Vec::from_iter(soa_testing::best_devices().iter().map(soa_testing::reopen));
    devices.extend(soa_testing::least_wgpu(Some(1 << 16)));
    devices
}

#[kernel]
pub fn select(hit: &Hit, layer: u8, kept: &mut Append<Hit>) {
    if hit.layer == layer {
        kept.push(*hit);
    }
}

/// Faults if `ids` lacks the hit's layer.
#[kernel]
pub fn relabel(hit: &mut Hit, ids: Rows<u32>, sum: &mut Sum<u32>) {
    hit.id += ids.get(hit.layer as u32);
    sum.add(hit.id);
}

pub type Results = (Download<Hits>, Download<Sum<u32>>);

/// Keeps the hits of `layer`, and adds that layer's number in `ids` to each.
pub fn event(
    device: &Device,
    hits: &Hits,
    (layer, capacity): (u8, usize),
    ids: &DeviceTable<u32>,
) -> Result<Results, Error> {
    let mut kept = DeviceList::with_layout(device, hits.layout().clone(), capacity)?;
    let mut sum = device.upload_total(&Sum::default())?;
    device.step("selection", || select::launch(device, &device.upload(hits)?, layer, &mut kept))?;
    device.step("labels", || relabel::launch(device, &mut kept, ids, &mut sum))?;
    Ok((kept.start_download()?, sum.start_download()?))
}

#[track_caller]
pub fn check((kept, sum): Results, hits: &Hits, layer: u8, added: u32) {
    let expected = hits.to_vec().into_iter().filter(|hit| hit.layer == layer);
    let expected = Vec::from_iter(expected.map(|hit| Hit { id: hit.id + added, ..hit }));
    assert_eq!(sum.wait().unwrap().value(), expected.iter().map(|hit| hit.id).sum::<u32>());
    assert!(kept.wait().unwrap().to_vec() == expected);
}

pub fn numbers(device: &Device, values: &[u32]) -> DeviceTable<u32> {
    device.upload(&values.iter().copied().collect()).unwrap()
}
