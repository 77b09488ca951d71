//! What these tests share.

use soa_core::prelude::*;
use soa_core::{AnyLayout, Backend};

/// The CPU and each GPU backend, opened anew.
pub fn devices() -> Vec<Device> {
    let is_first =
        |device: &Device| device.info().backend != Backend::Cpu || device.info().id == "cpu";
    soa_testing::own_devices().into_iter().filter(is_first).collect()
}

/// Those, and a wgpu adapter with no optional feature, on which tables take many segments.
pub fn devices_and_a_small_one() -> Vec<Device> {
    devices().into_iter().chain(soa_testing::least_wgpu(Some(4096))).collect()
}

pub fn table<T: Record>(rows: &[T], layout: &AnyLayout) -> Table<T, AnyLayout> {
    let mut table = Table::with_layout(layout.clone());
    table.extend(rows.iter().copied());
    table
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Count {
    pub n: u32,
}

pub fn counts(values: impl IntoIterator<Item = u32>) -> Table<Count, Aos> {
    values.into_iter().map(|n| Count { n }).collect()
}

/// Faults on a count of 0.
#[kernel]
pub fn divide(count: &mut Count, sum: &mut Sum<f32>, odd: &mut Append<Count>) {
    count.n = 1_000_000 / count.n;
    sum.add(count.n as f32 * 0.1);
    if count.n % 2 == 1 {
        odd.push(*count);
    }
}

/// The arguments of [`divide`].
pub struct Division {
    pub counts: DeviceTable<Count, Aos>,
    pub sum: DeviceTotal<Sum<f32>>,
    pub odd: DeviceList<Count>,
}

impl Division {
    pub fn new(device: &Device, values: impl IntoIterator<Item = u32>) -> Self {
        let counts = device.upload(&counts(values)).unwrap();
        let odd = DeviceList::with_capacity(device, counts.len()).unwrap();
        Self { counts, sum: device.upload_total(&Sum::default()).unwrap(), odd }
    }

    pub fn launch(&mut self, device: &Device) -> Result<(), soa_core::Error> {
        divide::launch(device, &mut self.counts, &mut self.sum, &mut self.odd)
    }

    pub fn results(&self) -> (Vec<Count>, f32, Vec<Count>) {
        let (counts, odd) = (self.counts.download().unwrap(), self.odd.download().unwrap());
        (counts.to_vec(), self.sum.download().unwrap().value(), odd.to_vec())
    }
}
