//! Times generated CUDA beside hand-written CUDA and the driver's copy, and prints a table in Markdown.
//! With `--cub`, it times the library's algorithms beside CUB's instead.
//!
//! ```sh
//! cuda-peers [--cub LIBRARY] [DEVICE]
//! ```

mod algorithms;
mod bandwidth;
mod cub;
#[path = "../../../../benches/src/results/estimate.rs"]
#[allow(dead_code, unused_imports)]
mod estimate;
mod tracks;
mod turns;

use std::path::Path;
use std::process::ExitCode;

use soa_core::raw::cuda::ForeignKernel;
use soa_core::{Device, Error};

use crate::cub::Cub;

soa_core::start_without_cuda_driver!();

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (cub, name) = match &arguments[..] {
        [flag, library, name @ ..] if flag == "--cub" => (Some(Path::new(library)), name),
        name => (None, name),
    };
    let name = match name {
        [] => "cuda",
        [name] if !name.starts_with('-') => name,
        _ => {
            eprintln!("usage: cuda-peers [--cub LIBRARY] [DEVICE]");
            return ExitCode::from(2);
        }
    };
    match Device::open(name).and_then(|device| measure(&device, cub)) {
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

fn measure(device: &Device, cub: Option<&Path>) -> Result<(), Error> {
    let cub = cub.map(Cub::load).transpose()?;
    match &cub {
        Some(cub) => println!("# The library's algorithms against CUB {}\n", cub.version()?),
        None => println!("# Generated against hand-written CUDA\n"),
    }
    println!("On {} ({}).\n", device.info(), device.info().detail);
    if let Some(cub) = &cub
        && !turns::is_real(device)
        && !cub.is_stand_in()?
    {
        println!("Skipped: CUB needs a real GPU.");
        return Ok(());
    }
    empty_launch(device)?;
    println!(
        "| ours | rows | peer | our time | its time | ratio, with its 95% interval | target |"
    );
    println!("|---|--:|---|--:|--:|---|---|");
    if let Some(cub) = &cub {
        return algorithms::measure(device, cub);
    }
    tracks::measure(device)?;
    bandwidth::measure(device)
}
