//! The pages on kernels, their language, accumulators and devices.

use soa_core::prelude::*;
use soa_core::{Error, Fault, Tuning};

use crate::{Hit, Module, Outcome, hits_at, shift};

#[derive(Clone, Copy, Record)]
struct Track {
    q2pt: f32,
}

#[derive(Clone, Copy, Record)]
struct Kept {
    track: u32,
    pt: f32,
}

#[test]
fn a_kernel_runs_on_the_host_and_on_a_device() -> Outcome {
    let device = Device::open("cpu")?;
    let (mut hits, modules) = (hits_at(&[1.0, 50.0]), Table::<Module>::from([Module { dx: 0.5 }]));
    block!("docs/kernels.md#kernels");
    assert_eq!(hits, hits_at(&[1.5, 50.0]));
    Ok(device.sync()?)
}

#[test]
fn a_generic_kernel_gathers_hits() -> Outcome {
    let (hits, indices) = (hits_at(&[1.0, 2.0]), Table::<u32>::from([1]));
    let mut picked = hits_at(&[0.0]);
    block!("docs/kernels.md#kernels-for-any-record");
    assert_eq!(picked, hits_at(&[2.0]));
    Ok(())
}

#[test]
fn a_table_goes_to_a_device_and_back() -> Outcome {
    let hits = hits_at(&[1.0]);
    block!("docs/devices.md#devices");
    Ok(())
}

#[test]
fn a_list_feeds_the_next_kernel() -> Outcome {
    #[derive(Clone, Copy, Record)]
    struct Weight(f32);

    #[kernel]
    fn select(track: &Track, row: RowIndex, kept: &mut Append<Kept>) {
        kept.push(Kept { track: row.get(), pt: track.q2pt.recip() });
    }

    #[kernel]
    fn weigh(kept: &Kept, weight: &mut Weight) {
        weight.0 = kept.pt;
    }

    let device = Device::open("cpu")?;
    let tracks = device.upload(&Table::<Track>::from([Track { q2pt: 0.5 }; 3]))?;
    block!("docs/devices.md#lengths-on-the-device");
    let mut kept = DeviceList::<Kept>::with_capacity(&device, 1)?;
    block!("docs/accumulators.md#a-full-list 2");
    assert_eq!((kept.capacity(), kept.count()?), (3, 3));
    Ok(())
}

#[test]
fn a_launch_takes_a_range_of_rows() -> Outcome {
    let device = Device::open("cpu")?;
    let mut hits = device.upload(&hits_at(&[1.0; 4]))?;
    block!("docs/devices.md#a-range-of-rows");
    assert_eq!(hits.download()?, hits_at(&[1.0, 1.5, 1.5, 1.0]));
    Ok(())
}

/// Not run, since it reads the user's own tuning files.
fn tuning() -> Outcome {
    block!("docs/tuning.md#tuning");
    Ok(())
}

#[test]
fn accumulators_are_filled_on_the_host_and_on_a_device() -> Outcome {
    let device = Device::open("cpu")?;
    let tracks = Table::<Track>::from([Track { q2pt: 1.0 }; 3]);
    block!("docs/accumulators.md#accumulators-sums-histograms-scatter-and-append");
    block!("docs/accumulators.md#unordered-lists");
    Ok(())
}

#[test]
fn each_row_gets_the_list_of_what_it_appends() -> Outcome {
    let device = Device::open("cpu")?;
    block!("docs/accumulators.md#jagged-output");
    Ok(())
}

#[test]
fn a_program_goes_on_after_a_full_list() -> Outcome {
    #[kernel]
    fn select(track: &Track, row: RowIndex, kept: &mut Append<Kept>, hardest: &mut Max<f32>) {
        kept.push(Kept { track: row.get(), pt: track.q2pt });
        hardest.offer(track.q2pt, row.get());
    }
    let device = Device::open("cpu")?;
    let tracks = device.upload(&Table::<Track>::from([1.0, 2.0].map(|q2pt| Track { q2pt })))?;
    let mut kept = DeviceList::<Kept>::with_capacity(&device, 1)?;
    let mut hardest = device.upload_total(&Max::default())?;
    block!("docs/accumulators.md#a-full-list");
    assert_eq!(hardest.download()?.get(), Some((2.0, 1)));
    Ok(())
}

/// Not run: these two blocks only define types and functions.
fn options_and_enums() {
    #[derive(Clone, Copy, Record)]
    enum Surface {
        Plane { z: f32 },
        Cylinder { r: f32, half_length: f32 },
    }
    block!("docs/records.md#options-and-enums-with-data");
    block!("docs/language.md#options-and-enums-with-data");
}

/// Not run: these two blocks only define kernels.
fn operators() {
    use std::ops::{AddAssign, Mul};

    #[cfg(feature = "bitflags")]
    use bitflags::bitflags;

    block!("docs/operators.md#operators-and-comparisons");
    block!("docs/operators.md#flags", needs "bitflags");
}

/// Not run: these two blocks only define kernels.
fn language() {
    #[derive(Clone, Copy, Record)]
    struct Hit {
        x: f32,
        y: f32,
        position: [f32; 3],
        norm2: f32,
        variances: [f32; 5],
    }
    #[derive(Clone, Copy, Record)]
    struct Track {
        c: [f32; 15],
    }
    const fn tri(i: usize, j: usize) -> usize {
        i * (i + 1) / 2 + j
    }
    block!("docs/language.md#iterators");
    block!("docs/language.md#a-stray-f64");
}
