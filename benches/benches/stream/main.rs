//! What overlap gains a stream, and how often a row cache hits. An argument names the device.

mod overlap;
mod skew;

use soa_core::{Device, Error};

soa_core::start_without_cuda_driver!();

fn main() -> Result<(), Error> {
    // `cargo test --benches` runs each benchmark once, unoptimised.
    let scale = if std::env::args().any(|argument| argument == "--bench") { 1000 } else { 1 };
    let name = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let device = Device::open(name.as_deref().unwrap_or("auto"))?;
    let folder = tempfile::tempdir().map_err(Error::other)?;
    println!("on {}\n", device.info());
    overlap::compare(&device, folder.path(), 100 * scale)?;
    skew::hit_rates(&device, folder.path(), 4000 * scale)
}
