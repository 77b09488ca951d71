//! Casts between registers.

use fearless_simd::prelude::*;

use crate::scalar::isa::lanes;

/// A register of any primitive, so that a cast is two steps and not a table of every pair.
#[derive(Clone, Copy)]
pub enum Class<S: Simd> {
    F32(S::f32s),
    F64([S::f64s; 2]),
    U32(S::u32s),
    I32(S::i32s),
    U64([S::u64s; 2]),
    I64([S::i64s; 2]),
}

/// `$body` for both registers of a pair. `array::map` is not always inlined.
macro_rules! both {
    ($pair:expr, |$half:ident| $body:expr) => {{
        let [low, high] = $pair;
        [
            {
                let $half = low;
                $body
            },
            {
                let $half = high;
                $body
            },
        ]
    }};
}
pub(super) use both;

#[inline(always)]
fn widen<S: Simd, V: SimdWiden<S>>(register: V) -> [V::Widened; 2] {
    let (low, high) = register.widen();
    [low, high]
}

impl<S: Simd> Class<S> {
    /// The same bits, as a float if it was an unsigned integer, and the other way round.
    #[inline(always)]
    pub(crate) fn reinterpret(self) -> Self {
        match self {
            Self::F32(a) => Self::U32(a.to_bits()),
            Self::U32(a) => Self::F32(S::f32s::from_bits(a)),
            Self::F64(a) => Self::U64(both!(a, |a| a.to_bits())),
            Self::U64(a) => Self::F64(both!(a, |a| S::f64s::from_bits(a))),
            Self::I32(_) | Self::I64(_) => self,
        }
    }

    #[inline(always)]
    pub(super) fn to_f32(self) -> S::f32s {
        let half = lanes::<S>() / 2;
        match self {
            Self::F32(a) => a,
            Self::F64([low, high]) => low.narrow(high),
            Self::U32(a) => a.to_float(),
            Self::I32(a) => a.to_float(),
            // A detour through f64 would round twice.
            Self::U64(a) => S::f32s::from_fn(a[0].token(), |i| a[i / half][i % half] as f32),
            Self::I64(a) => S::f32s::from_fn(a[0].token(), |i| a[i / half][i % half] as f32),
        }
    }

    #[inline(always)]
    pub(super) fn to_f64(self) -> [S::f64s; 2] {
        match self {
            Self::F32(a) => widen(a),
            Self::F64(a) => a,
            Self::U32(a) => both!(widen(a), |a| a.to_float()),
            Self::I32(a) => both!(widen(a), |a| a.to_float()),
            Self::U64(a) => both!(a, |a| a.to_float()),
            Self::I64(a) => both!(a, |a| a.to_float()),
        }
    }

    /// The low 32 bits of an integer, or a float saturated to `least..=most`.
    #[inline(always)]
    pub(super) fn to_32_bits(self, least: i64, most: i64) -> S::u32s {
        match self {
            Self::F32(a) if most > i32::MAX.into() => a.to_int_precise(),
            Self::F32(a) => {
                a.to_int_precise::<S::i32s>().max(least as i32).min(most as i32).bitcast()
            }
            Self::F64(a) => {
                let [low, high] = both!(a, |a| a.to_int_precise::<S::i64s>().max(least).min(most));
                low.narrow(high).bitcast()
            }
            Self::U32(a) => a,
            Self::I32(a) => a.bitcast(),
            Self::U64([low, high]) => low.narrow(high),
            Self::I64([low, high]) => low.narrow(high).bitcast(),
        }
    }

    /// An integer extended to 64 bits, or a float saturated to `V`'s range.
    #[inline(always)]
    pub(super) fn to_64_bits<V>(self) -> [V; 2]
    where
        V: SimdInt<S, ByteVector = S::u8s> + SimdCvtTruncate<S::f64s>,
    {
        match self {
            Self::F32(_) | Self::F64(_) => both!(self.to_f64(), |a| a.to_int_precise()),
            Self::U32(a) => both!(widen(a), |a| a.bitcast()),
            Self::I32(a) => both!(widen(a), |a| a.bitcast()),
            Self::U64(a) => both!(a, |a| a.bitcast()),
            Self::I64(a) => both!(a, |a| a.bitcast()),
        }
    }
}
