//! One leaf of a table in any layout, as slices of numbers of 32 or 64 bits.

use std::ops::Range;
use std::slice;

use fearless_simd::prelude::*;

use crate::scalar::{BinaryOp, Primitive, PrimitiveType};
use crate::table::Span;

/// The rows that are worked on at a time. They stay in the first cache.
pub(super) const BLOCK: usize = 4096;

/// The terms that are added in registers.
pub(super) const GROUP: usize = 16;

/// What the CPU computes in: `u32`, `u64`, `f32` or `f64`. A signed integer is kept as its bits.
pub(super) trait Element: Primitive + PartialOrd + Default + Send + Sync {
    const IS_FLOAT: bool;

    type Register<S: Simd>: SimdBase<S, Element = Self>;

    /// `register` with the bits flipped that are set in `bits`.
    fn flip<S: Simd>(register: Self::Register<S>, bits: Self::Register<S>) -> Self::Register<S>;

    /// Integers wrap around.
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.binary(BinaryOp::Add, other)
    }
}

macro_rules! elements {
    ($($ty:ty: $register:ident, $is_float:literal;)*) => {$(
        impl Element for $ty {
            const IS_FLOAT: bool = $is_float;

            type Register<S: Simd> = S::$register;

            #[inline(always)]
            fn flip<S: Simd>(register: S::$register, bits: S::$register) -> S::$register {
                (register.bitcast::<S::u32s>() ^ bits.bitcast::<S::u32s>()).bitcast()
            }
        }
    )*};
}
elements! {
    u32: u32s, false;
    u64: u64s, false;
    f32: f32s, true;
    f64: f64s, true;
}

/// Calls the function `$generic` for the [`Element`] that stands for the type `$ty`.
macro_rules! call_with_element {
    ($ty:expr, $generic:ident $arguments:tt) => {
        match ($ty.is_float(), $ty.size()) {
            (false, 8) => $generic::<u64> $arguments,
            (false, _) => $generic::<u32> $arguments,
            (true, 8) => $generic::<f64> $arguments,
            (true, _) => $generic::<f32> $arguments,
        }
    };
}
pub(super) use call_with_element;

/// Adds neighbours, then neighbouring pairs, and so on.
#[inline(always)]
pub(super) fn sum_of_group<W: Element>(terms: &[W; GROUP]) -> W {
    let two = |first: usize| terms[first].plus(terms[first + 1]);
    let four = |first| two(first).plus(two(first + 2));
    let eight = |first| four(first).plus(four(first + 4));
    eight(0).plus(eight(8))
}

/// The pairwise sum of up to [`BLOCK`] terms, which is never -0.
pub(super) fn sum_of_block<W: Element>(terms: &[W]) -> W {
    if !W::IS_FLOAT {
        return terms.iter().fold(W::default(), |sum, &term| sum.plus(term));
    }
    // Adding +0 in place of a missing term changes nothing but the sign of a zero.
    let mut level = [W::default(); GROUP];
    if let Ok(whole) = <&[W; GROUP * GROUP]>::try_from(terms) {
        let groups = whole.as_chunks().0;
        level.iter_mut().zip(groups).for_each(|(sum, group)| *sum = sum_of_group(group));
    } else if terms.len() <= GROUP {
        level[..terms.len()].copy_from_slice(terms);
    } else {
        let parts = terms.chunks(if terms.len() < GROUP * GROUP { GROUP } else { GROUP * GROUP });
        for (sum, part) in level.iter_mut().zip(parts) {
            *sum = part.try_into().map_or_else(|_| sum_of_block(part), sum_of_group);
        }
    }
    sum_of_group(&level).plus(W::default())
}

/// Reads one leaf. Each task has its own.
pub(super) struct Column<'a, W> {
    rows: Span<'a>,
    leaf: usize,
    stored: PrimitiveType,
    copy: Vec<W>,
    /// All rows, if they are a slice of `W`s as they are.
    in_place: Option<&'a [W]>,
}

impl<'a, W: Element> Column<'a, W> {
    /// # Safety
    ///
    /// Nothing writes to the leaf during `'a`. It has the size of `stored`, which is at most that of
    /// `W`, and is a float just if `W` is.
    pub(super) unsafe fn new(rows: Span<'a>, leaf: usize, stored: PrimitiveType) -> Self {
        let (mapping, size) = (rows.mapping, size_of::<W>());
        let has_no_gaps = mapping.properties().is_single_block
            || mapping.strides()[leaf].block == mapping.lanes() * size;
        let in_place = (has_no_gaps && stored.size() == size && rows.len > 0)
            // SAFETY: the caller's promise. Leaves are aligned, and any bits are a `W`.
            .then(|| unsafe { slice::from_raw_parts(rows.address(0, leaf).cast(), rows.len) });
        Self { rows, leaf, stored, copy: Vec::new(), in_place }
    }

    /// The values of `rows`, converted as by `as`.
    pub(super) fn read(&mut self, rows: Range<usize>) -> &[W] {
        use PrimitiveType::{Bool, F32, I8, I16, I32, U8, U16, U32};
        if let Some(all) = self.in_place {
            return &all[rows];
        }
        assert!(rows.end <= self.rows.len);
        self.copy.resize(rows.len(), W::default());
        // SAFETY: the rows are in the span, and each of these types has the size of the leaf.
        unsafe {
            match self.stored {
                F32 if W::IS_FLOAT => self.convert::<f32>(rows.start),
                Bool | U8 if !W::IS_FLOAT => self.convert::<u8>(rows.start),
                I8 if !W::IS_FLOAT => self.convert::<i8>(rows.start),
                U16 if !W::IS_FLOAT => self.convert::<u16>(rows.start),
                I16 if !W::IS_FLOAT => self.convert::<i16>(rows.start),
                U32 if !W::IS_FLOAT => self.convert::<u32>(rows.start),
                I32 if !W::IS_FLOAT => self.convert::<i32>(rows.start),
                _ => self.convert::<W>(rows.start),
            }
        }
        &self.copy
    }

    /// Fills `copy` with the rows from `first` on.
    ///
    /// # Safety
    ///
    /// The span has these rows, and the leaf is a `P`.
    unsafe fn convert<P: Primitive>(&mut self, first: usize) {
        let mapping = self.rows.mapping;
        let (lanes, block) = (mapping.lanes(), mapping.strides()[self.leaf].block);
        let mut at = self.rows.address(first, self.leaf);
        // SAFETY: the caller's promise, and that made to `new`. Each address is that of a row's leaf.
        let load = |at: *mut u8| unsafe { at.cast::<P>().read() }.cast::<W>();
        if lanes == 1 {
            let rows = self.copy.iter_mut().enumerate();
            return rows.for_each(|(nth, to)| *to = load(at.wrapping_add(nth * block)));
        }
        let (mut lane, mut left) = (mapping.locate(self.rows.first + first).1, &mut self.copy[..]);
        while !left.is_empty() {
            let (run, rest) = left.split_at_mut(left.len().min(lanes - lane));
            let rows = run.iter_mut().enumerate();
            rows.for_each(|(nth, to)| *to = load(at.wrapping_add(nth * size_of::<P>())));
            at = at.wrapping_sub(lane * size_of::<P>()).wrapping_add(block);
            (lane, left) = (0, rest);
        }
    }
}

/// Some `rows` of a leaf of a table of columns, to be written.
///
/// # Safety
///
/// The table is `Soa` and has these rows, which nothing else uses during `'a`. Any `P` is a value of
/// the leaf.
pub(super) unsafe fn column_mut<'a, P>(
    table: Span<'a>,
    leaf: usize,
    rows: Range<usize>,
) -> &'a mut [P] {
    match rows.len() {
        0 => &mut [],
        // SAFETY: the caller's promise.
        len => unsafe { slice::from_raw_parts_mut(table.address(rows.start, leaf).cast(), len) },
    }
}
