//! Between structs and columns by shuffles, 16 bytes of each struct at a time.

use fearless_simd::prelude::*;
use fearless_simd::{u32x4, u32x8, u64x2, u64x4};

/// A leaf type of which `N` make 16 bytes.
pub(super) trait Piece<const N: usize>: SimdElement {
    /// The rows in one step: 32 bytes of each column, which is a whole block of `Aosoa<8>`.
    const ROWS: usize = 2 * N;

    type Half<S: Simd>: SimdCombine<S, Element = Self, Combined = Self::Whole<S>>;
    type Whole<S: Simd>: SimdSplit<S, Element = Self, Split = Self::Half<S>>;
}

impl Piece<4> for u32 {
    type Half<S: Simd> = u32x4<S>;
    type Whole<S: Simd> = u32x8<S>;
}

impl Piece<2> for u64 {
    type Half<S: Simd> = u64x2<S>;
    type Whole<S: Simd> = u64x4<S>;
}

/// Transposes the low halves of `registers` as a square, and the high halves as another. No value
/// crosses between halves, which is slow on x86.
#[inline(always)]
fn transpose<S: Simd, W: Piece<N>, const N: usize>(simd: S, registers: &mut [W::Whole<S>; N]) {
    for _ in 0..N.ilog2() {
        let before = *registers;
        for i in 0..N / 2 {
            (registers[2 * i], registers[2 * i + 1]) =
                interleave_halves::<S, W, N>(simd, before[i], before[i + N / 2]);
        }
    }
}

#[inline(always)]
fn interleave_halves<S: Simd, W: Piece<N>, const N: usize>(
    _simd: S,
    a: W::Whole<S>,
    b: W::Whole<S>,
) -> (W::Whole<S>, W::Whole<S>) {
    #[cfg(target_arch = "x86_64")]
    if _simd.level().as_avx2().is_some() {
        use std::arch::x86_64::{
            __m256i, _mm256_unpackhi_epi32, _mm256_unpackhi_epi64, _mm256_unpacklo_epi32,
            _mm256_unpacklo_epi64,
        };
        use std::mem::transmute_copy;
        // SAFETY: the processor has AVX2, and a whole is 32 bytes of integers.
        return unsafe {
            let (a, b): (__m256i, __m256i) = (transmute_copy(&a), transmute_copy(&b));
            let (low, high) = match N {
                4 => (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)),
                _ => (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
            };
            (transmute_copy(&low), transmute_copy(&high))
        };
    }
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    let (low, high) = (a_low.interleave(b_low), a_high.interleave(b_high));
    (low.0.combine(high.0), low.1.combine(high.1))
}

/// The first of some structs' pieces, and the distance between them.
type Structs = (*mut u8, usize);

/// # Safety
///
/// `rows`, a multiple of `W::ROWS`, can be read from `structs` and written to each column.
#[inline(always)]
pub(super) unsafe fn to_columns<S: Simd, W: Piece<N>, const N: usize>(
    simd: S,
    (start, stride): Structs,
    columns: [*mut W; N],
    rows: usize,
) {
    for row in (0..rows).step_by(W::ROWS) {
        let mut registers = [W::Whole::<S>::splat(simd, W::default()); N];
        for (i, register) in registers.iter_mut().enumerate() {
            // SAFETY: the pieces of two of the rows.
            let (low, high) = unsafe {
                let low = start.add((row + i) * stride).cast::<[W; N]>();
                (&*low, &*low.byte_add(N * stride))
            };
            *register =
                W::Half::<S>::from_slice(simd, low).combine(W::Half::<S>::from_slice(simd, high));
        }
        transpose::<S, W, N>(simd, &mut registers);
        for i in 0..N {
            // SAFETY: rows of one of the columns.
            registers[i].store_slice(unsafe {
                std::slice::from_raw_parts_mut(columns[i].add(row), W::ROWS)
            });
        }
    }
}

/// # Safety
///
/// `rows`, a multiple of `W::ROWS`, can be read from each column and written to `structs`.
#[inline(always)]
pub(super) unsafe fn to_structs<S: Simd, W: Piece<N>, const N: usize>(
    simd: S,
    (start, stride): Structs,
    columns: [*mut W; N],
    rows: usize,
) {
    for row in (0..rows).step_by(W::ROWS) {
        let mut registers = [W::Whole::<S>::splat(simd, W::default()); N];
        for i in 0..N {
            // SAFETY: rows of one of the columns.
            let column = unsafe { std::slice::from_raw_parts(columns[i].add(row), W::ROWS) };
            registers[i] = W::Whole::<S>::from_slice(simd, column);
        }
        transpose::<S, W, N>(simd, &mut registers);
        for (i, register) in registers.iter().enumerate() {
            let (low, high) = register.split();
            // SAFETY: the pieces of two of the rows.
            unsafe {
                let piece = start.add((row + i) * stride).cast::<[W; N]>();
                low.store_slice(&mut *piece);
                high.store_slice(&mut *piece.byte_add(N * stride));
            }
        }
    }
}
