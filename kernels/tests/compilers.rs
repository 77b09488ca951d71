//! NVIDIA's and AMD's compilers take every shipped kernel, in every layout, for the supported GPUs.

use std::collections::BTreeMap;

use rayon::prelude::*;
use soa_core::raw::Invocation;
use soa_core::raw::cuda::{Compiled, CudaCompiler, CudaText};
use soa_core::raw::hip::HipCompiler;
use soa_core::{AnyLayout, Error, Math};
use soa_testing::{CUDA_ARCHITECTURES, HIP_ARCHITECTURES, wants_all};

const LAYOUTS: [&str; 5] = ["aos", "soa", "aosoa8", "aosoa32", "grouped"];

/// Each source that `print` gives for any launch, with the name of a case that has it. Many kernels
/// share the steps that serve their accumulators.
fn cases(
    layouts: &[&str],
    print: impl Fn(&Invocation, &[AnyLayout], Math) -> Result<Vec<CudaText>, Error>,
) -> Vec<(CudaText, String)> {
    let mut cases = BTreeMap::new();
    for workload in soa_kernels::workloads() {
        let exact = layouts.iter().map(|&layout| (layout, Math::Exact));
        for (layout, math) in exact.chain([("soa", Math::Fast)]) {
            for launch in workload.invocations() {
                for source in print(launch, &all_in(layout, launch), math).unwrap() {
                    cases.insert(source, format!("{}, {layout}, {math}", workload.name()));
                }
            }
        }
    }
    assert!(!cases.is_empty());
    Vec::from_iter(cases)
}

fn all_in(layout: &str, launch: &Invocation) -> Vec<AnyLayout> {
    vec![layout.parse().unwrap(); launch.parameters().count()]
}

fn assert_clean(compiled: Result<Compiled, String>, case: &str) {
    let compiled = compiled.unwrap_or_else(|log| panic!("{case}: {log}"));
    assert!(compiled.image.starts_with(b"\x7fELF"), "{case} is not machine code");
    assert_eq!(compiled.log, "", "{case}");
}

#[test]
fn nvrtc_compiles_every_kernel_without_a_warning_in_every_layout() {
    let Some(path) = soa_testing::real_nvrtc() else { return };
    let nvrtc = CudaCompiler::load(&path).unwrap();
    let cases =
        cases(&LAYOUTS, |launch, each, math| launch.cuda_each(each, math, Default::default()));
    cases.par_iter().enumerate().for_each(|(nth, (source, case))| {
        // Neighbouring sources are mostly the layouts of one kernel, which so meets every GPU.
        let own = &CUDA_ARCHITECTURES[nth % CUDA_ARCHITECTURES.len()..][..1];
        for &sm in if wants_all() { &CUDA_ARCHITECTURES[..] } else { own } {
            assert_clean(nvrtc.cubin(source.clone(), sm), &format!("{case}, sm_{sm}"));
        }
    });
}

/// hiprtc takes a third of a second for any source, and compiles one at a time.
#[test]
fn hiprtc_compiles_every_kernel_without_a_warning_in_every_layout() {
    let Some(path) = soa_testing::real_rocm() else { return };
    let hiprtc = HipCompiler::load(&path).unwrap();
    let layouts = [&LAYOUTS[..], &["aosoa64"]].concat();
    for (nth, gfx) in HIP_ARCHITECTURES.into_iter().enumerate() {
        let cases =
            cases(&layouts, |launch, each, math| launch.hip(gfx, each, math, Default::default()));
        // A sample has six sources for each processor, and others for the next.
        let step = if wants_all() { 1 } else { cases.len().div_ceil(6) };
        let first = nth * step / HIP_ARCHITECTURES.len();
        for (source, case) in cases.into_iter().skip(first).step_by(step) {
            assert_clean(hiprtc.code(source, gfx), &format!("{case}, {gfx}"));
        }
    }
}

#[test]
fn the_f32_track_kernels_use_no_scratch_on_amd_gpus() {
    let Some(path) = soa_testing::real_rocm() else { return };
    let (hiprtc, workloads) = (HipCompiler::load(&path).unwrap(), soa_kernels::workloads());
    let layouts = [&LAYOUTS[..], &["aosoa64"]].concat();
    let kernels = ["propagate", "rotate", "update", "fit"].into_iter();
    let cases = kernels.flat_map(|name| HIP_ARCHITECTURES.map(|gfx| (name, gfx)));
    for (nth, (name, gfx)) in cases.enumerate() {
        let launch = &workloads.iter().find(|one| one.name() == name).unwrap().invocations()[0];
        for layout in if wants_all() { &layouts } else { &layouts[nth % layouts.len()..][..1] } {
            let sources = launch.hip(gfx, &all_in(layout, launch), Math::Exact, Default::default());
            let usage = hiprtc.usage(sources.unwrap().swap_remove(0), gfx).unwrap();
            assert_eq!(usage.scratch_bytes, 0, "{name}, {layout}, {gfx}: {usage:?}");
        }
    }
}
