//! The records, kernels and devices that these tests share.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault, Readable};

/// Its narrow leaves share words with other rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Hit {
    pub x: f32,
    pub id: u32,
    pub tag: u8,
    pub layer: u16,
}

pub type OnDevice<T> = DeviceTable<T, AnyLayout>;
pub type List<T> = DeviceList<T, AnyLayout>;

/// Floats of many magnitudes, so that the order of a sum shows in its bits.
pub fn hits(rows: usize) -> Vec<Hit> {
    let hit = |id: u32| {
        let random = (id + 1).wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b);
        let x = (random as i32) as f32 / (1u64 << (random % 29)) as f32;
        Hit { x, id, tag: (random >> 8) as u8, layer: (random >> 16) as u16 }
    };
    (0..rows as u32).map(hit).collect()
}

pub fn layouts() -> [AnyLayout; 3] {
    ["soa", "aos", "aosoa3"].map(|name| name.parse().unwrap())
}

/// The best of each backend, and wgpu with its default limits and segments of about 5,000 hits.
pub fn devices() -> Vec<Device> {
    let mut devices = soa_testing::best_devices();
    devices.extend(soa_testing::least_wgpu(Some(1 << 16)));
    devices
}

pub fn table<T: Record>(rows: &[T], layout: &AnyLayout) -> Table<T, AnyLayout> {
    let mut table = Table::with_layout(layout.clone());
    table.extend(rows.iter().copied());
    table
}

pub fn upload<T: Record>(device: &Device, rows: &[T], layout: &AnyLayout) -> OnDevice<T> {
    device.upload(&table(rows, layout)).unwrap()
}

pub fn download<T: Record>(table: &DeviceTable<T, impl Layout, impl Readable>) -> Vec<T> {
    table.download().unwrap().to_vec()
}

#[kernel]
pub fn select(hit: &Hit, below: u32, kept: &mut Append<Hit>) {
    if hit.id < below {
        kept.push(*hit);
    }
}

/// A list that a launch has given the first `rows` of [`hits`], or as many as fit.
pub fn list(device: &Device, rows: usize, capacity: usize, layout: &AnyLayout) -> List<Hit> {
    let mut list = List::with_layout(device, layout.clone(), capacity).unwrap();
    select::launch(device, &upload(device, &hits(rows), layout), u32::MAX, &mut list).unwrap();
    list
}

#[kernel]
pub fn mix(row: RowIndex, from: &Hit, to: &mut Hit) {
    to.id += from.id + row.get();
    if from.tag > 100 {
        to.tag ^= from.tag;
        to.layer = from.layer / 2;
    }
}

#[kernel]
pub fn add_up(hit: &Hit, row: RowIndex, sum: &mut Sum<f32>, least: &mut Min<f32>) {
    sum.add(hit.x);
    least.offer(hit.x, row.get());
}

/// Uses the length of each table that it takes by index.
#[kernel]
pub fn reverse(hit: &Hit, from: Rows<Hit>, to: &mut Scatter<Hit>) {
    if hit.id < from.len() {
        to.set(to.len() - 1 - hit.id, from.get(hit.id));
    }
}

pub fn fault<T: std::fmt::Debug>(result: Result<T, Error>) -> (usize, Fault) {
    match result {
        Err(Error::Fault { row, fault, .. }) => (row, fault),
        other => panic!("no fault: {other:?}"),
    }
}
