//! The CPU's inner loop: the one piece of code that is compiled for each kernel and instruction set.
//!
//! It is not compiled for each layout. The layout's numbers arrive at run time, in the cursors.

use std::ops::Range;

use fearless_simd::Simd;

use super::cursor::Cursor;
use super::lanes::{Lanes, SimdLanes};
use super::log::{Log, Window};
use super::masked::Masked;
use crate::Fault;
use crate::kernel::domain::{ArgumentAccess, OneLane};
use crate::kernel::{Bindings, Definition, MOST_PARAMETERS, Role, probe};
use crate::panics::expecting;
use crate::scalar::BinaryOp;
use crate::scalar::isa::{Isa, SimdTask};
use crate::unroll::unroll;

/// The row, and what it did.
pub(crate) type RowFault = (usize, Fault);

/// The type of [`run`].
pub(crate) type InnerLoop = unsafe fn(Isa, &[Cursor], Range<usize>, u32) -> Result<(), RowFault>;

/// Runs these `rows` of a launch, and stops at the first fault. Its `RowIndex` counts from `first_row`.
///
/// # Safety
///
/// There is a cursor for each parameter, of its type. `rows` is not empty, and starts at a multiple of
/// `isa`'s lanes. It is whole registers, or less than one. Per-row tables stand at its start, and repeat its last row up to a whole register.
/// Nothing else uses the rows that are written, or the accumulators' cursors. For
/// `Isa::Scalar` they are AoS; otherwise no register's rows straddle a block.
pub(super) unsafe fn run<K: Definition>(
    isa: Isa,
    cursors: &[Cursor],
    rows: Range<usize>,
    first_row: u32,
) -> Result<(), RowFault> {
    expecting(|| isa.run::<K>(RowRange { cursors, rows, first_row }))
}

pub(crate) struct RowRange<'a> {
    cursors: &'a [Cursor],
    rows: Range<usize>,
    first_row: u32,
}

impl RowRange<'_> {
    #[inline(always)]
    fn walk<K: Definition, L: Lanes>(self, lanes: L) -> Result<(), RowFault> {
        let (probed, mut cursors) = (probe::<K>().0, [Cursor::UNUSED; MOST_PARAMETERS]);
        unroll::<MOST_PARAMETERS>(
            #[inline(always)]
            |i| {
                if i < K::PARAMETERS.len() {
                    // SAFETY: only `run` makes a range, and its caller vouches for the cursors.
                    let original = unsafe { self.cursors.get_unchecked(i) };
                    cursors[i] = Cursor { original, ..*original };
                }
            },
        );
        // Here, the optimiser keeps the logs' windows in registers.
        let mut windows = [Window::CLOSED; MOST_PARAMETERS];
        let windows = windows.as_mut_ptr();
        each::<K>(
            has_log,
            // SAFETY: as above; such a cursor is at a log.
            #[inline(always)]
            |i| unsafe {
                *windows.add(i) = (*cursors[i].memory.cast::<Log>()).window;
                cursors[i].memory = windows.add(i).cast();
            },
        );
        // SAFETY: as above.
        let cx = unsafe { Masked::new(lanes, 0, 1) };
        // Uniforms are bound out here, so that what depends only on them leaves the loop.
        let mut values = K::Bindings::bind(&cx, &cursors, K::PARAMETERS);
        K::Bindings::allow_stores::<Masked<L>>(&mut values, &probed);
        let Range { start: mut row, end } = self.rows;
        macro_rules! run_register {
            ($cx:expr) => {
                // SAFETY: as above; the cursors have been moved on to `row`.
                let cx = unsafe { $cx };
                K::Bindings::bind_rows(&cx, &cursors, &mut values);
                K::call(&cx, &mut values);
                if let Some((lane, fault)) = cx.fault() {
                    return Err((row + lane, fault));
                }
                K::Bindings::store(&cx, &cursors, &mut values, &probed);
            };
        }
        if const { L::WIDTH == 1 || !has_accumulators::<K>() } {
            while row < end {
                run_register!(Masked::new(lanes, row, end - row).counting_from(self.first_row));
                K::Bindings::advance::<Masked<L>>(&mut cursors);
                row += L::WIDTH;
            }
        } else {
            // An accumulator's rare branches keep the optimiser from making a copy of the loop for
            // straight cursors. Only the first register can have padding, so its mask is the same in all.
            let (left, mut straight_end) = (end - row, end);
            each::<K>(
                is_per_row,
                #[inline(always)]
                |i| straight_end *= usize::from(cursors[i].is_straight),
            );
            // SAFETY: no cursor is used.
            let mut indices =
                unsafe { Masked::new(lanes, row, left) }.counting_from(self.first_row).row_index();
            loop {
                run_register!(Masked::new(lanes, row, left).with_indices(indices));
                row += L::WIDTH;
                indices = cx.with(BinaryOp::Add, indices, L::WIDTH);
                if row < straight_end {
                    each::<K>(
                        is_per_row,
                        #[inline(always)]
                        |i| cursors[i].lane += L::WIDTH,
                    );
                    continue;
                }
                std::hint::cold_path();
                if row >= end {
                    break;
                }
                K::Bindings::advance::<Masked<L>>(&mut cursors);
            }
        }
        each::<K>(
            has_log,
            // SAFETY: as above.
            #[inline(always)]
            |i| unsafe {
                let log = self.cursors.get_unchecked(i).memory.cast::<Log>();
                (*log).window.len = (*windows.add(i)).len;
            },
        );
        Ok(())
    }
}

const fn has_accumulators<K: Definition>() -> bool {
    let mut roles = K::Bindings::ROLES;
    while let [role, rest @ ..] = roles {
        if role.is_accumulator() {
            return true;
        }
        roles = rest;
    }
    false
}

#[inline(always)]
fn is_per_row(role: Role) -> bool {
    matches!(role, Role::Row | Role::RowMut)
}

#[inline(always)]
fn has_log(role: Role) -> bool {
    matches!(role, Role::Scatter | Role::Append)
}

/// If the kernel has accumulators, calls `visit` with the index of each parameter whose role passes `test`.
#[inline(always)]
fn each<K: Definition>(test: impl Fn(Role) -> bool, mut visit: impl FnMut(usize)) {
    if const { has_accumulators::<K>() } {
        unroll::<MOST_PARAMETERS>(
            #[inline(always)]
            |i| {
                if i < K::Bindings::ROLES.len() && test(K::Bindings::ROLES[i]) {
                    visit(i);
                }
            },
        );
    }
}

impl<K: Definition> SimdTask for K {
    type Input<'a> = RowRange<'a>;
    type Output = Result<(), RowFault>;

    #[inline(always)]
    fn with_simd<S: Simd>(simd: S, range: RowRange<'_>) -> Self::Output {
        // With nothing aligned in its frame, LLVM spills registers across cache lines.
        #[repr(align(64))]
        struct Aligned(#[expect(dead_code)] u8);
        std::hint::black_box(&mut Aligned(0));
        range.walk::<K, _>(SimdLanes(simd))
    }

    #[inline(never)]
    fn without_simd(range: RowRange<'_>) -> Self::Output {
        range.walk::<K, _>(OneLane)
    }
}
