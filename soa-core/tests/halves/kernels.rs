//! Converting and comparing in kernels.

use std::cmp::Ordering;
use std::fmt::Debug;

use half::{bf16, f16};
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault, Math};
use soa_testing::hardware::has_f64;

/// Those of [`best_devices`], and one that has no optional feature.
fn devices() -> Vec<Device> {
    best_devices().into_iter().chain(soa_testing::least_wgpu(None)).collect()
}

/// With exact and with fast arithmetic.
fn best_devices() -> Vec<Device> {
    let mut devices = soa_testing::all_devices();
    devices.extend(soa_testing::gpu_devices().iter().map(|gpu| gpu.with_math(Math::Fast)));
    devices
}

type Launch<T> = fn(&Device, &mut DeviceTable<T, AnyLayout>) -> Result<(), Error>;

/// The results must be integers, so that NaNs and zeros are compared bit for bit.
fn assert_agrees<T: Record + Debug + PartialEq>(
    devices: Vec<Device>,
    rows: &[T],
    plain: fn(&mut T),
    launch: Launch<T>,
) {
    let mut expected = rows.to_vec();
    expected.iter_mut().for_each(plain);
    assert!(expected != rows, "the kernel does nothing");
    let mut table = Table::with_layout(AnyLayout::Soa);
    table.extend(rows.iter().copied());
    for device in devices {
        let mut table = device.upload(&table).unwrap();
        launch(&device, &mut table).unwrap();
        let found = table.download().unwrap().to_vec();
        assert_eq!(found.len(), rows.len());
        for (found, expected) in found.iter().zip(&expected) {
            assert_eq!(found, expected, "on {device:?}");
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Conversions {
    bits: u16,
    wide: [u32; 4],
    /// What is at, just below and just above the number and the tie after it, as both types.
    narrow: [[u16; 6]; 3],
    small: [u16; 2],
}

#[kernel]
fn convert(row: &mut Conversions) {
    let (half, brain) = (f16::from_bits(row.bits), half::bf16::from_bits(row.bits));
    let wide: [f32; 4] = [half.to_f32(), bf16::to_f32(brain), f32::from(half), brain.into()];
    row.wide = wide.map(f32::to_bits);
    // Where an `f16` is subnormal, its ties are among the numbers of `bf16` or next to this one.
    let next = f16::from_bits(row.bits.wrapping_add(1)).to_f32();
    let is_small = row.bits & 0x7fff < 0x400;
    let tie = if is_small { (0.5 * (wide[0] + next)).to_bits() } else { row.wide[0] | 0x1000 };
    let start = (row.bits as u32) << 16;
    for nth in 0..6 {
        let step = (nth as u32 % 3).wrapping_sub(1);
        let of_half = f32::from_bits(if nth < 3 { row.wide[0] } else { tie }.wrapping_add(step));
        let of_brain = f32::from_bits((start | (nth as u32 / 3) << 15).wrapping_add(step));
        row.narrow[0][nth] = f16::from_f32(of_half).to_bits();
        row.narrow[1][nth] = f16::from_f32(of_brain).to_bits();
        row.narrow[2][nth] = bf16::from_f32(of_brain).to_bits();
    }
    row.small = [f16::from(row.bits as i8).to_bits(), bf16::from(row.bits as u8).to_bits()];
}

#[test]
fn every_value_and_every_tie_converts_to_the_same_bits_everywhere() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    let rows = (0..=u16::MAX).map(|bits| Conversions { bits, ..Conversions::default() });
    assert_agrees(devices(), &Vec::from_iter(rows), convert, convert::launch);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Doubles(u16, [u64; 2]);

#[kernel]
fn to_doubles(row: &mut Doubles) {
    let wide = [f16::from_bits(row.0).to_f64(), f64::from(bf16::from_bits(row.0))];
    row.1 = wide.map(|x| if x.is_nan() { 1 } else { x.to_bits() });
}

#[test]
fn every_value_is_exact_as_an_f64() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    let rows = Vec::from_iter((0..=u16::MAX).map(|bits| Doubles(bits, [0; 2])));
    let devices = best_devices().into_iter().filter(has_f64).collect();
    assert_agrees(devices, &rows, to_doubles, to_doubles::launch);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Comparisons {
    bits: [u16; 2],
    tests: [[bool; 12]; 2],
    chosen: [[u16; 4]; 2],
    orders: [[i8; 2]; 2],
    partial: [Option<Ordering>; 2],
}

macro_rules! comparisons {
    ($($name:ident: $ty:ident, $nth:literal;)*) => {$(
        #[kernel_fn]
        fn $name(row: &mut Comparisons) {
            let [a, b] = row.bits.map($ty::from_bits);
            row.tests[$nth] = [
                a == b, a != b, a < b, a <= b, a > b, a >= b, a == $ty::NEG_ZERO, a.is_nan(),
                a.is_finite(), a.is_infinite(), a.is_sign_negative(), a.is_sign_positive(),
            ];
            let chosen = [a.min(b), a.max(b), a.copysign(b), a.clamp($ty::NEG_ONE, $ty::ZERO)];
            row.chosen[$nth] = chosen.map(|x| x.to_bits());
            row.partial[$nth] = a.partial_cmp(&b);
            row.orders[$nth] = [a.total_cmp(&b) as i8, $ty::total_cmp(&a, &$ty::NAN) as i8];
        }
    )*};
}
comparisons! { compare_f16: f16, 0; compare_bf16: bf16, 1; }

#[kernel]
fn compare(row: &mut Comparisons) {
    compare_f16(row);
    compare_bf16(row);
}

#[test]
fn they_compare_as_numbers_and_not_as_bits() {
    let sizes = [0, 1, 0x7f, 0x400, 0x3c00, 0x3f80, 0x7bff, 0x7c00, 0x7c01, 0x7f80, 0x7f81, 0x7fff];
    let all = sizes.map(|size: u16| [size, size | 0x8000]).concat();
    let pairs = all.iter().flat_map(|&a| all.iter().map(move |&b| [a, b]));
    let rows = Vec::from_iter(pairs.map(|bits| Comparisons { bits, ..Comparisons::default() }));
    assert_agrees(devices(), &rows, compare, compare::launch);
}

#[kernel]
fn shrink(pair: &mut crate::Pair, limit: f16) {
    pair.half = pair.half.clamp(f16::ZERO, limit);
    pair.brain = bf16::from_f32(pair.half.to_f32() * 0.5);
}

#[test]
fn fields_and_parameters_work_in_every_layout() {
    let limit = f16::from_f32(300.0);
    let rows = Vec::from_iter(crate::all_pairs().step_by(61).filter(|pair| !pair.half.is_nan()));
    let mut expected = rows.clone();
    expected.iter_mut().for_each(|pair| shrink(pair, limit));
    for device in soa_testing::all_devices() {
        for layout in ["aos", "soa", "aosoa3", "aosoa16", "grouped"] {
            let mut table = Table::with_layout(layout.parse::<AnyLayout>().unwrap());
            table.extend(rows.iter().copied());
            let mut table = device.upload(&table).unwrap();
            shrink::launch(&device, &mut table, limit).unwrap();
            let found = table.download().unwrap().to_vec().into_iter().map(crate::bits);
            assert!(found.eq(expected.iter().copied().map(crate::bits)), "{layout} on {device:?}");
        }
    }
    let result = shrink::run(&mut Table::<crate::Pair>::from_iter(rows), f16::NEG_ONE);
    assert!(matches!(result, Err(Error::Fault { fault: Fault::Panic, .. })), "{result:?}");
}
