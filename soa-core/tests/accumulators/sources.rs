//! NVIDIA's and AMD's compilers take each step of the kernels that accumulate by index or read totals.

use std::collections::BTreeSet;

use soa_core::raw::cuda::CudaCompiler;
use soa_core::raw::hip::HipCompiler;
use soa_core::workload::{Arguments, Workload};
use soa_core::{AnyLayout, KernelHandle, Math};

use crate::{indexed, reading, weighted};

fn workload<D: Arguments>(kernel: KernelHandle<D>) -> Workload {
    Workload::new("any", kernel, |_, _| unreachable!("it is only printed"), |_, _| Ok(()))
}

fn workloads() -> [Workload; 6] {
    [
        workload(indexed::narrow::kernel()),
        workload(indexed::narrow_rest::kernel()),
        workload(indexed::wide::kernel()),
        workload(weighted::fill::kernel()),
        workload(reading::compare::kernel()),
        workload(reading::look_up::kernel()),
    ]
}

#[test]
fn nvrtc_compiles_them_without_a_warning() {
    soa_testing::not_in!(Valgrind, "it only runs NVIDIA's compiler");
    let Some(path) = soa_testing::real_nvrtc() else { return };
    let workloads = workloads();
    let launches = workloads.iter().flat_map(Workload::invocations);
    let sources = launches.map(|one| one.cuda(&AnyLayout::Soa, Math::Exact, Default::default()));
    let sources = BTreeSet::from_iter(sources.flat_map(Result::unwrap));
    let nvrtc = CudaCompiler::load(&path).unwrap();
    let architectures = soa_testing::CUDA_ARCHITECTURES.into_iter().cycle();
    for (source, architecture) in sources.into_iter().zip(architectures) {
        let compiled = nvrtc.cubin(source, architecture).unwrap_or_else(|log| panic!("{log}"));
        assert_eq!(compiled.log, "");
    }
}

#[test]
fn hiprtc_compiles_them_without_a_warning() {
    soa_testing::not_in!(Valgrind, "it only runs AMD's compiler");
    let Some(path) = soa_testing::real_rocm() else { return };
    let (hiprtc, workloads) = (HipCompiler::load(&path).unwrap(), workloads());
    let launches = workloads.iter().flat_map(Workload::invocations);
    for (launch, gfx) in launches.zip(soa_testing::HIP_ARCHITECTURES.iter().cycle()) {
        let layouts = vec![AnyLayout::Soa; launch.parameters().count()];
        let sources = launch.hip(gfx, &layouts, Math::Exact, Default::default()).unwrap();
        // A sample is the main pass.
        for source in
            sources.into_iter().take(if soa_testing::wants_all() { usize::MAX } else { 1 })
        {
            assert_eq!(hiprtc.code(source, gfx).unwrap_or_else(|log| panic!("{log}")).log, "");
        }
    }
}
