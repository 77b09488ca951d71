//! The header under NVIDIA's and AMD's compilers, and segments of CUDA memory.

use cust::sys;
use soa_core::interop::Accessors;
use soa_core::raw::cuda::CudaCompiler;
use soa_core::raw::hip::HipCompiler;
use soa_core::{AnyLayout, Backend, Device};

use crate::records::{Odd, assert_mentions, layouts, probes, rows, table};

/// For each layout, a kernel that calls every accessor.
fn sources() -> impl Iterator<Item = (AnyLayout, String)> {
    let copies = probes(&rows(1, 0)[0]).into_iter().map(|probe| {
        let (name, indices) = (probe.name, ", i".repeat(probe.indices.len()));
        format!("to.set_{name}(row{indices}, from.get_{name}(row{indices}));\n")
    });
    let copies: String = copies.collect();
    layouts().into_iter().map(move |layout| {
        let from = Accessors::new::<Odd>("From", &layout).unwrap().read_only().cpp();
        let to = Accessors::new::<Odd>("To", &layout).unwrap().cpp();
        let source = format!(
            "{from}{to} extern \"C\" __global__ void copy(From from, To to, unsigned i) {{
                const unsigned row = threadIdx.x;
                {copies}
                to.ref_side(row + 1) = To::enum_side_Backward;
            }}"
        );
        (layout, source)
    })
}

#[test]
fn nvrtc_compiles_every_accessor_without_a_warning() {
    let Some(path) = soa_testing::real_nvrtc() else { return };
    let nvrtc = CudaCompiler::load(&path).unwrap();
    for (layout, source) in sources() {
        let compiled = nvrtc.cubin(&source, 90).unwrap_or_else(|log| panic!("{layout:?}: {log}"));
        assert_eq!(compiled.log, "", "{layout:?}");
    }
}

#[test]
fn hiprtc_compiles_every_accessor_without_a_warning() {
    let Some(path) = soa_testing::real_rocm() else { return };
    let hiprtc = HipCompiler::load(&path).unwrap();
    for ((layout, source), gfx) in sources().zip(soa_testing::HIP_ARCHITECTURES.iter().cycle()) {
        let compiled = hiprtc.code(&source, gfx).unwrap_or_else(|log| panic!("{layout:?}: {log}"));
        assert_eq!(compiled.log, "", "{layout:?}");
    }
}

#[test]
fn a_segment_is_the_tables_memory_in_its_context() {
    let Some(device) = soa_testing::device(Backend::Cuda) else { return };
    for layout in layouts() {
        for len in [0, 70] {
            let mut on_device = device.upload(&table(&rows(len, 1), &layout)).unwrap();
            let wanted = table(&rows(len, 2), &layout).to_layout_with(layout.clone());
            let (bytes, segments) = (wanted.as_bytes(), on_device.cuda_segments_mut().unwrap());
            let [segment] = &segments[..] else { panic!("{segments:?}") };
            assert_eq!((&segment.rows, segment.column_len), (&(0..len), wanted.column_len()));
            assert_eq!(segment.size, bytes.len() as u64);
            if !bytes.is_empty() {
                // SAFETY: the handle and the memory are the table's, and the sizes are equal.
                let results = unsafe {
                    [
                        sys::cuCtxSetCurrent(segment.context as sys::CUcontext),
                        sys::cuMemcpyHtoD_v2(segment.address, bytes.as_ptr().cast(), bytes.len()),
                    ]
                };
                assert_eq!(results, [sys::CUresult::CUDA_SUCCESS; 2]);
            }
            assert_eq!(on_device.download().unwrap().to_vec(), rows(len, 2), "{layout:?}");
        }
    }
}

#[test]
fn a_table_on_another_backend_has_no_cuda_segments() {
    let table = Device::open("cpu").unwrap().upload(&table(&[], &AnyLayout::Soa)).unwrap();
    assert_mentions(table.cuda_segments().unwrap_err(), &["`Odd` is on cpu", "device `cuda`"]);
}
