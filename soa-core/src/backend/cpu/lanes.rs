//! The registers that the CPU computes in: SIMD lanes, or one row at a time.

use std::slice;

use fearless_simd::{Simd, SimdMask};

use super::cursor::Cursor;
use crate::kernel::domain::{Arithmetic, OneLane};
use crate::record::{At, Field};
use crate::scalar::isa::{MOST_LANES, lanes};
use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp, vector};
use crate::table::prefetch_pages;

/// Arithmetic on `WIDTH` consecutive rows.
pub trait Lanes: Arithmetic + Copy {
    const WIDTH: usize;

    /// Bit `i` is set if lane `i` holds.
    fn to_bits(self, mask: Self::Reg<bool>) -> u64;
    fn any(self, mask: Self::Reg<bool>) -> bool;
    fn to_array<P: Primitive>(self, register: Self::Reg<P>) -> [P; MOST_LANES];
    fn collect<P: Primitive>(self, value: impl Fn(usize) -> P) -> Self::Reg<P>;

    /// Stores the lanes of `mask` side by side. `values` has one for each lane, and the others get any value.
    fn compress<P: Primitive>(
        self,
        mask: Self::Reg<bool>,
        register: Self::Reg<P>,
        values: &mut [P],
    );
    /// Gives each of `sums`, of which there is one for each lane, the pairwise sum of 16 `terms`.
    fn add_neighbours<P: Primitive>(self, terms: &[P], sums: &mut [P]);

    /// Moves on by `WIDTH` rows.
    fn advance<T: Field>(cursor: &mut Cursor);

    /// # Safety
    ///
    /// `cursor` is at `WIDTH` valid rows of a table that this type can walk, and `at` is a leaf of it
    /// of the type `P`. A row has `before` bytes in the columns before that leaf's.
    unsafe fn load<P: Primitive>(self, cursor: Cursor, at: At, before: usize) -> Self::Reg<P>;

    /// # Safety
    ///
    /// There are `WIDTH` values from `first` on.
    unsafe fn load_values<P: Primitive>(self, first: *const P) -> Self::Reg<P>;

    /// # Safety
    ///
    /// As for `load`; nothing else uses those rows, and `value` is valid for the leaf in each lane.
    unsafe fn store<P: Primitive>(self, cursor: Cursor, at: At, before: usize, value: Self::Reg<P>);
}

/// Calls `visit` with each lane whose bit is set, from the lowest.
#[inline(always)]
pub(super) fn for_each_lane(mut lanes: u64, mut visit: impl FnMut(usize)) {
    while lanes != 0 {
        // The remainder changes nothing, but spares a bounds check.
        visit(lanes.trailing_zeros() as usize % MOST_LANES);
        lanes &= lanes - 1;
    }
}

/// Walks AoS tables, with the struct's offsets as constants.
impl Lanes for OneLane {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn to_bits(self, mask: bool) -> u64 {
        mask.into()
    }

    #[inline(always)]
    fn any(self, mask: bool) -> bool {
        mask
    }

    #[inline(always)]
    fn to_array<P: Primitive>(self, register: P) -> [P; MOST_LANES] {
        [register; MOST_LANES]
    }

    #[inline(always)]
    fn collect<P: Primitive>(self, value: impl Fn(usize) -> P) -> P {
        value(0)
    }

    #[inline(always)]
    fn compress<P: Primitive>(self, _: bool, register: P, values: &mut [P]) {
        values[0] = register;
    }

    #[inline]
    fn add_neighbours<P: Primitive>(self, terms: &[P], sums: &mut [P]) {
        let add = |a: P, b| a.binary(BinaryOp::Add, b);
        let four =
            |at: usize| add(add(terms[at], terms[at + 1]), add(terms[at + 2], terms[at + 3]));
        sums[0] = add(add(four(0), four(4)), add(four(8), four(12)));
    }

    #[inline(always)]
    fn advance<T: Field>(cursor: &mut Cursor) {
        cursor.block_start = cursor.block_start.wrapping_add(T::STORED_SIZE);
    }

    #[inline(always)]
    unsafe fn load<P: Primitive>(self, cursor: Cursor, at: At, _: usize) -> P {
        // SAFETY: the caller's promise; a block of an AoS table is the struct.
        unsafe { cursor.block_start.add(at.offset).cast::<P>().read() }
    }

    #[inline(always)]
    unsafe fn load_values<P: Primitive>(self, first: *const P) -> P {
        // SAFETY: the caller's promise.
        unsafe { first.read() }
    }

    #[inline(always)]
    unsafe fn store<P: Primitive>(self, cursor: Cursor, at: At, _: usize, value: P) {
        // SAFETY: as in `load`.
        unsafe { cursor.block_start.add(at.offset).cast::<P>().write(value) }
    }
}

/// Walks tables that have ordered columns, and in which no register's rows straddle a block.
#[derive(Clone, Copy)]
pub struct SimdLanes<S>(pub S);

impl<S: Simd> Arithmetic for SimdLanes<S> {
    type Reg<P: Primitive> = vector::Lanes<P, S>;

    const SPLITS_SIZES: bool = true;
    #[cfg(target_arch = "x86_64")]
    const CONVERTS_F16: bool = vector::f16c::is_in::<S>();

    #[inline(always)]
    fn step<T>(&self, step: impl FnOnce() -> T) -> T {
        self.0.vectorize(step)
    }

    #[inline(always)]
    fn literal<P: Primitive>(&self, value: P) -> Self::Reg<P> {
        P::splat(self.0, value)
    }

    #[inline(always)]
    fn unary<P: Primitive>(&self, op: UnaryOp, a: Self::Reg<P>) -> Self::Reg<P> {
        P::unary_lanes::<S>(op, a)
    }

    #[inline(always)]
    fn binary<P: Primitive>(&self, op: BinaryOp, a: Self::Reg<P>, b: Self::Reg<P>) -> Self::Reg<P> {
        vector::binary::<P, S>(self.0, op, a, b)
    }

    #[inline(always)]
    fn mul_add<P: Primitive>(
        &self,
        a: Self::Reg<P>,
        b: Self::Reg<P>,
        c: Self::Reg<P>,
    ) -> Self::Reg<P> {
        P::fused_lanes::<S>(a, b, c)
    }

    #[inline(always)]
    fn compare<P: Primitive>(&self, op: CompareOp, a: Self::Reg<P>, b: Self::Reg<P>) -> S::mask32s {
        P::compare_lanes::<S>(op, a, b)
    }

    #[inline(always)]
    fn cast<P: Primitive, Q: Primitive>(&self, a: Self::Reg<P>) -> Self::Reg<Q> {
        Q::from_class(P::to_class(self.0, a))
    }

    #[inline(always)]
    fn bitcast<P: Primitive, Q: Primitive>(&self, a: Self::Reg<P>) -> Self::Reg<Q> {
        Q::from_class(P::to_class(self.0, a).reinterpret())
    }

    #[inline(always)]
    fn select<P: Primitive>(
        &self,
        test: S::mask32s,
        a: Self::Reg<P>,
        b: Self::Reg<P>,
    ) -> Self::Reg<P> {
        P::select::<S>(test, a, b)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn widen_f16(&self, bits: S::u32s) -> S::f32s {
        vector::f16c::widen(self.0, bits)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn narrow_f16(&self, value: S::f32s) -> S::u32s {
        vector::f16c::narrow(self.0, value)
    }

    #[inline(always)]
    fn halves<P: Primitive>(&self, size: Self::Reg<P>) -> [S::u32s; 2] {
        P::halves::<S>(size)
    }

    #[inline(always)]
    fn joined<P: Primitive>(&self, halves: [S::u32s; 2]) -> Self::Reg<P> {
        P::joined::<S>(halves)
    }
}

/// Where the rows in hand are in one column.
///
/// An x86 address is a register plus a small multiple of another. Counted from every fifth column, a
/// wide record takes few registers, and no offset has to be loaded for each leaf.
///
/// # Safety
///
/// As for [`Lanes::load`].
#[inline(always)]
unsafe fn column<P>(cursor: Cursor, before: usize) -> *mut P {
    const GROUP: usize = 5;
    // This wraps only for AoS of one leaf, where `nth` is 0.
    let (nth, stride) = (before / size_of::<P>(), cursor.lanes.wrapping_mul(size_of::<P>()));
    // SAFETY: the layout's formula, for a row of the table.
    unsafe {
        // Otherwise a check of that, and its panic, can stay in the loop.
        std::hint::assert_unchecked(!cursor.block_start.is_null());
        let group =
            cursor.block_start.cast::<P>().add(cursor.lane).byte_add((nth - nth % GROUP) * stride);
        group.byte_add(nth % GROUP * stride)
    }
}

impl<S: Simd> Lanes for SimdLanes<S> {
    const WIDTH: usize = lanes::<S>();

    #[inline(always)]
    fn to_bits(self, mask: S::mask32s) -> u64 {
        mask.to_bitmask()
    }

    #[inline(always)]
    fn any(self, mask: S::mask32s) -> bool {
        mask.any_true()
    }

    #[inline(always)]
    fn to_array<P: Primitive>(self, register: Self::Reg<P>) -> [P; MOST_LANES] {
        vector::to_array::<P, S>(self.0, register)
    }

    #[inline(always)]
    fn collect<P: Primitive>(self, value: impl Fn(usize) -> P) -> Self::Reg<P> {
        vector::from_fn(self.0, value)
    }

    #[inline(always)]
    fn compress<P: Primitive>(self, mask: S::mask32s, register: Self::Reg<P>, values: &mut [P]) {
        if const { Self::WIDTH > 4 || cfg!(target_arch = "aarch64") } {
            return P::compress(self.0, mask, register, values);
        }
        // SSE2 has no shuffle whose order is known only at run time.
        let (all, bits, mut next) = (self.to_array::<P>(register), mask.to_bitmask(), 0);
        #[expect(clippy::needless_range_loop, reason = "iterator adapters are not always inlined")]
        for lane in 0..Self::WIDTH {
            values[next % Self::WIDTH] = all[lane];
            next += (bits >> lane & 1) as usize;
        }
    }

    #[inline(always)]
    fn add_neighbours<P: Primitive>(self, terms: &[P], sums: &mut [P]) {
        P::add_neighbours(self.0, terms, sums);
    }

    #[inline(always)]
    fn advance<T: Field>(cursor: &mut Cursor) {
        cursor.lane += Self::WIDTH;
        // The optimiser makes a copy of a short loop for this case.
        if cursor.is_straight {
            return;
        }
        if cursor.ahead_step != 0 {
            prefetch_pages(cursor.ahead, Self::WIDTH * T::STORED_SIZE);
            cursor.ahead = cursor.ahead.wrapping_add(cursor.ahead_step as usize);
        }
        if cursor.lane == cursor.lanes {
            cursor.lane = 0;
            cursor.block_start = cursor.block_start.wrapping_add(cursor.block);
        }
    }

    #[inline(always)]
    unsafe fn load<P: Primitive>(self, cursor: Cursor, _: At, before: usize) -> Self::Reg<P> {
        // SAFETY: the caller's promise; the rows of one block are side by side.
        P::load(self.0, unsafe { slice::from_raw_parts(column(cursor, before), Self::WIDTH) })
    }

    #[inline(always)]
    unsafe fn load_values<P: Primitive>(self, first: *const P) -> Self::Reg<P> {
        // SAFETY: the caller's promise.
        P::load(self.0, unsafe { slice::from_raw_parts(first, Self::WIDTH) })
    }

    #[inline(always)]
    unsafe fn store<P: Primitive>(self, cursor: Cursor, _: At, before: usize, value: Self::Reg<P>) {
        // SAFETY: as in `load`.
        P::store(self.0, value, unsafe {
            slice::from_raw_parts_mut(column(cursor, before), Self::WIDTH)
        });
    }
}
