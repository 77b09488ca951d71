//! The generated CUDA C, as people and the real NVRTC see it.

use soa_core::prelude::*;
use soa_core::{AnyLayout, KernelHandle};

use crate::fixtures::{Hit, assert_mentions, calibrate, gpus, real_nvrtc, shift, upload};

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
pub fn scale(hit: &mut Hit, by: f32) {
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
    for device in gpus() {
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
}

#[kernel]
fn place(hit: &Hit, map: &mut Scatter<Hit>) {
    map.set((hit.x * hit.y + 0.5) as u32, *hit);
}

#[test]
fn both_passes_of_a_scatter_stay_exact() {
    let [exact, fast] = [Math::Exact, Math::Fast].map(|math| {
        place::kernel().cuda_sources(&AnyLayout::Soa, math, Default::default()).unwrap()
    });
    assert!(exact == fast && fast.iter().all(|source| !source.fuses));
}

#[test]
fn a_row_of_sixteen_bytes_moves_in_one_instruction() {
    let Some(ptx) = ptx(scale::kernel(), AnyLayout::Aos) else { return };
    assert_mentions(&ptx, &["ld.global.v4", "st.global.v4"]);
    assert_eq!((ptx.matches("ld.global").count(), ptx.matches("st.global").count()), (1, 1));
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(C)]
pub struct Mixed {
    first: f32,
    unused: f32,
    small: i8,
    flag: bool,
    short: u16,
    last: i32,
    wide: f64,
    total: f64,
}

#[kernel]
pub fn add_up(row: &mut Mixed) {
    row.total = row.first as f64 + row.small as f64;
    if row.flag {
        row.total += row.short as f64 + row.last as f64 + row.wide;
    }
}

#[test]
fn a_wide_load_spans_unused_fields_and_those_of_other_branches() {
    let Some(ptx) = ptx(add_up::kernel(), AnyLayout::Aos) else { return };
    assert_mentions(&ptx, &["ld.global.v4"]);
    assert_eq!(ptx.matches("ld.global").count(), 2, "{ptx}");
}

#[test]
fn fields_of_any_type_come_out_of_a_wide_load() {
    for device in gpus() {
        let (small, short, last) = (-2, 40_000, -300_000);
        let row = |flag| Mixed {
            first: 0.5,
            unused: 9.0,
            small,
            flag,
            short,
            last,
            wide: 0.25,
            total: 0.0,
        };
        let rows: Table<Mixed, Aos> = [false, true].map(row).into_iter().collect();
        let mut table = device.upload(&rows).unwrap();
        add_up::launch(&device, &mut table).unwrap();
        let expected =
            [Mixed { total: -1.5, ..row(false) }, Mixed { total: -260_001.25, ..row(true) }];
        assert_eq!(table.download().unwrap().to_vec(), expected);
    }
}

#[kernel]
pub fn negative_part(hit: &mut Hit) {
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
    for device in gpus() {
        let mut table = upload(&device, &[Hit::default()]);
        main_::launch(&device, &mut table, Pair { b: 1.0, c: 0.0 }, 2.0, 3.0, 4.0, 5.0).unwrap();
        assert_eq!(table.download().unwrap().to_vec()[0].x, 54_321.0);
    }
}

#[test]
fn nvrtc_takes_every_launch_shape_and_keeps_to_its_bounds() {
    let Some(nvrtc) = real_nvrtc() else { return };
    let mut shape = soa_core::LaunchShape::default();
    (shape.block, shape.rows_per_thread, shape.min_blocks) = (Some(512), Some(4), Some(3));
    let source = calibrate::kernel().cuda_sources(&AnyLayout::Aos, Math::Exact, shape).unwrap();
    let compiled = nvrtc.ptx(source[0].clone(), 90).unwrap();
    assert_eq!(compiled.log, "");
    let ptx = String::from_utf8(compiled.image).unwrap();
    assert_mentions(ptx, &[".maxntid 512, 1, 1", ".minnctapersm 3", "%nctaid.x"]);
}

#[test]
fn the_two_passes_of_an_ordered_append_are_exact_so_that_they_agree() {
    let select = crate::fixtures::select::kernel();
    let sources = select.cuda_sources(&AnyLayout::Soa, Math::Fast, Default::default()).unwrap();
    assert!(sources.len() > 2 && sources.iter().all(|source| !source.fuses));
}
