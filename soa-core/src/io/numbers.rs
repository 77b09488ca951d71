//! A number of one type as the value of a leaf. Nothing is changed but by rounding to the nearest float.

use std::fmt::Debug;

use super::half_floats;
use super::value::{Refusal, whole};
use crate::record::Leaf;
use crate::scalar::{ScalarType, with_bits};

pub(super) trait Number: Copy + Debug {
    /// The bits that it gives `leaf`, which accepts them. `ty` is the leaf's, for a caller that has it as a constant.
    fn bits(self, ty: ScalarType, leaf: &Leaf) -> Result<u64, Refusal>;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Number for $ty {
            #[inline(always)]
            fn bits(self, ty: ScalarType, leaf: &Leaf) -> Result<u64, Refusal> {
                match ty {
                    ScalarType::F32 => Ok((self as f32).to_bits().into()),
                    ScalarType::F64 => Ok((self as f64).to_bits()),
                    _ if let Some(format) = ty.half_format() => {
                        half_floats::bits(half_floats::rounded_to_odd(self.into()), format).ok_or(Refusal::OutOfRange)
                    }
                    _ => whole(self.into(), leaf),
                }
            }
        }
    )*};
}
integers!(u8, u16, u32, u64, i8, i16, i32, i64);

macro_rules! floats {
    ($($ty:ty),*) => {$(
        impl Number for $ty {
            #[inline(always)]
            fn bits(self, ty: ScalarType, leaf: &Leaf) -> Result<u64, Refusal> {
                match ty {
                    ScalarType::F32 if (self as f32).is_infinite() && self.is_finite() => Err(Refusal::OutOfRange),
                    ScalarType::F32 => Ok((self as f32).to_bits().into()),
                    ScalarType::F64 => Ok((self as f64).to_bits()),
                    _ if let Some(format) = ty.half_format() => {
                        half_floats::bits(self as f64, format).ok_or(Refusal::OutOfRange)
                    }
                    _ if self.fract() != 0.0 => Err(Refusal::Fraction),
                    // From here on, it also stands for its neighbours.
                    _ if self.abs() >= (1u64 << <$ty>::MANTISSA_DIGITS) as $ty => {
                        whole(self as i128, leaf).and(Err(Refusal::Rounded))
                    }
                    _ => whole(self as i128, leaf),
                }
            }
        }
    )*};
}
floats!(f32, f64);

/// `bits`, side by side in the width of `ty`.
pub(super) fn pack(bits: &[u64], ty: ScalarType) -> Vec<u8> {
    with_bits!(ty.size(), W => pack_as::<{ size_of::<W>() }>(bits.iter().copied()))
}

#[inline(always)]
fn pack_as<const SIZE: usize>(bits: impl Iterator<Item = u64>) -> Vec<u8> {
    let narrow = |bits: u64| std::array::from_fn(|byte| bits.to_le_bytes()[byte]);
    Vec::<[u8; SIZE]>::from_iter(bits.map(narrow)).into_flattened()
}

/// What `values` give `leaf`, [packed](pack), or the place of the first that gives nothing, and why.
pub(super) fn convert<N: Number>(
    values: impl ExactSizeIterator<Item = N> + Clone,
    leaf: &Leaf,
) -> Result<Vec<u8>, (usize, String)> {
    use ScalarType::{F32, F64};
    // With no way out of the loop and a constant type, the usual cases are vectorised.
    let mut is_sound = true;
    let mut lenient = |outcome: Result<u64, Refusal>| {
        is_sound &= outcome.is_ok();
        outcome.unwrap_or(0)
    };
    let bits = match leaf.ty() {
        F32 => pack_as::<4>(values.clone().map(|n| lenient(n.bits(F32, leaf)))),
        F64 => pack_as::<8>(values.clone().map(|n| lenient(n.bits(F64, leaf)))),
        ty => pack(&Vec::from_iter(values.clone().map(|n| lenient(n.bits(ty, leaf)))), ty),
    };
    let refused = |(place, n): (usize, N)| {
        Some((place, n.bits(leaf.ty(), leaf).err()?.explain(&format!("{n:?}"), leaf)))
    };
    if is_sound {
        Ok(bits)
    } else {
        Err(values.enumerate().find_map(refused).expect("one was refused"))
    }
}
