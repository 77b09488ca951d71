//! Devices and tables for the other modules.

use soa_core::__private::WgpuRestrictions;
use soa_core::prelude::*;
use soa_core::{AnyLayout, Backend, Error};

/// A device of the caller's own, since a shared one would hand its faults to other tests.
pub fn device() -> Option<Device> {
    restricted(WgpuRestrictions::default())
}

pub fn restricted(restrictions: WgpuRestrictions) -> Option<Device> {
    let opened = soa_testing::is_tested(Backend::Wgpu).then(|| restrictions.open())?;
    opened.inspect_err(|error| soa_testing::skip(&error.to_string())).ok()
}

/// An adapter with no optional feature and wgpu's default limits.
pub fn least_device() -> Option<Device> {
    restricted(WgpuRestrictions::LEAST)
}

/// Blocks of 1 and 3 rows put different leaves, and different blocks, in one word.
pub fn layouts() -> [AnyLayout; 6] {
    ["aos", "soa", "aosoa1", "aosoa3", "aosoa32", "grouped"].map(|name| name.parse().unwrap())
}

pub fn upload_as<T: Record>(
    device: &Device,
    rows: &[T],
    layout: &AnyLayout,
) -> DeviceTable<T, AnyLayout> {
    let mut table = Table::with_layout(layout.clone());
    table.extend(rows.iter().copied());
    device.upload(&table).unwrap()
}

pub fn upload<T: Record>(device: &Device, rows: &[T]) -> DeviceTable<T, AnyLayout> {
    upload_as(device, rows, &AnyLayout::Soa)
}

pub fn download<T: Record>(table: &DeviceTable<T, AnyLayout>) -> Vec<T> {
    table.download().unwrap().to_vec()
}

/// `rows` after the plain function `kernel`.
pub fn plain<T: Copy>(rows: &[T], kernel: impl Fn(&mut T)) -> Vec<T> {
    let mut rows = rows.to_vec();
    rows.iter_mut().for_each(kernel);
    rows
}

/// Asserts that `result` is a refusal that names the device and has each of `words`.
#[track_caller]
pub fn assert_refused<T>(device: &Device, result: Result<T, Error>, words: &[&str]) {
    let Err(Error::Unsupported { reason, .. }) = &result else {
        panic!("not a refusal: {:?}", result.err())
    };
    for word in words.iter().chain([&device.info().name.as_str()]) {
        assert!(reason.contains(word), "no `{word}` in: {reason}");
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Count {
    pub n: u32,
}

pub fn counts(values: impl IntoIterator<Item = u32>) -> Vec<Count> {
    values.into_iter().map(|n| Count { n }).collect()
}

#[kernel]
pub fn add(count: &mut Count, amount: u32) {
    count.n += amount;
}

#[kernel]
pub fn look_up(count: &mut Count, table: Rows<Count>) {
    count.n = table.get(count.n).n;
}
