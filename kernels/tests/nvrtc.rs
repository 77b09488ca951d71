//! NVIDIA's compiler takes every shipped kernel, in every layout, for every supported GPU.

use soa_core::__private::CudaCompiler;

#[test]
fn every_kernel_compiles_without_a_warning_for_every_layout_and_gpu() {
    let Some(path) = soa_testing::real_nvrtc() else { return };
    let nvrtc = CudaCompiler::load(Some(&path)).unwrap();
    let workloads = soa_kernels::workloads();
    assert!(!workloads.is_empty());
    for workload in &workloads {
        for layout in ["aos", "soa", "aosoa8", "aosoa32", "grouped"] {
            let source = workload.cuda_source(&layout.parse().unwrap()).unwrap();
            for architecture in soa_testing::CUDA_ARCHITECTURES {
                let case = format!("{}, {layout}, sm_{architecture}", workload.name());
                let compiled = nvrtc.cubin(&source, architecture);
                let compiled = compiled.unwrap_or_else(|log| panic!("{case}: {log}"));
                assert!(compiled.image.starts_with(b"\x7fELF"), "{case} is not a CUBIN");
                assert_eq!(compiled.log, "", "{case}");
            }
        }
    }
}
