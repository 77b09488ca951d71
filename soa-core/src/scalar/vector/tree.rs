//! The lowest four levels of a pairwise sum, by shuffles.

use fearless_simd::prelude::*;

/// The terms in each of the sums that [`sums_of_neighbours`] gives.
pub(crate) const NEIGHBOURS: usize = 16;

/// Adds the neighbours among the lanes of `a` and then of `b`.
#[inline(always)]
fn pairs<S: Simd, V: SimdBase<S>>(a: V, b: V) -> V {
    let (even, odd) = a.deinterleave(b);
    even + odd
}

/// Each lane of the result is the pairwise sum of [`NEIGHBOURS`] of `terms`, in their order.
/// That takes 15 additions and 30 shuffles for 16 registers.
#[inline(always)]
pub(super) fn sums_of_neighbours<S: Simd, V: SimdBase<S>>(simd: S, terms: &[V::Element]) -> V {
    // Written out, since registers in an array would go through memory.
    macro_rules! tree {
        ($nth:expr) => {
            V::from_slice(simd, &terms[$nth * V::LEN..][..V::LEN])
        };
        ($nth:expr, $level:literal $(, $lower:literal)*) => {
            add_level(simd, $level, tree!(2 * $nth $(, $lower)*), tree!(2 * $nth + 1 $(, $lower)*))
        };
    }
    let root = 0;
    tree!(root, 4, 3, 2, 1)
}

/// Moving values between the 16-byte blocks of an x86 register is slow. So the lowest levels add
/// within the blocks, and the next ones add whole blocks, which puts the sums in order again.
#[inline(always)]
fn add_level<S: Simd, V: SimdBase<S>>(_simd: S, _level: u32, a: V, b: V) -> V {
    #[cfg(target_arch = "x86_64")]
    if _level <= V::LEN.ilog2() {
        let size = size_of::<V::Element>();
        let within_blocks = size << _level <= 16;
        if let Some((even, odd)) = x86::deinterleave(_simd, size, within_blocks, a, b) {
            return even + odd;
        }
    }
    pairs(a, b)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;
    use std::arch::x86_64::{
        __m256, __m512, _mm256_permute2f128_ps, _mm256_shuffle_ps, _mm512_shuffle_f32x4,
        _mm512_shuffle_ps,
    };

    use fearless_simd::prelude::*;
    use fearless_simd::{kernel, u8x32, u8x64};

    const EVEN: i32 = 0b10_00_10_00;
    const ODD: i32 = 0b11_01_11_01;
    const LOW: i32 = 0b01_00_01_00;
    const HIGH: i32 = 0b11_10_11_10;

    kernel!(
        #[inline(always)]
        fn of_512(avx512: Avx512, bytes: usize, a: __m512, b: __m512) -> [__m512; 2] {
            match bytes {
                4 => [_mm512_shuffle_ps::<EVEN>(a, b), _mm512_shuffle_ps::<ODD>(a, b)],
                8 => [_mm512_shuffle_ps::<LOW>(a, b), _mm512_shuffle_ps::<HIGH>(a, b)],
                _ => [_mm512_shuffle_f32x4::<EVEN>(a, b), _mm512_shuffle_f32x4::<ODD>(a, b)],
            }
        }
    );

    kernel!(
        #[inline(always)]
        fn of_256(avx2: Avx2, bytes: usize, a: __m256, b: __m256) -> [__m256; 2] {
            let [even, mut odd] = match bytes {
                4 => [_mm256_shuffle_ps::<EVEN>(a, b), _mm256_shuffle_ps::<ODD>(a, b)],
                8 => [_mm256_shuffle_ps::<LOW>(a, b), _mm256_shuffle_ps::<HIGH>(a, b)],
                _ => [_mm256_permute2f128_ps::<0x20>(a, b), _mm256_permute2f128_ps::<0x31>(a, b)],
            };
            // The optimiser would make a horizontal addition of this, which is slow on AMD's processors.
            #[allow(unsafe_code, reason = "an empty `asm!` is the only barrier that costs nothing")]
            // SAFETY: there is no instruction.
            unsafe {
                asm!("/* {0} */", inout(ymm_reg) odd, options(pure, nomem, nostack, preserves_flags));
            }
            [even, odd]
        }
    );

    /// The even and the odd elements of each block, or else the even and the odd blocks. `None` if
    /// a register is one block.
    #[inline(always)]
    pub(super) fn deinterleave<S: Simd, V: SimdBase<S>>(
        simd: S,
        element: usize,
        within_blocks: bool,
        a: V,
        b: V,
    ) -> Option<(V, V)> {
        let (bytes, a, b) = (if within_blocks { element } else { 16 }, a.to_bytes(), b.to_bytes());
        // The optimiser removes the slices between the generic registers and the concrete ones.
        macro_rules! with {
            ($token:ident, $shuffle:ident, $vector:ident, $floats:ident) => {{
                let a = $vector::from_slice($token, a.as_slice())
                    .bitcast::<fearless_simd::$floats<_>>();
                let b = $vector::from_slice($token, b.as_slice())
                    .bitcast::<fearless_simd::$floats<_>>();
                let [even, odd] = $shuffle($token, bytes, a.into(), b.into());
                let even = fearless_simd::$floats::simd_from($token, even).to_bytes();
                let odd = fearless_simd::$floats::simd_from($token, odd).to_bytes();
                Some((
                    V::from_bytes(V::ByteVector::from_slice(simd, even.as_slice())),
                    V::from_bytes(V::ByteVector::from_slice(simd, odd.as_slice())),
                ))
            }};
        }
        if const { V::LEN * size_of::<V::Element>() == 64 } {
            let avx512 = simd.level().as_avx512()?;
            with!(avx512, of_512, u8x64, f32x16)
        } else if const { V::LEN * size_of::<V::Element>() == 32 } {
            let avx2 = simd.level().as_avx2()?;
            with!(avx2, of_256, u8x32, f32x8)
        } else {
            None
        }
    }
}
