//! NVIDIA's compiler takes every shipped kernel, in every layout, for the supported GPUs.

use std::collections::BTreeMap;

use rayon::prelude::*;
use soa_core::Math;
use soa_core::raw::Invocation;
use soa_core::raw::cuda::CudaCompiler;
use soa_testing::CUDA_ARCHITECTURES;

#[test]
fn every_kernel_compiles_without_a_warning_in_every_layout() {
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
    Vec::from_iter(cases).par_iter().enumerate().for_each(|(nth, (source, case))| {
        // Neighbouring sources are mostly the layouts of one kernel, which so meets every GPU.
        let own = &CUDA_ARCHITECTURES[nth % CUDA_ARCHITECTURES.len()..][..1];
        for &architecture in if soa_testing::wants_all() { &CUDA_ARCHITECTURES[..] } else { own } {
            let compiled = nvrtc.cubin(source.clone(), architecture);
            let compiled =
                compiled.unwrap_or_else(|log| panic!("{case}, sm_{architecture}: {log}"));
            assert!(compiled.image.starts_with(b"\x7fELF"), "{case} is not a CUBIN");
            assert_eq!(compiled.log, "", "{case}, sm_{architecture}");
        }
    });
}
