//! The page on sorting and binning.

use soa_core::prelude::*;

use crate::{Hit, Outcome};

fn hits(device: &Device) -> Result<DeviceTable<Hit>, soa_core::Error> {
    let rows = [(5.0, 2), (6.0, 0), (4.0, 2)].map(|(x, module)| Hit { x, y: 0.0, module });
    device.upload(&Table::from(rows))
}

#[test]
fn hits_are_sorted_on_a_device_and_on_the_host() -> Outcome {
    let device = Device::open("cpu")?;
    block!("docs/sorting.md#sort");
    Ok(())
}

#[test]
fn two_tables_stay_in_step() -> Outcome {
    let device = Device::open("cpu")?;
    let (mut hits, mut labels) = (hits(&device)?, device.upload(&Table::<u8>::from([7, 8, 9]))?);
    block!("docs/sorting.md#argsort-permute-and-gather");
    assert_eq!(labels.download()?.to_vec(), [9, 7, 8]);
    Ok(())
}

#[test]
fn hits_are_binned_and_sorted_in_each_bin() -> Outcome {
    let hits = hits(&Device::open("cpu")?)?;
    block!("docs/sorting.md#binning");
    block!("docs/sorting.md#a-sort-within-each-list");
    Ok(())
}
