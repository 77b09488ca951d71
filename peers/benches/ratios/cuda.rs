//! Generated CUDA beside hand-written CUDA. The figures are the compiler's counts, and no times.

use soa_core::raw::cuda::CudaCompiler;
use soa_peers::gpu::cuda::{ARCHITECTURE, Comparison, compare};

use crate::report::{Goal, Report};

pub fn measure(report: &mut Report) {
    if !report.wants("propagate") && !report.wants("update") {
        return;
    }
    // Where this is set, `SOA_NVRTC` may name the stand-in, which makes no machine code for a GPU.
    let compiler = match std::env::var_os("SOA_TEST_NVRTC") {
        Some(path) => CudaCompiler::load(path.as_ref()),
        None => CudaCompiler::find(ARCHITECTURE),
    };
    let (name, all) = match compiler.and_then(|nvrtc| Ok((nvrtc.name(), compare(&nvrtc)?))) {
        Ok(found) => found,
        Err(reason) => {
            let reason = Vec::from_iter(reason.split_whitespace()).join(" ");
            return println!("| CUDA | | not measured: {reason} | | | | | |");
        }
    };
    for Comparison { kernel, layout, unit, ours, peer, theirs, factor } in all {
        if !report.wants(kernel) {
            continue;
        }
        let (figure, verdict) = if factor == 0.0 {
            (String::new(), report.judge(ours as f64, Goal::Extra(0.0)))
        } else {
            let ratio = ours as f64 / theirs as f64;
            (format!("{ratio:.2} of its {unit}"), report.judge(ratio, Goal::Time(factor)))
        };
        println!(
            "| `{kernel}` on {layout}, {name} for sm_{ARCHITECTURE} | | CUDA by hand: `{peer}` \
             | {ours} {unit} | {theirs} {unit} | {figure} | {verdict} |"
        );
    }
}
