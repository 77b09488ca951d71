//! NVIDIA's compiler takes every shipped kernel, in every layout, for every supported GPU.

use std::collections::BTreeMap;

use rayon::prelude::*;
use soa_core::Math;
use soa_core::raw::Invocation;
use soa_core::raw::cuda::CudaCompiler;
use soa_testing::CUDA_ARCHITECTURES;

#[test]
fn every_kernel_compiles_without_a_warning_for_every_layout_and_gpu() {
    let Some(path) = soa_testing::real_nvrtc() else { return };
    let exact = ["aos", "soa", "aosoa8", "aosoa32", "grouped"].map(|layout| (layout, Math::Exact));
    // By source, since many kernels share the steps that serve their accumulators.
    let mut cases = BTreeMap::new();
    for workload in soa_kernels::workloads() {
        for (layout, math) in exact.into_iter().chain([("soa", Math::Fast)]) {
            let sources = |launch: &Invocation| {
                launch.cuda(&layout.parse().unwrap(), math, Default::default())
            };
            for source in workload.invocations().iter().flat_map(|launch| sources(launch).unwrap())
            {
                cases.insert(source, format!("{}, {layout}, {math}", workload.name()));
            }
        }
    }
    assert!(!cases.is_empty());
    let nvrtc = CudaCompiler::load(&path).unwrap();
    cases.par_iter().for_each(|(source, case)| {
        for architecture in CUDA_ARCHITECTURES {
            let compiled = nvrtc.cubin(source.clone(), architecture);
            let compiled =
                compiled.unwrap_or_else(|log| panic!("{case}, sm_{architecture}: {log}"));
            assert!(compiled.image.starts_with(b"\x7fELF"), "{case} is not a CUBIN");
            assert_eq!(compiled.log, "", "{case}, sm_{architecture}");
        }
    });
}
