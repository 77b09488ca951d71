//! The CPU's inner loop: the one piece of code that is compiled for each kernel and instruction set.
//!
//! It is not compiled for each layout. The layout's numbers arrive at run time, in the ports.

use std::ops::Range;

use fearless_simd::Simd;

use super::{Lanes, Masked, OneLane, Port, Probe, SimdLanes};
use crate::Fault;
use crate::kernel::{Bindings, Definition, MOST_PARAMETERS};
use crate::panics::expecting;
use crate::scalar::isa::{Isa, SimdTask};
use crate::unroll::unroll;

/// The row, and what it did.
pub(crate) type RowFault = (usize, Fault);

/// The type of [`run`].
pub(crate) type HostLoop = unsafe fn(Isa, &[Port], Range<usize>, u32) -> Result<(), RowFault>;

/// Runs these `rows` of a launch, and stops at the first fault. Its `RowIndex` counts from `first_row`.
///
/// # Safety
///
/// There is a port for each parameter, of its type. `rows` is not empty, and starts at a multiple of
/// `isa`'s lanes. Per-row tables stand at its start, and repeat its last row up to a whole register.
/// Nothing else uses the rows that are written, or the targets' ports. For
/// `Isa::Scalar` they are AoS; otherwise no register's rows straddle a block.
pub(in crate::kernel) unsafe fn run<K: Definition>(
    isa: Isa,
    ports: &[Port],
    rows: Range<usize>,
    first_row: u32,
) -> Result<(), RowFault> {
    expecting(|| isa.run::<K>(Task { ports, rows, first_row }))
}

/// The parameters after a run in the probe domain, and what it has noted.
#[inline]
fn probe<K: Definition>() -> (<K::Bindings as Bindings>::Values<Probe>, u64) {
    let cx = Probe::new();
    let mut values = K::Bindings::bind(&cx, &[(); MOST_PARAMETERS], K::PARAMETERS);
    K::call(&cx, &mut values);
    (values, cx.noted())
}

/// A method, so that its code goes with the kernel's module.
pub(in crate::kernel) trait Constants: Definition + Sized {
    /// A hash of the constants that come from the user's functions. It folds to a number if those do.
    #[inline(never)]
    fn constants() -> u64 {
        probe::<Self>().1
    }
}

impl<K: Definition> Constants for K {}

pub(crate) struct Task<'a> {
    ports: &'a [Port],
    rows: Range<usize>,
    first_row: u32,
}

impl Task<'_> {
    #[inline(always)]
    fn walk<K: Definition, L: Lanes>(self, lanes: L) -> Result<(), RowFault> {
        let (probed, mut ports) = (probe::<K>().0, [Port::UNUSED; MOST_PARAMETERS]);
        unroll::<MOST_PARAMETERS>(
            #[inline(always)]
            |i| {
                if i < K::PARAMETERS.len() {
                    // SAFETY: only `run` makes a task, and its caller vouches for the ports.
                    let original = unsafe { self.ports.get_unchecked(i) };
                    ports[i] = Port { original, ..*original };
                }
            },
        );
        // SAFETY: as above.
        let cx = unsafe { Masked::new(lanes, 0, 1) };
        // Uniforms are bound out here, so that what depends only on them leaves the loop.
        let mut values = K::Bindings::bind(&cx, &ports, K::PARAMETERS);
        let Range { start: mut row, end } = self.rows;
        while row < end {
            // SAFETY: as above; the ports have been moved on to `row`.
            let cx = unsafe { Masked::new(lanes, row, end - row) }.counting_from(self.first_row);
            K::Bindings::bind_rows(&cx, &ports, &mut values);
            K::call(&cx, &mut values);
            if let Some((lane, fault)) = cx.fault() {
                return Err((row + lane, fault));
            }
            K::Bindings::store(&cx, &ports, &mut values, &probed);
            K::Bindings::advance::<L>(&mut ports);
            row += L::WIDTH;
        }
        Ok(())
    }
}

impl<K: Definition> SimdTask for K {
    type Input<'a> = Task<'a>;
    type Output = Result<(), RowFault>;

    #[inline(always)]
    fn with_simd<S: Simd>(simd: S, task: Task<'_>) -> Self::Output {
        // With nothing aligned in its frame, LLVM spills registers across cache lines.
        #[repr(align(64))]
        struct Aligned(#[expect(dead_code)] u8);
        std::hint::black_box(&mut Aligned(0));
        task.walk::<K, _>(SimdLanes(simd))
    }

    #[inline(never)]
    fn without_simd(task: Task<'_>) -> Self::Output {
        task.walk::<K, _>(OneLane)
    }
}
