//! 64-bit arithmetic on a low and a high `u32`, for `usize` and `isize`.
//!
//! Many GPUs have no 64-bit integers, and a SIMD register holds half as many. An index rarely has a
//! high half, and what is computed for one that is known to be 0 folds away.

use super::integers::leading_zeros;
use super::primitives::choose;
use crate::kernel_fn;

/// The low half, and the high one.
pub(crate) type Halves = (u32, u32);

#[kernel_fn]
pub(crate) fn add(a: Halves, b: Halves) -> Halves {
    (a.0.wrapping_add(b.0), a.1.wrapping_add(b.1).wrapping_add((!b.0 < a.0) as u32))
}

#[kernel_fn]
pub(crate) fn sub(a: Halves, b: Halves) -> Halves {
    (a.0.wrapping_sub(b.0), a.1.wrapping_sub(b.1).wrapping_sub((a.0 < b.0) as u32))
}

/// The high half of `a * b`, from the products of their 16-bit parts.
#[kernel_fn]
fn carry(a: u32, b: u32) -> u32 {
    let lower = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
    let upper = (a & 0xffff) * (b >> 16) + (lower & 0xffff);
    (a >> 16) * (b >> 16) + (lower >> 16) + (upper >> 16)
}

#[kernel_fn]
pub(crate) fn mul(a: Halves, b: Halves) -> Halves {
    let across = a.0.wrapping_mul(b.1).wrapping_add(a.1.wrapping_mul(b.0));
    (a.0.wrapping_mul(b.0), carry(a.0, b.0).wrapping_add(across))
}

#[kernel_fn]
pub(crate) fn equal(a: Halves, b: Halves) -> bool {
    (a.0 == b.0) & (a.1 == b.1)
}

#[kernel_fn]
pub(crate) fn less<const SIGNED: bool>(a: Halves, b: Halves) -> bool {
    let is_below = if SIGNED { (a.1 as i32) < (b.1 as i32) } else { a.1 < b.1 };
    is_below | ((a.1 == b.1) & (a.0 < b.0))
}

#[kernel_fn]
pub(crate) fn min<const SIGNED: bool>(a: Halves, b: Halves) -> Halves {
    let high = if SIGNED { (a.1 as i32).min(b.1 as i32) as u32 } else { a.1.min(b.1) };
    (choose(a.1 == high, a.0, u32::MAX).min(choose(b.1 == high, b.0, u32::MAX)), high)
}

#[kernel_fn]
pub(crate) fn max<const SIGNED: bool>(a: Halves, b: Halves) -> Halves {
    let high = if SIGNED { (a.1 as i32).max(b.1 as i32) as u32 } else { a.1.max(b.1) };
    (choose(a.1 == high, a.0, 0).max(choose(b.1 == high, b.0, 0)), high)
}

/// `count` is below 64. What crosses over is shifted in two steps, since a shift by 32 wraps.
#[kernel_fn]
pub(crate) fn shl(a: Halves, count: u32) -> Halves {
    let (n, is_short) = (count & 31, count < 32);
    let high = (a.1 << n) | (a.0 >> 1 >> (31 - n));
    (choose(is_short, a.0 << n, 0), choose(is_short, high, a.0 << n))
}

/// Likewise.
#[kernel_fn]
pub(crate) fn shr<const SIGNED: bool>(a: Halves, count: u32) -> Halves {
    let (n, is_short) = (count & 31, count < 32);
    let high = if SIGNED { (a.1 as i32 >> n) as u32 } else { a.1 >> n };
    let low = (a.0 >> n) | (a.1 << 1 << (31 - n));
    (choose(is_short, low, high), choose(is_short, high, sign::<SIGNED>(a.1)))
}

/// The word that extends `top` upwards.
#[kernel_fn]
pub(crate) fn sign<const SIGNED: bool>(top: u32) -> u32 {
    if SIGNED { (top as i32 >> 31) as u32 } else { 0 }
}

/// `-a` where `sign` has all bits set, and `a` where it is 0.
#[kernel_fn]
pub(crate) fn with_sign(a: Halves, sign: u32) -> Halves {
    sub((a.0 ^ sign, a.1 ^ sign), (sign, sign))
}

/// The quotient, or else the remainder.
#[kernel_fn]
pub(crate) fn divide<const SIGNED: bool, const QUOTIENT: bool>(a: Halves, b: Halves) -> Halves {
    let (sign_a, sign_b) = (sign::<SIGNED>(a.1), sign::<SIGNED>(b.1));
    let (a, b) = (with_sign(a, sign_a), with_sign(b, sign_b));
    let divisor = choose(b.1 == 0, b.0, 1);
    let mut result = (if QUOTIENT { a.0 / divisor } else { a.0 % divisor }, 0);
    if a.1 | b.1 != 0 {
        let (mut quotient, mut rest) = (a, (0, 0));
        for _ in 0..64_u32 {
            let overflows = rest.1 >> 31 != 0;
            rest = ((rest.0 << 1) | (quotient.1 >> 31), shl(rest, 1).1);
            quotient = shl(quotient, 1);
            if overflows | !less::<false>(rest, b) {
                rest = sub(rest, b);
                quotient.0 |= 1;
            }
        }
        result = if QUOTIENT { quotient } else { rest };
    }
    // The bounds change nothing, but tell the compilers where the high half is 0.
    if QUOTIENT {
        with_sign((result.0, result.1.min(a.1)), sign_a ^ sign_b)
    } else {
        with_sign((result.0, result.1.min(b.1)), sign_a)
    }
}

#[kernel_fn]
pub(crate) fn to_f64<const SIGNED: bool>(a: Halves) -> f64 {
    let high = if SIGNED { a.1 as i32 as f64 } else { a.1 as f64 };
    high * 4_294_967_296.0 + a.0 as f64
}

/// The top 32 bits are converted, with a last one that says whether any below is set. That rounds once.
#[kernel_fn]
pub(crate) fn to_f32<const SIGNED: bool>(a: Halves) -> f32 {
    let sign = sign::<SIGNED>(a.1);
    let size = with_sign(a, sign);
    let mut result = size.0 as f32;
    if size.1 != 0 {
        let zeros = leading_zeros(size.1) & 31;
        let (below, top) = shl(size, zeros);
        result = (top | below.min(1)) as f32 * f32::from_bits((127 + 32 - zeros) << 23);
    }
    choose(sign == 0, result, -result)
}

macro_rules! from_float {
    ($name:ident, $float:ident) => {
        /// Saturates, as `as` does.
        #[kernel_fn]
        pub(crate) fn $name<const SIGNED: bool>(x: $float) -> Halves {
            const WORD: $float = 4_294_967_296.0;
            let low = if SIGNED { x as i32 as u32 } else { x as u32 };
            let mut result = (low, sign::<SIGNED>(low));
            let (size, room) = if SIGNED { (x.abs(), 0.5 * WORD) } else { (x, WORD) };
            if size >= room {
                let high = (size * (1.0 / WORD)) as u32;
                let whole = ((size - high as $float * WORD) as u32, high);
                let sign = choose(x < 0.0, u32::MAX, 0);
                let top = if SIGNED { u32::MAX >> 1 } else { u32::MAX };
                let limit = (!sign, top ^ sign);
                result = if size < room * WORD { with_sign(whole, sign) } else { limit };
            }
            result
        }
    };
}
from_float!(from_f32, f32);
from_float!(from_f64, f64);

#[cfg(test)]
mod tests {
    use super::*;

    fn split(x: u64) -> Halves {
        (x as u32, (x >> 32) as u32)
    }

    /// Each power of two with its neighbours, a tie of `f32` with its neighbours, and all their negatives.
    fn values() -> Vec<u64> {
        let near = |x: u64| [x.wrapping_sub(1), x, x + 1, x.wrapping_mul(0x9e37_79b9)];
        let centres = (0..64).flat_map(|n| [1 << n, (1 << n) | (1_u64 << n >> 24)]);
        centres.flat_map(near).flat_map(|x| [x, x.wrapping_neg()]).collect()
    }

    #[test]
    fn halves_compute_as_whole_integers_do() {
        let values = values();
        let pairs = values.iter().flat_map(|&a| values.iter().step_by(13).map(move |&b| (a, b)));
        for (a, b) in pairs {
            let (x, y, i, j, count) = (split(a), split(b), a as i64, b as i64, b as u32 & 63);
            let found = [
                [add(x, y), sub(x, y), mul(x, y)],
                [shl(x, count), shr::<false>(x, count), shr::<true>(x, count)],
                [min::<false>(x, y), max::<false>(x, y), (less::<false>(x, y).into(), 0)],
                [min::<true>(x, y), max::<true>(x, y), (less::<true>(x, y).into(), 0)],
            ];
            let expected = [
                [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b)],
                [a << count, a >> count, (i >> count) as u64],
                [a.min(b), a.max(b), (a < b).into()],
                [i.min(j) as u64, i.max(j) as u64, (i < j).into()],
            ];
            assert_eq!(found, expected.map(|row| row.map(split)), "{a:#x}, {b:#x}");
            if let Some(quotient) = a.checked_div(b) {
                let found = [divide::<false, true>, divide::<false, false>].map(|f| f(x, y));
                assert_eq!(found, [quotient, a % b].map(split), "{a:#x}, {b:#x}");
                let found = [divide::<true, true>, divide::<true, false>].map(|f| f(x, y));
                let expected = [i.wrapping_div(j), i.wrapping_rem(j)];
                assert_eq!(found, expected.map(|n| split(n as u64)), "{i}, {j}");
            }
        }
    }

    #[test]
    fn halves_convert_as_whole_integers_do() {
        for a in values() {
            let (x, i) = (split(a), a as i64);
            assert_eq!([to_f32::<false>(x), to_f32::<true>(x)], [a as f32, i as f32], "{a:#x}");
            assert_eq!([to_f64::<false>(x), to_f64::<true>(x)], [a as f64, i as f64], "{a:#x}");
            let others = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -(a as f64)];
            for double in [a as f64, i as f64 + 0.5, i as f64 - 0.5].into_iter().chain(others) {
                let single = double as f32;
                let found = [from_f64::<false>(double), from_f64::<true>(double)];
                assert_eq!(found, [double as u64, double as i64 as u64].map(split), "{double}");
                let found = [from_f32::<false>(single), from_f32::<true>(single)];
                assert_eq!(found, [single as u64, single as i64 as u64].map(split), "{single}");
            }
        }
    }
}
