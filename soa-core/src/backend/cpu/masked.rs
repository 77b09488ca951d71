//! The domain that computes on the CPU: control flow is a mask of live lanes.

use std::cell::Cell;
use std::mem::MaybeUninit;

use super::cursor::Cursor;
use super::lanes::Lanes;
use super::log::{Entries, Log, PARTIAL_ROWS, for_each_lane};
use crate::Fault;
use crate::kernel::domain::{Arithmetic, Domain, step};
use crate::record::{At, Field};
use crate::scalar::isa::MOST_LANES;
use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp};
use crate::unroll::unroll;

type Mask<L> = <L as Arithmetic>::Reg<bool>;

/// One register's worth of rows. Once all is inlined, the cells are ordinary values.
pub struct Masked<L: Lanes> {
    lanes: L,
    /// The row in lane 0.
    row: u32,
    /// The `RowIndex` of the launch's row 0.
    first_row: u32,
    /// The last lane that has a row of its own. Those after it repeat that row.
    last_lane: u32,
    live: Cell<Mask<L>>,
    faulted: Cell<Mask<L>>,
    /// The lanes whose first fault was each of [`Fault::ALL`].
    faults: [Cell<Mask<L>>; Fault::ALL.len()],
}

pub struct Branch<M> {
    before: M,
    test: M,
    after_then: M,
}

pub struct Scope<M> {
    before: M,
    /// The lanes that have left.
    left: M,
}

impl<L: Lanes> Masked<L> {
    /// # Safety
    ///
    /// Each cursor that this domain is given stands where [`Lanes::load`] and [`Lanes::store`] ask,
    /// or is a live lookup table, uniform or accumulator, of the record that it is used as. `row` is a
    /// multiple of the lanes, and `rows_left` is not 0.
    #[inline(always)]
    pub(crate) unsafe fn new(lanes: L, row: usize, rows_left: usize) -> Self {
        let none = lanes.literal(false);
        // `array::from_fn` is not always inlined.
        let faults = [
            Cell::new(none),
            Cell::new(none),
            Cell::new(none),
            Cell::new(none),
            Cell::new(none),
            Cell::new(none),
        ];
        let (row, last_lane) = (row as u32, rows_left.min(L::WIDTH) as u32 - 1);
        Self {
            lanes,
            row,
            first_row: 0,
            last_lane,
            live: Cell::new(lanes.literal(true)),
            faulted: Cell::new(none),
            faults,
        }
    }

    #[inline(always)]
    pub(crate) fn counting_from(self, first_row: u32) -> Self {
        Self { first_row, ..self }
    }

    /// The lowest lane that faulted, and how.
    #[inline(always)]
    pub(crate) fn fault(&self) -> Option<(usize, Fault)> {
        if !self.lanes.any(self.faulted.get()) {
            return None;
        }
        let lane = self.lanes.to_bits(self.faulted.get()).trailing_zeros() as usize;
        let mut found = Fault::IndexOutOfRange;
        for fault in
            [Fault::DivisionByZero, Fault::DivisionOverflow, Fault::NotCached, Fault::Panic]
        {
            if self.lanes.to_bits(self.faults[fault as usize].get()) >> lane & 1 == 1 {
                found = fault;
            }
        }
        Some((lane, found))
    }

    /// The live lanes that have not faulted.
    #[inline(always)]
    fn sound(&self) -> Mask<L> {
        self.but_not(self.live.get(), self.faulted.get())
    }

    /// The lanes whose effects count: they are sound, and repeat no other.
    #[inline(always)]
    fn acting(&self) -> u64 {
        self.lanes.to_bits(self.sound()) & ((2 << self.last_lane) - 1)
    }

    #[inline(always)]
    fn with(&self, op: BinaryOp, a: L::Reg<u32>, b: usize) -> L::Reg<u32> {
        self.lanes.binary::<u32>(op, a, self.literal(b as u32))
    }

    #[inline(always)]
    fn and(&self, a: Mask<L>, b: Mask<L>) -> Mask<L> {
        self.lanes.binary::<bool>(BinaryOp::And, a, b)
    }

    #[inline(always)]
    fn or(&self, a: Mask<L>, b: Mask<L>) -> Mask<L> {
        self.lanes.binary::<bool>(BinaryOp::Or, a, b)
    }

    #[inline(always)]
    fn but_not(&self, a: Mask<L>, b: Mask<L>) -> Mask<L> {
        self.and(a, self.lanes.unary::<bool>(UnaryOp::Not, b))
    }
}

/// Each result of `plain`, in the lanes whose bit is set. `.ci/check-simd` knows this name.
#[cold]
#[inline(never)]
fn rare_lanes<P: Primitive, const N: usize>(
    arguments: &[P; MOST_LANES],
    live: u64,
    plain: fn(P) -> [P; N],
) -> [[P; MOST_LANES]; N] {
    let mut found = [[P::BLANK; MOST_LANES]; N];
    for lane in (0..MOST_LANES).filter(|lane| live >> lane & 1 == 1) {
        found.iter_mut().zip(plain(arguments[lane])).for_each(|(all, one)| all[lane] = one);
    }
    found
}

impl<L: Lanes> Arithmetic for Masked<L> {
    type Reg<P: Primitive> = L::Reg<P>;

    const SPLITS_SIZES: bool = L::SPLITS_SIZES;

    #[inline(always)]
    fn step<T>(&self, step: impl FnOnce() -> T) -> T {
        self.lanes.step(step)
    }

    #[inline]
    fn literal<P: Primitive>(&self, value: P) -> L::Reg<P> {
        step!(self, self.lanes.literal(value))
    }

    #[inline(always)]
    fn unary<P: Primitive>(&self, op: UnaryOp, a: L::Reg<P>) -> L::Reg<P> {
        self.lanes.unary::<P>(op, a)
    }

    #[inline(always)]
    fn binary<P: Primitive>(&self, op: BinaryOp, a: L::Reg<P>, b: L::Reg<P>) -> L::Reg<P> {
        self.lanes.binary::<P>(op, a, b)
    }

    #[inline(always)]
    fn compare<P: Primitive>(&self, op: CompareOp, a: L::Reg<P>, b: L::Reg<P>) -> Mask<L> {
        self.lanes.compare::<P>(op, a, b)
    }

    #[inline]
    fn cast<P: Primitive, Q: Primitive>(&self, a: L::Reg<P>) -> L::Reg<Q> {
        step!(self, self.lanes.cast::<P, Q>(a))
    }

    #[inline]
    fn bitcast<P: Primitive, Q: Primitive>(&self, a: L::Reg<P>) -> L::Reg<Q> {
        step!(self, self.lanes.bitcast::<P, Q>(a))
    }

    #[inline]
    fn select<P: Primitive>(&self, test: Mask<L>, a: L::Reg<P>, b: L::Reg<P>) -> L::Reg<P> {
        step!(self, self.lanes.select::<P>(test, a, b))
    }

    #[inline(always)]
    fn halves<P: Primitive>(&self, size: L::Reg<P>) -> [L::Reg<u32>; 2] {
        self.lanes.halves::<P>(size)
    }

    #[inline(always)]
    fn joined<P: Primitive>(&self, halves: [L::Reg<u32>; 2]) -> L::Reg<P> {
        self.lanes.joined::<P>(halves)
    }
}

impl<L: Lanes> Domain for Masked<L> {
    const SYMBOLIC: bool = false;

    type Branch = Branch<Mask<L>>;
    type Scope = Scope<Mask<L>>;
    type Cursor = Cursor;
    /// Each lane's block, and its lane within that.
    type Found = [(usize, usize); MOST_LANES];
    type Places = Entries;

    #[inline(always)]
    fn rarely<P: Primitive, const N: usize>(
        &self,
        argument: L::Reg<P>,
        plain: fn(P) -> [P; N],
    ) -> [L::Reg<P>; N] {
        let live = self.lanes.to_bits(self.live.get());
        let found = rare_lanes(&self.lanes.to_array::<P>(argument), live, plain);
        let mut results = [argument; N];
        unroll::<N>(
            #[inline(always)]
            |i| {
                results[i] = self.lanes.collect(
                    #[inline(always)]
                    |lane| found[i][lane],
                );
            },
        );
        results
    }

    #[inline]
    fn assign_if<P: Primitive>(&self, test: Mask<L>, variable: &mut L::Reg<P>, value: L::Reg<P>) {
        step!(self, {
            // A single lane takes real jumps, so it is live wherever it gets.
            let test = if const { L::WIDTH == 1 } { test } else { self.and(self.live.get(), test) };
            *variable = self.select::<P>(test, value, *variable);
        })
    }

    #[inline(always)]
    fn overwrite<P: Primitive>(&self, variable: &mut L::Reg<P>, value: L::Reg<P>) {
        *variable = value;
    }

    #[inline(always)]
    fn branch(&self, test: Mask<L>) -> Self::Branch {
        Branch { before: self.live.get(), test, after_then: test }
    }

    #[inline]
    fn enter(&self, branch: &mut Self::Branch, arm: bool, cheap: bool) -> bool {
        step!(self, {
            let Branch { before, test, .. } = *branch;
            let live = if arm { self.and(before, test) } else { self.but_not(before, test) };
            branch.after_then = self.live.replace(live);
            (L::WIDTH > 1 && cheap) || self.any()
        })
    }

    #[inline]
    fn join(&self, branch: Self::Branch, exits: bool) {
        step!(self, {
            self.live.set(if exits {
                self.or(branch.after_then, self.live.get())
            } else {
                branch.before
            });
        })
    }

    #[inline(always)]
    fn open(&self) -> Self::Scope {
        Scope { before: self.live.get(), left: self.literal(false) }
    }

    #[inline]
    fn exit(&self, scope: &mut Self::Scope) {
        step!(self, {
            scope.left = self.or(scope.left, self.live.replace(self.literal(false)));
        })
    }

    #[inline]
    fn close(&self, Scope { before, left }: Self::Scope, exits: bool) {
        step!(self, {
            self.live.set(if exits { self.or(self.live.get(), left) } else { before });
        })
    }

    #[inline]
    fn again(&self) -> bool {
        step!(self, {
            self.live.set(self.sound());
            self.any()
        })
    }

    #[inline]
    fn any(&self) -> bool {
        step!(self, self.lanes.any(self.live.get()))
    }

    /// In straight-line SIMD code, asking costs more than it saves.
    #[inline(always)]
    fn all_left(&self) -> bool {
        L::WIDTH == 1 && !self.any()
    }

    #[inline]
    fn all_faulted(&self) -> bool {
        step!(self, !self.lanes.any(self.sound()))
    }

    #[inline]
    fn trap(&self, test: Mask<L>, fault: Fault) {
        step!(self, {
            let new = self.but_not(self.and(self.live.get(), test), self.faulted.get());
            if const { L::WIDTH == 1 } {
                if !self.lanes.any(new) {
                    return;
                }
                std::hint::cold_path();
            }
            let kind = &self.faults[fault as usize];
            kind.set(self.or(kind.get(), new));
            self.faulted.set(self.or(self.faulted.get(), new));
        })
    }

    #[inline(always)]
    fn advance<T>(cursor: &mut Cursor) {
        L::advance::<T>(cursor);
    }

    #[inline]
    fn load<P: Primitive>(&self, cursor: Cursor, at: At, before: usize) -> L::Reg<P> {
        step!(self, {
            // SAFETY: the promise made to `new`.
            unsafe { self.lanes.load::<P>(cursor, at, before) }
        })
    }

    #[inline]
    fn store<P: Primitive>(&self, cursor: Cursor, at: At, before: usize, value: L::Reg<P>) {
        step!(self, {
            // SAFETY: the promise made to `new`. Each lane of an enum is a literal or a loaded value.
            unsafe { self.lanes.store::<P>(cursor, at, before, value) }
        })
    }

    #[inline(always)]
    fn uniform<P: Primitive>(&self, cursor: Cursor, at: At) -> L::Reg<P> {
        // SAFETY: the promise made to `new`.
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
        // SAFETY: the promise made to `new`.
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
        if differ || first as usize >= cursor.direct {
            return None;
        }
        Some([cursor.locate(first); MOST_LANES])
    }

    #[inline(always)]
    fn broadcast<P: Primitive>(&self, cursor: Cursor, found: &Self::Found, at: At) -> L::Reg<P> {
        // SAFETY: the promise made to `new`; `find_shared` keeps the index within the table.
        self.literal(unsafe { cursor.read::<P>(found[0], at.leaf) })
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
            cursor.block_start.wrapping_add(index as usize * size_of::<T>())
        } else {
            std::hint::cold_path();
            let is_outside = self.compare::<u32>(CompareOp::Ge, register, self.len(cursor));
            self.trap(is_outside, Fault::IndexOutOfRange);
            // SAFETY: the promise made to `new`.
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
            // SAFETY: the promise made to `new`.
            let column = cursor.block_start.wrapping_add(unsafe { cursor.strides(at.leaf) }.base);
            self.lanes.collect(
                // SAFETY: as above; `find_quickly` keeps every index within the table.
                #[inline(always)]
                |lane| unsafe { column.add(offsets[lane] as usize).cast::<P>().read() },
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
                // SAFETY: the promise made to `new`; `find` keeps every index within the table.
                #[inline(always)]
                |lane| values[lane] = unsafe { cursor.read::<P>(found[lane], at.leaf) },
            );
            self.lanes.collect(
                #[inline(always)]
                |lane| values[lane],
            )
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
        self.binary::<u32>(BinaryOp::Add, self.row(), self.literal(self.first_row))
    }

    #[inline]
    fn store_partial<P: Primitive>(&self, cursor: Cursor, leaf: usize, value: L::Reg<P>) {
        step!(self, {
            let values = self.lanes.to_array::<P>(value);
            // SAFETY: the promise made to `new`; a column holds a whole number of registers.
            unsafe {
                let column = cursor.memory.cast::<u64>().add(leaf * PARTIAL_ROWS).cast::<P>();
                column
                    .add(self.row as usize % PARTIAL_ROWS)
                    .copy_from_nonoverlapping(values.as_ptr(), L::WIDTH);
            }
        })
    }

    #[inline]
    fn count(&self, cursor: Cursor, bin: L::Reg<u32>, weight: L::Reg<u32>) {
        step!(self, {
            let (bins, weights) =
                (self.lanes.to_array::<u32>(bin), self.lanes.to_array::<u32>(weight));
            for_each_lane(
                self.acting(),
                #[inline(always)]
                |lane| {
                    // SAFETY: the promise made to `new`; a lane whose bin is out of range has faulted.
                    let count =
                        unsafe { &mut *cursor.memory.cast::<u64>().add(bins[lane] as usize) };
                    *count = count.wrapping_add(weights[lane].into());
                },
            );
        })
    }

    #[inline(always)]
    fn emit<T>(&self, cursor: Cursor, index: Option<L::Reg<u32>>, write: impl FnOnce(Entries)) {
        let lanes = step!(self, self.acting());
        if lanes != 0 {
            let indices = match index {
                Some(index) => step!(self, self.lanes.to_array::<u32>(index)),
                None => [0; MOST_LANES],
            };
            let lanes = if const { L::WIDTH == 1 } { 1 } else { lanes };
            // SAFETY: the promise made to `new`.
            write(unsafe {
                (*cursor.memory.cast::<Log>()).add(
                    size_of::<T>(),
                    L::WIDTH,
                    (lanes, self.row),
                    &indices,
                )
            });
        }
    }

    #[inline]
    fn put<P: Primitive>(&self, _: Cursor, entries: Entries, at: At, value: L::Reg<P>) {
        step!(self, {
            let values = self.lanes.to_array::<P>(value);
            let mut leaf = entries.first.wrapping_add(at.offset);
            for_each_lane(
                entries.lanes,
                #[inline(always)]
                |lane| {
                    // SAFETY: `emit` has made an entry for each of these lanes, for a record with this leaf.
                    unsafe { leaf.cast::<P>().write(values[lane]) };
                    leaf = leaf.wrapping_add(entries.size);
                },
            );
        })
    }
}
