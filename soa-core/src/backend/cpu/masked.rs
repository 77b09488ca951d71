//! The domain that computes on the CPU: control flow is a mask of live lanes.

use std::cell::Cell;

use super::lanes::Lanes;
use crate::Fault;
use crate::kernel::domain::{Arithmetic, Domain, step};
use crate::scalar::isa::MOST_LANES;
use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp};
use crate::unroll::unroll;

type Mask<L> = <L as Arithmetic>::Reg<bool>;

/// One register's worth of rows. Once all is inlined, the cells are ordinary values.
pub struct Masked<L: Lanes> {
    pub(super) lanes: L,
    /// The row in lane 0.
    pub(super) row: u32,
    /// The `RowIndex` of the launch's row 0.
    pub(super) first_row: u32,
    /// Each lane's `RowIndex`, if the inner loop counts that in a register.
    pub(super) indices: Option<L::Reg<u32>>,
    /// The last lane that has a row of its own. Those after it repeat that row.
    pub(super) last_lane: u32,
    pub(super) live: Cell<Mask<L>>,
    faulted: Cell<Mask<L>>,
    /// The lanes whose first fault was each of [`Fault::ALL`]. No row has some of those, but a
    /// shorter array needs a bounds check, which keeps `trap` from being inlined in rare branches.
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
    /// or is a live lookup table, list, uniform or accumulator, of the record that it is used as. `row` is a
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
            Cell::new(none),
            Cell::new(none),
            Cell::new(none),
        ];
        let (row, last_lane) = (row as u32, rows_left.min(L::WIDTH) as u32 - 1);
        Self {
            lanes,
            row,
            first_row: 0,
            indices: None,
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

    #[inline(always)]
    pub(super) fn with_indices(self, indices: L::Reg<u32>) -> Self {
        Self { indices: Some(indices), ..self }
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
    pub(super) fn sound(&self) -> Mask<L> {
        self.but_not(self.live.get(), self.faulted.get())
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
    const CONVERTS_F16: bool = L::CONVERTS_F16;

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

    #[inline]
    fn mul_add<P: Primitive>(&self, a: L::Reg<P>, b: L::Reg<P>, c: L::Reg<P>) -> L::Reg<P> {
        step!(self, self.lanes.mul_add::<P>(a, b, c))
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

    #[inline]
    fn widen_f16(&self, bits: L::Reg<u16>) -> L::Reg<f32> {
        step!(self, self.lanes.widen_f16(bits))
    }

    #[inline]
    fn narrow_f16(&self, value: L::Reg<f32>) -> L::Reg<u16> {
        step!(self, self.lanes.narrow_f16(value))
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
}
