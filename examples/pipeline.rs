//! A pipeline sums the charge in each layer of each event, and repeats an event that needs more room.

use soa_core::prelude::*;
use soa_core::{Download, Error, Fault};

const LAYERS: usize = 4;

#[derive(Clone, Copy, Record)]
struct Hit {
    layer: u32,
    phi: f32,
    charge: u32,
}

#[kernel]
fn drop_noise(hit: &Hit, threshold: u32, signal: &mut Append<Hit>) {
    if hit.charge >= threshold {
        signal.push(*hit);
    }
}

/// Only queues its work, so the GPU gets all of it at once.
fn reconstruct(
    device: &Device,
    hits: &Table<Hit>,
    capacity: usize,
) -> Result<Download<Table<u32>>, Error> {
    let mut signal = DeviceList::<Hit>::with_capacity(device, capacity)?;
    device
        .step("selection", || drop_noise::launch(device, &device.upload(hits)?, 5, &mut signal))?;
    let layers = device.step("binning", || {
        signal.sort_by_fields(&["phi"])?;
        signal.bin_by_field(LAYERS, "layer")
    })?;
    device.step("charge", || layers.sum_each("charge"))?.start_download()
}

fn main() -> Result<(), Error> {
    let (mut pipeline, mut capacity) = (Device::open("auto")?.pipeline(), 100);
    for rows in [120, 400, 200] {
        let hit = |row: u32| Hit {
            layer: row % LAYERS as u32,
            phi: (row as f32).sin(),
            charge: row % 10,
        };
        let hits: Table<Hit> = (0..rows).map(hit).collect();
        let charges = loop {
            match pipeline.run(|device| reconstruct(device, &hits, capacity))?.wait() {
                Err(Error::Fault { fault: Fault::ListFull, overflows, .. }) => {
                    println!("{}", overflows[0]);
                    capacity = overflows[0].needed as usize;
                }
                other => break other?.to_vec(),
            }
        };
        println!("{rows} hits: the layers have {charges:?}");
        assert_eq!(charges, [14, 21, 14, 21].map(|charge| charge * rows / 20));
    }
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
