//! The page on histograms and on accumulating by index.

use soa_core::prelude::*;

use crate::Outcome;

#[derive(Clone, Copy, Record)]
struct Cell {
    cluster: u32,
    x: f32,
    charge: f32,
}

#[derive(Clone, Copy, Record)]
struct Pair {
    mass: f32,
    weight: f32,
}

#[test]
fn cells_are_added_to_their_clusters() -> Outcome {
    block!("docs/histograms.md#accumulating-by-index");
    Ok(())
}

#[test]
fn a_histogram_takes_negative_weights() -> Outcome {
    let device = Device::open("cpu")?;
    block!("docs/histograms.md#histograms-with-an-axis");
    Ok(())
}

#[test]
fn a_later_kernel_divides_by_a_sum() -> Outcome {
    let device = Device::open("cpu")?;
    let cells = [1.0, 4.0, 3.0].map(|charge| Cell { cluster: 0, x: 0.0, charge });
    let mut cells = device.upload(&Table::<Cell>::from(cells))?;
    block!("docs/histograms.md#reading-a-total");
    assert_eq!(cells.download()?.columns().charge, [0.125, 0.5, 0.375]);
    Ok(())
}
