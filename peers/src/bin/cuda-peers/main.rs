//! Times generated CUDA beside hand-written CUDA and the driver's copy, and prints a table in Markdown.

mod bandwidth;
#[path = "../../../../benches/src/results/estimate.rs"]
#[allow(dead_code, unused_imports)]
mod estimate;
mod tracks;
mod turns;

use std::process::ExitCode;

use soa_core::raw::cuda::ForeignKernel;
use soa_core::{Device, Error};

soa_core::start_without_cuda_driver!();

fn main() -> ExitCode {
    let name = std::env::args().nth(1).unwrap_or_else(|| "cuda".into());
    match Device::open(&name).and_then(|device| measure(&device)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Every time has about this much in it, which brings the ratios of short ones nearer to 1.
fn empty_launch(device: &Device) -> Result<(), Error> {
    let empty = ForeignKernel::new(device, r#"extern "C" __global__ void empty() {}"#, "empty")?;
    // SAFETY: it has no parameters, and does nothing.
    let start = |device: &Device, (): &mut (), _| unsafe { empty.launch(device, [1, 1], &[]) };
    let times = turns::race(device, &mut (), 1, |()| Ok(()), start)?;
    if turns::is_real(device) {
        println!("An empty launch takes {:.1} µs.\n", estimate::Estimate::of(&times[0]).median);
    }
    Ok(())
}

fn measure(device: &Device) -> Result<(), Error> {
    println!("# Generated against hand-written CUDA\n");
    println!("On {} ({}).\n", device.info(), device.info().detail);
    empty_launch(device)?;
    println!(
        "| ours | rows | peer | our time | its time | ratio, with its 95% interval | target |"
    );
    println!("|---|--:|---|--:|--:|---|---|");
    tracks::measure(device)?;
    bandwidth::measure(device)
}
