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
                let low = start.add((row + 2 * i) * stride).cast::<[W; N]>();
                (&*low, &*low.byte_add(stride))
            };
            *register =
                W::Half::<S>::from_slice(simd, low).combine(W::Half::<S>::from_slice(simd, high));
        }
        for _ in 0..N.ilog2() {
            let before = registers;
            for i in 0..N / 2 {
                (registers[i], registers[i + N / 2]) =
                    before[2 * i].deinterleave(before[2 * i + 1]);
            }
        }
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
        for _ in 0..N.ilog2() {
            let before = registers;
            for i in 0..N / 2 {
                (registers[2 * i], registers[2 * i + 1]) = before[i].interleave(before[i + N / 2]);
            }
        }
        for (i, register) in registers.iter().enumerate() {
            let (low, high) = register.split();
            // SAFETY: the pieces of two of the rows.
            unsafe {
                let piece = start.add((row + 2 * i) * stride).cast::<[W; N]>();
                low.store_slice(&mut *piece);
                high.store_slice(&mut *piece.byte_add(stride));
            }
        }
    }
}
