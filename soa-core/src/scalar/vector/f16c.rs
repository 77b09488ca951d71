//! x86-64's instructions between `f16` and `f32`. They round to even, and keep what fits of a NaN.

use std::arch::x86_64::{
    __m128i, __m256, __m256i, __m512, _MM_FROUND_TO_NEAREST_INT, _mm256_cvtph_ps, _mm256_cvtps_ph,
    _mm512_cvtph_ps, _mm512_cvtps_ph,
};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, kernel, u16x8, u16x16};

use super::Vectorised;
use crate::scalar::isa::{MOST_LANES, lanes};

kernel!(
    #[inline]
    fn widen_8(avx2: Avx2, bits: __m128i) -> __m256 {
        _mm256_cvtph_ps(bits)
    }
);

kernel!(
    #[inline]
    fn narrow_8(avx2: Avx2, values: __m256) -> __m128i {
        _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(values)
    }
);

kernel!(
    #[inline]
    fn widen_16(avx512: Avx512, bits: __m256i) -> __m512 {
        _mm512_cvtph_ps(bits)
    }
);

kernel!(
    #[inline]
    fn narrow_16(avx512: Avx512, values: __m512) -> __m256i {
        _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(values)
    }
);

/// Whether `S` has them: it is AVX2 or AVX-512.
pub(crate) const fn is_in<S: Simd>() -> bool {
    lanes::<S>() >= 8
}

/// Defines a conversion of a register of `S`, which [has the instructions](is_in). The optimiser
/// removes the arrays between the generic registers and the concrete ones.
macro_rules! conversion {
    ($name:ident: $from:ty => $to:ty; $of_8:ident: $from_8:ident => $to_8:ident;
     $of_16:ident: $from_16:ident => $to_16:ident) => {
        #[inline(always)]
        pub(crate) fn $name<S: Simd>(
            simd: S,
            register: <$from as Vectorised>::Lanes<S>,
        ) -> <$to as Vectorised>::Lanes<S> {
            let mut values = [<$from>::default(); MOST_LANES];
            <$from>::store(simd, register, &mut values[..lanes::<S>()]);
            if let Some(avx512) = simd.level().as_avx512() {
                let found = $of_16(avx512, $from_16::from_slice(avx512, &values).into());
                <$to>::load(simd, $to_16::simd_from(avx512, found).as_slice())
            } else if let Some(avx2) = simd.level().as_avx2() {
                let found = $of_8(avx2, $from_8::from_slice(avx2, &values[..8]).into());
                <$to>::load(simd, $to_8::simd_from(avx2, found).as_slice())
            } else {
                unreachable!("this instruction set has no F16C")
            }
        }
    };
}
conversion!(widen: u16 => f32; widen_8: u16x8 => f32x8; widen_16: u16x16 => f32x16);
conversion!(narrow: f32 => u16; narrow_8: f32x8 => u16x8; narrow_16: f32x16 => u16x16);
