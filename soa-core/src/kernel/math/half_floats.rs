//! `f16` and `bf16` by way of their bits, as the crate `half` defines them.
//!
//! No float operation here rounds, or meets a subnormal number or a NaN. So every device gives the
//! same bits, whatever it does with those.

use super::primitives::choose;
use crate::kernel_fn;

/// By this much, the exponent field of an `f32` is above that of the same `f16`.
const REBIAS: u32 = (127 - 15) << 23;
/// The bit that makes a NaN of `f32` quiet.
const QUIET: u32 = 1 << 22;
const INFINITY: u32 = f32::INFINITY.to_bits();
/// 2⁻²⁴ and 2⁻¹³³.
const LEAST_F16: f32 = f32::from_bits((127 - 24) << 23);
const LEAST_BF16: f64 = f64::from_bits((1023 - 133) << 52);

#[kernel_fn]
pub(crate) fn widen_f16(bits: u16) -> f32 {
    let size = bits as u32 & 0x7fff;
    let subnormal = (size as i32 as f32 * LEAST_F16).to_bits();
    let special = (size << 13) | choose(size > 0x7c00, INFINITY | QUIET, INFINITY);
    let large = choose(size < 0x7c00, (size << 13) + REBIAS, special);
    f32::from_bits(choose(size < 0x400, subnormal, large) | ((bits as u32 & 0x8000) << 16))
}

#[kernel_fn]
pub(crate) fn widen_bf16(bits: u16) -> f32 {
    let moved = (bits as u32) << 16;
    f32::from_bits(choose(moved & 0x7fff_ffff > INFINITY, moved | QUIET, moved))
}

/// As an `f32`, a subnormal `bf16` is subnormal too, and a cast might flush it.
#[kernel_fn]
pub(crate) fn bf16_to_f64(bits: u16) -> f64 {
    let (size, wide) = (bits as i32 & 0x7fff, widen_bf16(bits) as f64);
    let subnormal = (size as f64 * LEAST_BF16).copysign(choose(bits < 0x8000, 1.0, -1.0));
    choose(size < 0x80, subnormal, wide)
}

/// `bits / 2^count`, with ties to even.
#[kernel_fn]
fn rounded(bits: u32, count: u32) -> u32 {
    bits.wrapping_add((1 << (count - 1)) - 1 + ((bits >> count) & 1)) >> count
}

#[kernel_fn]
pub(crate) fn narrow_f16(x: f32) -> u16 {
    let size = x.to_bits() & 0x7fff_ffff;
    // A subnormal result loses one more bit for each step that its exponent is too low.
    let too_low = 113 - (size >> 23).min(113);
    let moved = choose(too_low > 0, (size & 0x7f_ffff) | 0x80_0000, size.wrapping_sub(REBIAS));
    let number = rounded(moved, 13 + too_low.min(12)).min(0x7c00);
    let nan = ((size | QUIET) >> 13) & 0x7fff;
    (choose(size > INFINITY, nan, number) | ((x.to_bits() >> 16) & 0x8000)) as u16
}

#[kernel_fn]
pub(crate) fn narrow_bf16(x: f32) -> u16 {
    let bits = x.to_bits();
    choose(bits & 0x7fff_ffff > INFINITY, (bits | QUIET) >> 16, rounded(bits, 16)) as u16
}

/// An integer that compares as the number does. Both zeros give 0.
#[kernel_fn]
pub(crate) fn signed_size(bits: u16) -> i32 {
    let size = bits as i32 & 0x7fff;
    choose(bits < 0x8000, size, -size)
}

/// Whether neither is a NaN, in the format in which these are the bits of `infinity`.
#[kernel_fn]
pub(crate) fn are_ordered(a: u16, b: u16, infinity: u16) -> bool {
    (a & 0x7fff).max(b & 0x7fff) <= infinity
}

#[kernel_fn]
pub(crate) fn copysign(bits: u16, sign: u16) -> u16 {
    (bits & 0x7fff) | (sign & 0x8000)
}
