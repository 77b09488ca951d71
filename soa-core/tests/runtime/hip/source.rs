//! The generated HIP, as the real hiprtc sees it.

use soa_core::prelude::*;
use soa_core::raw::cuda::CudaText;
use soa_core::{AnyLayout, KernelHandle, LaunchShape};
use soa_testing::HIP_ARCHITECTURES;

use super::gfx::Kernel;
use crate::fixtures::{Hit, assert_mentions, calibrate, real_hiprtc, select};
use crate::source::{add_up, negative_part, scale};

fn source<D>(kernel: KernelHandle<D>, gfx: &str, layout: AnyLayout, math: Math) -> CudaText {
    kernel.hip_sources(gfx, &layout, math, LaunchShape::default()).unwrap().swap_remove(0)
}

/// The code of the kernel in `source`, which must compile without a warning.
fn code(source: CudaText, gfx: &str) -> Option<Kernel> {
    let head = &source.text[..source.text.find("_kernel(\n").unwrap()];
    let name = format!("{}_kernel", head.rsplit(' ').next().unwrap());
    let compiled = real_hiprtc()?.code(source, gfx).unwrap_or_else(|log| panic!("{log}"));
    assert_eq!(compiled.log, "");
    Some(Kernel::read(&compiled.image, &name, gfx))
}

#[test]
fn a_row_of_sixteen_bytes_moves_in_one_instruction() {
    let source = source(scale::kernel(), "gfx90a", AnyLayout::Aos, Math::Exact);
    let Some(code) = code(source, "gfx90a") else { return };
    let moves = ["global_load", "global_load_dwordx4", "global_store", "global_store_dwordx4"];
    assert_eq!(moves.map(|name| code.count(&[name])), [1; 4], "{code:#?}");
}

#[test]
fn narrow_fields_come_out_of_a_wide_load_without_scratch_memory() {
    let source = source(add_up::kernel(), "gfx906", AnyLayout::Aos, Math::Exact);
    let Some(code) = code(source, "gfx906") else { return };
    assert!(code.count(&["global_load"]) <= 3, "{code:#?}");
    assert_eq!(code.count(&["buffer_", "scratch_", "flat_"]), 0, "{code:#?}");
}

#[test]
fn a_comparison_with_zero_does_not_become_a_min_that_keeps_minus_zero() {
    let hidden = source(negative_part::kernel(), "gfx942", AnyLayout::Soa, Math::Exact);
    let bare = CudaText::from(&hidden.text.replace("#ifdef __AMDGCN__", "#if 0"));
    let Some(hidden) = code(hidden, "gfx942") else { return };
    assert_eq!(["v_cmp_gt_f32", "v_min"].map(|name| hidden.count(&[name])), [1, 0], "{hidden:#?}");
    assert_eq!(code(bare, "gfx942").unwrap().count(&["v_min_f32"]), 1, "`opaque` is not needed");
}

#[kernel]
fn axpy(hit: &mut Hit, by: f32) {
    hit.x = hit.x * by + hit.y;
}

#[test]
fn only_fast_arithmetic_fuses() {
    for (math, fused) in [(Math::Exact, 0), (Math::Fast, 1)] {
        let source = source(axpy::kernel(), "gfx1100", AnyLayout::Soa, math);
        let Some(code) = code(source, "gfx1100") else { return };
        assert_eq!(code.count(&["v_fma"]), fused, "{code:#?}");
        assert_eq!(code.keeps_subnormals(), [true; 2]);
    }
}

#[kernel]
fn elementary<R: Real>(x: &mut R, y: R) {
    let circular = x.sin() + x.cos() + x.tan() + x.asin() + x.acos() + x.atan() + x.atan2(y);
    let hyperbolic = x.sinh() + x.cosh() + x.tanh() + x.asinh() + x.acosh() + x.atanh();
    let powers = x.exp() + x.exp2() + x.exp_m1() + x.powf(y) + x.cbrt() + x.hypot(y);
    *x = circular + hyperbolic + powers + x.ln() + x.ln_1p() + x.log2() + x.log10();
}

#[test]
fn hiprtc_has_each_function_of_fast_arithmetic() {
    let single = source(elementary::kernel::<f32>(), "gfx906", AnyLayout::Soa, Math::Fast);
    let double = source(elementary::kernel::<f64>(), "gfx906", AnyLayout::Soa, Math::Fast);
    assert_mentions(&single.text, &["sinf(", "log1pf("]);
    for source in [single, double] {
        code(source, "gfx906");
    }
}

#[test]
fn a_warp_barrier_orders_shared_memory() {
    let accesses = |barrier: &str| {
        let text = format!(
            "typedef unsigned u32; typedef unsigned long long u64;\n{}
            extern \"C\" __global__ void pass_kernel(\n    u32* out) {{
                __shared__ u32 ring[65];
                ring[threadIdx.x] = out[0]; {barrier}
                const u32 first = ring[threadIdx.x + 1]; {barrier}
                ring[threadIdx.x] = out[1]; {barrier}
                out[threadIdx.x] = first * ring[threadIdx.x + 1];
            }}",
            include_str!("../../../src/compiler/cpp/hip.cuh")
        );
        let instructions = code((&text).into(), "gfx90a")?.instructions;
        let names =
            instructions.iter().filter_map(|one| one.strip_prefix("ds_")?.split('_').next());
        Some(Vec::from_iter(names).join(" "))
    };
    let Some(ordered) = accesses("warp_barrier();") else { return };
    assert_eq!(ordered, "write read write read");
    assert_ne!(accesses("").unwrap(), ordered);
}

#[test]
fn a_block_program_compiles_only_for_the_waves_that_it_was_planned_for() {
    let Some(hiprtc) = real_hiprtc() else { return };
    for (own, width, other) in [("gfx906", 64, "gfx1100"), ("gfx1100", 32, "gfx906")] {
        let source = source(select::kernel(), own, AnyLayout::Soa, Math::Exact);
        let log = hiprtc.code(source.clone(), other).err().expect("it has other waves");
        assert_mentions(log, &[&format!("for waves of {width} threads")]);
        let code = code(source, own).unwrap();
        assert_eq!(code.wave_width(), width);
        assert!(code.count(&["ds_bpermute"]) > 0, "{code:#?}");
    }
}

#[test]
fn the_look_back_goes_past_the_caches_that_other_blocks_do_not_share() {
    for gfx in HIP_ARCHITECTURES {
        let source = source(select::kernel(), gfx, AnyLayout::Soa, Math::Exact);
        let Some(code) = code(source, gfx) else { return };
        let has = |start: &str, scope: &str| {
            code.instructions.iter().any(|one| one.starts_with(start) && one.ends_with(scope))
        };
        // The MI300X has an L2 for each die, so there a store needs a scope too.
        let is_right = match gfx {
            "gfx942" => has("global_load_dwordx2", " sc1") && has("global_store_dwordx2", " sc1"),
            "gfx1100" => has("global_load_b64", " glc"),
            _ => has("global_load_dwordx2", " glc"),
        };
        assert!(is_right, "{gfx}: {code:#?}");
    }
}

#[kernel]
fn hoard(hit: &mut Hit, others: Rows<Hit>) {
    let mut sums = [0.0_f32; 32];
    let mut squares = [0.0_f32; 32];
    for other in 0..hit.module {
        for nth in 0..32 {
            sums[nth] += others.get(other + nth as u32).x;
            squares[nth] += sums[nth] * sums[nth];
        }
    }
    for nth in 0..32 {
        hit.x += squares[nth];
    }
}

#[test]
fn hiprtc_leaves_registers_for_the_blocks_that_a_shape_asks_for() {
    let Some(hiprtc) = real_hiprtc() else { return };
    let waves = |min_blocks| {
        let mut shape = LaunchShape::default();
        (shape.block, shape.min_blocks) = (Some(512), min_blocks);
        let sources = hoard::kernel().hip_sources("gfx906", &AnyLayout::Soa, Math::Exact, shape);
        hiprtc.usage(sources.unwrap().swap_remove(0), "gfx906").unwrap().waves_per_simd
    };
    // Three blocks of 512 threads are 24 waves, on four SIMD units.
    assert!(waves(None) < 6);
    assert_eq!(waves(Some(3)), 6);
}

#[test]
fn hiprtc_takes_the_extremes_of_a_launch_shape() {
    for (block, min_blocks, gfx) in [(32, 1, "gfx90a"), (1024, 2, "gfx1100")] {
        let mut shape = LaunchShape::default();
        (shape.block, shape.min_blocks) = (Some(block), Some(min_blocks));
        shape.rows_per_thread = Some(4);
        let sources = calibrate::kernel().hip_sources(gfx, &AnyLayout::Aos, Math::Exact, shape);
        code(sources.unwrap().swap_remove(0), gfx);
    }
}

#[test]
fn what_would_crash_hiprtc_does_not_get_to_it() {
    let Some(hiprtc) = real_hiprtc() else { return };
    for gfx in ["gfx999", "gfx90a:warp+", "gfx1100:xnack-", "sm_90", "", "gfx\0"] {
        let error = hiprtc.code(&"", gfx).err().expect("there is no such processor");
        assert_mentions(error, &["hiprtc 6.3 does not compile for", gfx, "SOA_HIPRTC"]);
    }
    assert!(hiprtc.code(&"", "gfx90a:sramecc+:xnack-").unwrap().image.starts_with(b"\x7fELF"));
}

#[test]
fn branches_may_nest_as_deep_as_the_language_allows() {
    let Some(hiprtc) = real_hiprtc() else { return };
    let (open, close) = ("if (x[0]) {".repeat(256), "}".repeat(256));
    let source =
        format!("extern \"C\" __global__ void deep(int* x) {{ {open} x[1] = 1; {close} }}");
    assert_eq!(hiprtc.code(&source, "gfx90a").map(|compiled| compiled.log), Ok(String::new()));
}
