//! The loads and stores of the CPU's domain: its rows, its lookups, and what it sends to accumulators.

use std::mem::MaybeUninit;

use super::cursor::Cursor;
use super::lanes::{Lanes, for_each_lane};
use super::masked::Masked;
use super::masked_accumulators::Entries;
use crate::Fault;
use crate::kernel::Operation;
use crate::kernel::accumulators::Reduction;
use crate::kernel::domain::{ArgumentAccess, Arithmetic, Domain, step};
use crate::record::{At, Field};
use crate::scalar::isa::MOST_LANES;
use crate::scalar::{BinaryOp, CompareOp, Primitive};

impl<L: Lanes> Masked<L> {
    /// The lanes whose effects count: they are sound, and repeat no other.
    #[inline(always)]
    pub(super) fn acting(&self) -> u64 {
        self.lanes.to_bits(self.sound()) & ((2 << self.last_lane) - 1)
    }

    #[inline(always)]
    pub(super) fn with(&self, op: BinaryOp, a: L::Reg<u32>, b: usize) -> L::Reg<u32> {
        self.lanes.binary::<u32>(op, a, self.literal(b as u32))
    }
}

/// `offset`, of which the optimiser knows nothing. It would otherwise turn the loads of some kernels
/// into gather instructions, which take a third longer over a whole track fit.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_mut))]
pub(super) fn opaque(mut offset: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) offset, options(pure, nomem, nostack, preserves_flags));
    }
    offset
}

impl<L: Lanes> ArgumentAccess for Masked<L> {
    type Cursor = Cursor;
    /// Each lane's block, and its lane within that.
    type Found = [(usize, usize); MOST_LANES];
    type Places = Entries<L::Reg<bool>>;

    #[inline(always)]
    fn advance<T: Field>(cursor: &mut Cursor) {
        L::advance::<T>(cursor);
    }

    #[inline]
    fn load<P: Primitive>(&self, cursor: Cursor, at: At, before: usize) -> L::Reg<P> {
        step!(self, {
            // SAFETY: the promise made to `Masked::new`.
            unsafe { self.lanes.load::<P>(cursor, at, before) }
        })
    }

    #[inline]
    fn store<P: Primitive>(&self, cursor: Cursor, at: At, before: usize, value: L::Reg<P>) {
        step!(self, {
            // SAFETY: the promise made to `Masked::new`. Each lane of an enum is a literal or a loaded value.
            unsafe { self.lanes.store::<P>(cursor, at, before, value) }
        })
    }

    #[inline(always)]
    fn uniform<P: Primitive>(&self, cursor: Cursor, at: At) -> L::Reg<P> {
        // SAFETY: the promise made to `Masked::new`.
        self.literal(unsafe { cursor.memory.add(at.offset).cast::<P>().read_unaligned() })
    }

    #[inline(always)]
    fn len(&self, cursor: Cursor) -> L::Reg<u32> {
        self.literal(cursor.len as u32)
    }

    #[inline(always)]
    fn find(&self, cursor: Cursor, index: L::Reg<u32>) -> Option<Self::Found> {
        let last = self.literal(cursor.len.checked_sub(1)? as u32);
        let index = self.lanes.to_array::<u32>(self.binary::<u32>(BinaryOp::Min, index, last));
        let (mut found, live) = ([(0, 0); MOST_LANES], self.lanes.to_bits(self.live.get()));
        // SAFETY: the promise made to `Masked::new`.
        if let Some(cached) = unsafe { (*cursor.original).cached() } {
            std::hint::cold_path();
            let mut is_missing = [0u32; MOST_LANES];
            for_each_lane(
                live,
                #[inline(always)]
                |lane| match cached.slot(index[lane]) {
                    Some(slot) => found[lane] = cursor.locate(slot),
                    None => is_missing[lane] = 1,
                },
            );
            let is_missing = step!(self, {
                self.lanes.collect(
                    #[inline(always)]
                    |lane| is_missing[lane],
                )
            });
            let is_missing = self.compare::<u32>(CompareOp::Ne, is_missing, self.literal(0));
            self.trap(is_missing, Fault::NotCached);
            // A lane that has faulted reads the first slot, which a cache without runs may lack.
            return (!cached.runs.is_empty()).then_some(found);
        }
        for_each_lane(
            live,
            #[inline(always)]
            |lane| found[lane] = cursor.locate(index[lane]),
        );
        Some(found)
    }

    #[inline(always)]
    fn find_shared(&self, cursor: Cursor, index: L::Reg<u32>) -> Option<Self::Found> {
        let first = step!(self, self.lanes.to_array::<u32>(index)[0]);
        let differ = step!(
            self,
            self.lanes.any(self.compare::<u32>(CompareOp::Ne, index, self.literal(first)))
        );
        let place = match first as usize {
            _ if differ => return None,
            first if first < cursor.in_columns => (0, cursor.first + first),
            index if index < cursor.direct => cursor.locate(first),
            _ => return None,
        };
        Some([place; MOST_LANES])
    }

    #[inline(always)]
    fn broadcast<P: Primitive>(&self, cursor: Cursor, found: &Self::Found, at: At) -> L::Reg<P> {
        // SAFETY: the promise made to `Masked::new`; `find_shared` keeps the index within the table.
        self.literal(unsafe { cursor.read::<P>(found[0], at.leaf) })
    }

    #[inline(always)]
    fn find_run(&self, cursor: Cursor, index: L::Reg<u32>) -> Option<Self::Found> {
        if const { L::WIDTH == 1 } {
            return None;
        }
        let first = step!(self, self.lanes.to_array::<u32>(index)[0]);
        let differ = step!(self, {
            let lane = self.lanes.collect(
                #[inline(always)]
                |lane| lane as u32,
            );
            let run = self.binary::<u32>(BinaryOp::Add, self.literal(first), lane);
            self.lanes.any(self.compare::<u32>(CompareOp::Ne, index, run))
        });
        let is_inside = (first as usize).saturating_add(L::WIDTH) <= cursor.in_columns;
        (!differ && is_inside).then(|| [(0, cursor.first + first as usize); MOST_LANES])
    }

    #[inline]
    fn load_run<P: Primitive>(&self, cursor: Cursor, found: &Self::Found, at: At) -> L::Reg<P> {
        step!(self, {
            // SAFETY: the promise made to `Masked::new`; `find_run` keeps the rows within the one block.
            unsafe {
                let column = cursor.memory.add(cursor.strides(at.leaf).base).cast::<P>();
                self.lanes.load_values(column.add(found[0].1))
            }
        })
    }

    #[inline(always)]
    fn find_struct<T: Field>(
        &self,
        cursor: Cursor,
        index: L::Reg<u32>,
        spare: &mut MaybeUninit<T>,
    ) -> Option<Cursor> {
        if const { L::WIDTH > 1 } {
            return None;
        }
        let (register, index) = (index, self.lanes.to_array::<u32>(index)[0]);
        let memory = if (index as usize) < cursor.structs {
            cursor.block_start.wrapping_add(index as usize * T::STORED_SIZE)
        } else {
            std::hint::cold_path();
            let is_outside = self.compare::<u32>(CompareOp::Ge, register, self.len(cursor));
            self.trap(is_outside, Fault::IndexOutOfRange);
            // SAFETY: the promise made to `Masked::new`.
            let (memory, is_missing) = unsafe { (*cursor.original).rare_struct(index, spare) };
            self.trap(self.literal(is_missing), Fault::NotCached);
            memory
        };
        Some(Cursor { memory, ..Cursor::UNUSED })
    }

    /// The offset of each lane's block, and its lane there.
    #[inline(always)]
    fn find_quickly(&self, cursor: Cursor, index: L::Reg<u32>) -> Option<[L::Reg<u32>; 2]> {
        if !cursor.is_regular {
            return None;
        }
        let row = self.with(BinaryOp::Min, index, cursor.len - 1);
        let row = self.with(BinaryOp::Add, row, cursor.lane);
        let block = self.with(BinaryOp::Shr, row, cursor.shift.into());
        let lane = self.with(BinaryOp::And, row, (1 << (cursor.shift & 31)) - 1);
        Some([self.with(BinaryOp::Mul, block, cursor.block), lane])
    }

    /// A load for each lane, which beats the processors' gather instructions.
    #[inline]
    fn gather_quickly<P: Primitive>(
        &self,
        cursor: Cursor,
        [block, lane]: [L::Reg<u32>; 2],
        at: At,
    ) -> L::Reg<P> {
        step!(self, {
            // The leaves of one size share these offsets.
            let within =
                self.binary::<u32>(BinaryOp::Mul, lane, self.literal(size_of::<P>() as u32));
            let offsets =
                self.lanes.to_array::<u32>(self.binary::<u32>(BinaryOp::Add, block, within));
            // SAFETY: the promise made to `Masked::new`.
            let column = cursor.block_start.wrapping_add(unsafe { cursor.strides(at.leaf) }.base);
            self.lanes.collect(
                // SAFETY: as above; `find_quickly` keeps every index within the table.
                #[inline(always)]
                |lane| unsafe { column.add(opaque(offsets[lane] as usize)).cast::<P>().read() },
            )
        })
    }

    /// Were this loop unrolled, LLVM would merge it with `gather_quickly` lane by lane, on the stack.
    #[inline]
    fn gather<P: Primitive>(&self, cursor: Cursor, found: &Self::Found, at: At) -> L::Reg<P> {
        step!(self, {
            let mut values = [P::BLANK; MOST_LANES];
            for_each_lane(
                self.lanes.to_bits(self.live.get()),
                // SAFETY: the promise made to `Masked::new`; `find` keeps every index within the table.
                #[inline(always)]
                |lane| values[lane] = unsafe { cursor.read::<P>(found[lane], at.leaf) },
            );
            self.lanes.collect(
                #[inline(always)]
                |lane| values[lane],
            )
        })
    }

    #[inline(always)]
    fn find_item(&self, cursor: Cursor, row: L::Reg<u32>) -> Self::Found {
        let rows = step!(self, self.lanes.to_array::<u32>(self.sound_rows(row)));
        let mut found = [(0, 0); MOST_LANES];
        if const { L::WIDTH == 1 } {
            found[0] = cursor.locate_item(rows[0]);
            return found;
        }
        for_each_lane(
            self.lanes.to_bits(self.live.get()),
            #[inline(always)]
            |lane| found[lane] = cursor.locate_item(rows[lane]),
        );
        found
    }

    #[inline(always)]
    fn find_item_quickly(&self, cursor: Cursor, row: L::Reg<u32>) -> Option<[L::Reg<u32>; 2]> {
        if const { L::WIDTH == 1 } {
            return None;
        }
        self.find_quickly(cursor, step!(self, self.sound_rows(row)))
    }

    #[inline]
    fn store_item<P: Primitive>(&self, cursor: Cursor, row: L::Reg<u32>, at: At, value: L::Reg<P>) {
        step!(self, {
            // SAFETY: the promise made to `Masked::new`; a lane whose index is out of range has faulted.
            unsafe { self.scatter::<P>(cursor, row, at, value) }
        })
    }

    #[inline]
    fn row(&self) -> L::Reg<u32> {
        step!(self, {
            let lane = self.lanes.collect(
                #[inline(always)]
                |lane| lane as u32,
            );
            let lane = self.binary::<u32>(BinaryOp::Min, lane, self.literal(self.last_lane));
            self.binary::<u32>(BinaryOp::Add, self.literal(self.row), lane)
        })
    }

    #[inline(always)]
    fn row_index(&self) -> L::Reg<u32> {
        match self.indices {
            Some(indices) => indices,
            None => self.binary::<u32>(BinaryOp::Add, self.row(), self.literal(self.first_row)),
        }
    }

    #[inline]
    fn store_partial<P: Primitive>(&self, cursor: Cursor, _: usize, value: L::Reg<P>) {
        // SAFETY: the promise made to `Masked::new`. Extremes do not come here.
        step!(self, unsafe { self.add_terms::<P>(cursor, value) })
    }

    #[inline]
    fn store_extreme<P: Primitive, const IS_MIN: bool>(
        &self,
        cursor: Cursor,
        value: L::Reg<P>,
        row: L::Reg<u32>,
    ) {
        step!(self, {
            let reduction = if IS_MIN { Reduction::Min } else { Reduction::Max };
            // SAFETY: the promise made to `Masked::new`.
            unsafe { self.offer::<P>(cursor, reduction, (value, row)) }
        })
    }

    #[inline]
    fn count(&self, cursor: Cursor, bin: L::Reg<u32>, weight: L::Reg<u32>) {
        // SAFETY: the promise made to `Masked::new`; a lane whose bin is out of range has faulted.
        step!(self, unsafe { self.add_counts(cursor, bin, weight) })
    }

    #[inline(always)]
    fn accumulate<O: Operation, P: Primitive>(
        &self,
        cursor: Cursor,
        index: L::Reg<u32>,
        leaf: usize,
        value: L::Reg<P>,
    ) {
        // SAFETY: the promise made to `Masked::new`; a lane whose index is out of range has faulted.
        unsafe { self.combine::<O, P>((cursor, leaf), index, value) }
    }

    #[inline(always)]
    fn fill(&self, cursor: Cursor, slot: L::Reg<u32>, terms: [L::Reg<f32>; 2]) {
        // SAFETY: the promise made to `Masked::new`; an axis gives only slots that it has.
        unsafe { self.add_weights(cursor, slot, terms) }
    }

    #[inline(always)]
    fn emit<T: Field>(
        &self,
        cursor: Cursor,
        index: Option<L::Reg<u32>>,
        write: impl FnOnce(Self::Places),
    ) {
        // SAFETY: the promise made to `Masked::new`.
        if let Some(entries) = unsafe { self.add_entries::<T>(cursor, index) } {
            write(entries);
        }
    }

    #[inline]
    fn put<P: Primitive>(&self, _: Cursor, entries: Self::Places, at: At, value: L::Reg<P>) {
        // SAFETY: `emit` has just made the entries, for a record with this leaf.
        step!(self, unsafe { self.put_leaf::<P>(entries, at, value) })
    }
}
