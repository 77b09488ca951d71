//! What a second rank gains `apply`, what overlap gains a stream, and how often a row cache hits.
//! An argument names the device for the last two, or is `ranks` for only the first.

mod overlap;
mod ranks;
mod skew;

use soa_core::{Device, Error};

soa_core::start_without_cuda_driver!();

fn main() -> Result<(), Error> {
    // `cargo test --benches` runs each benchmark once, unoptimised.
    let scale = if std::env::args().any(|argument| argument == "--bench") { 1000 } else { 1 };
    let name = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let folder = tempfile::tempdir().map_err(Error::other)?;
    let is_only_ranks = name.as_deref() == Some("ranks");
    if is_only_ranks || name.is_none() {
        ranks::compare(folder.path(), 4000 * scale, if scale > 1 { 9 } else { 1 })?;
    }
    if is_only_ranks {
        return Ok(());
    }
    let device = Device::open(name.as_deref().unwrap_or("auto"))?;
    println!("on {}\n", device.info());
    overlap::compare(&device, folder.path(), 100 * scale)?;
    skew::hit_rates(&device, folder.path(), 4000 * scale)
}

/// The lower quartile, the median and the upper quartile.
fn quartiles(mut all: Vec<f64>) -> [f64; 3] {
    all.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| all[all.len() * quarter / 4])
}
