//! The generated CUDA C, as people and the real NVRTC see it.

use std::ffi::c_void;

use cust::memory::DeviceBuffer;
use cust::stream::{Stream, StreamFlags};
use soa_core::__private::CudaCompiler;
use soa_core::prelude::*;
use soa_core::{AnyLayout, KernelHandle};

use crate::fixtures::{Hit, assert_mentions, calibrate, cuda, real_nvrtc, shift, upload};
use crate::isolation::isolated;

fn ptx<D>(kernel: KernelHandle<D>, layout: AnyLayout) -> Option<String> {
    let compiled = real_nvrtc()?.ptx(&kernel.cuda_source(&layout).unwrap(), 90).unwrap();
    Some(String::from_utf8(compiled.image).unwrap())
}

#[test]
fn the_source_keeps_the_users_names() {
    let source = calibrate::kernel().cuda_source(&AnyLayout::Soa).unwrap();
    let names = ["calibrate_kernel", "hit_x", "module", "// hit.charge", "// index out of range"];
    assert_mentions(&source, &names);
    assert_mentions(&source, &[" char* __restrict__ hit_", "const char* __restrict__ modules_"]);
}

#[test]
fn a_kernel_that_cannot_fault_has_no_code_for_faults() {
    let source = shift::kernel().cuda_source(&AnyLayout::Soa).unwrap();
    assert!(!source.contains("fault") && !source.contains("atomic"), "{source}");
}

#[kernel]
fn scale(hit: &mut Hit, by: f32) {
    hit.x = hit.x * by + hit.y;
    hit.y = (hit.y / by).sqrt();
    hit.module += 1;
    hit.charge *= 3;
}

#[test]
fn float_arithmetic_is_rounded_step_by_step_and_keeps_denormals() {
    let Some(ptx) = ptx(scale::kernel(), AnyLayout::Soa) else { return };
    // Without `.rn` the assembler would still be free to fuse.
    assert_mentions(&ptx, &["mul.rn.f32", "add.rn.f32", "div.rn.f32", "sqrt.rn.f32"]);
    assert!(!ptx.contains("fma") && !ptx.contains(".ftz"), "{ptx}");
}

#[test]
fn only_fast_arithmetic_fuses() {
    let Some(device) = cuda() else { return };
    // The product is 1 − ε², which rounds to 1.
    let (x, by) = (1.0 + f32::EPSILON, 1.0 - f32::EPSILON);
    let rows: Table<Hit> = [Hit { x, y: -1.0, ..Hit::default() }].into_iter().collect();
    let [exact, fast] = [Math::Exact, Math::Fast].map(|math| {
        let mut hits = device.upload(&rows).unwrap();
        scale::launch(&device.with_math(math), &mut hits, by).unwrap();
        hits.download().unwrap().read(0).x
    });
    assert_eq!([exact, fast], [0.0, -f32::EPSILON * f32::EPSILON]);
}

#[kernel]
fn place(hit: &Hit, map: &mut Scatter<Hit>) {
    map.set((hit.x * hit.y + 0.5) as u32, *hit);
}

#[test]
fn both_passes_of_a_scatter_stay_exact() {
    let [exact, fast] = [Math::Exact, Math::Fast]
        .map(|math| place::kernel().cuda_sources(&AnyLayout::Soa, math).unwrap());
    assert!(exact == fast && fast.iter().all(|source| source.contains("--fmad=false")));
}

#[test]
fn a_row_of_sixteen_bytes_moves_in_one_instruction() {
    let Some(ptx) = ptx(scale::kernel(), AnyLayout::Aos) else { return };
    assert_mentions(&ptx, &["ld.global.v4", "st.global.v4"]);
    assert_eq!((ptx.matches("ld.global").count(), ptx.matches("st.global").count()), (1, 1));
}

#[kernel]
fn negative_part(hit: &mut Hit) {
    hit.x = if hit.x < 0.0 { hit.x } else { 0.0 };
}

#[test]
fn a_comparison_with_zero_does_not_become_a_min_that_keeps_minus_zero() {
    let Some(ptx) = ptx(negative_part::kernel(), AnyLayout::Soa) else { return };
    assert!(ptx.contains("setp.lt.f32") && !ptx.contains("min.f32"), "{ptx}");
}

#[derive(Clone, Copy, Record)]
struct Pair {
    b: f32,
    c: f32,
}

/// Names that are C's or the printer's own, or that become equal in C.
#[kernel]
fn main_(row: &mut Hit, a: Pair, a_b: f32, int: f32, größe: f32, grüße: f32) {
    let (rows, float, load) = (a.b, a_b * 10.0, int * 100.0);
    row.x = rows + float + load + größe * 1000.0 + grüße * 10_000.0;
}

#[test]
fn any_rust_name_will_do() {
    let Some(device) = cuda() else { return };
    let mut table = upload(&device, &[Hit::default()]);
    main_::launch(&device, &mut table, Pair { b: 1.0, c: 0.0 }, 2.0, 3.0, 4.0, 5.0).unwrap();
    assert_eq!(table.download().unwrap().to_vec()[0].x, 54_321.0);
}

#[kernel]
fn fetch(hit: &mut Hit, others: Rows<Hit>) {
    hit.charge = others.get(hit.module).charge;
}

/// The lookup table is one row, passed as if four billion rows came before it.
#[test]
fn offsets_are_right_beyond_four_gibibytes() {
    isolated(&[], || {
        const ROW: u32 = 4_000_000_000;
        let _context = cust::quick_init().unwrap();
        let source = fetch::kernel().cuda_source(&AnyLayout::Aos).unwrap();
        let image = CudaCompiler::load(None).unwrap().cubin(&source, 90).unwrap().image;
        let module = cust::module::Module::from_cubin(image, &[]).unwrap();
        let stream = Stream::new(StreamFlags::DEFAULT, None).unwrap();
        let (hit, other) = ([0, 0, ROW, 0], [0, 0, 0, 77]);
        let [hit, other] = [hit, other].map(|words| DeviceBuffer::from_slice(&words).unwrap());

        let (_, parameters) = source.split_once("fetch_kernel(").unwrap();
        let parameters = parameters.split_once(')').unwrap().0.split(',');
        let values = parameters.map(|text| match text.split_whitespace().last().unwrap() {
            "rows" => 1,
            "hit_table" => hit.as_device_ptr().as_raw(),
            "others_table" => other.as_device_ptr().as_raw().wrapping_sub(16 * u64::from(ROW)),
            "others_len" => u64::from(ROW) + 1,
            _ => 0,
        });
        let values: Vec<u64> = values.collect();
        let pointers: Vec<*mut c_void> =
            values.iter().map(|value| std::ptr::from_ref(value).cast_mut().cast()).collect();
        let function = module.get_function("fetch_kernel").unwrap();
        // SAFETY: there is a value for each parameter, and the stand-in stops a bad access.
        unsafe { stream.launch(&function, 1, 1, 0, &pointers) }.unwrap();
        assert_eq!(hit.as_host_vec().unwrap(), [0, 0, ROW, 77]);
    });
}
