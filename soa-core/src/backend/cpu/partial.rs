//! What a task collects for a kernel's accumulators, and how that reaches them once all rows have run.

use std::ops::Range;
use std::slice::from_raw_parts_mut;

use super::cursor::Cursor;
use super::indexed::Slots;
use super::job::Job;
use super::log::{Log, PARTIAL_ROWS, Purpose};
use super::masked_accumulators::Best;
use super::sums::{SPAN, Sums};
use crate::kernel::Role;
use crate::kernel::accumulators::Reduction;
use crate::kernel::domain::OneLane;
use crate::scalar::{BinaryOp, Primitive, PrimitiveType, with_primitive};
use crate::table::Span;

/// `with_primitive!` for the types that a reduction can have.
macro_rules! with_reducible {
    ($ty:expr, $p:ident => $body:expr) => {
        with_primitive!($ty, $p => $body; U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64;
            _ => unreachable!("`Reducible` has no other types"))
    };
}

/// The part of one range of rows in one accumulator. Large ones are boxed, since each launch moves it.
enum Partial {
    Sums(Sums),
    Extreme(Reduction, Best),
    Counts(Vec<u64>),
    Slots(Box<Slots>),
    Log(Box<Log>),
}

/// The partial results of one task: for each accumulator, its parameter's index and its part. Those
/// of later tasks may follow.
#[derive(Default)]
pub(super) struct Partials(Vec<(usize, Partial)>);

impl Partials {
    /// For these `rows`, which start at a multiple of [`PARTIAL_ROWS`] if there are accumulators.
    ///
    /// # Safety
    ///
    /// Only the job's own tasks use its accumulators.
    #[inline]
    pub(super) unsafe fn new(job: &Job<'_>, rows: Range<usize>) -> Self {
        if job.native.accumulators == 0 {
            return Self(Vec::new());
        }
        let mut partials = Vec::with_capacity(job.native.accumulators);
        for (index, parameter) in job.kernel.parameters.iter().enumerate() {
            let partial = match parameter.role {
                Role::Reduce(Reduction::Sum) => {
                    Partial::Sums(Sums::new(value_type(job, index), rows.start))
                }
                Role::Reduce(reduction) => {
                    let best = with_reducible!(value_type(job, index), P => {
                        Best::new(reduction.neutral::<P>(), Reduction::NO_ROW)
                    });
                    Partial::Extreme(reduction, best)
                }
                Role::Histogram => Partial::Counts(vec![0; job.table(index).len]),
                role @ (Role::Combine(_) | Role::Weighted(_)) => {
                    Partial::Slots(Box::new(Slots::new(role, job.table(index), rows.start)))
                }
                Role::Scatter | Role::Append => {
                    // SAFETY: the caller's promise.
                    Partial::Log(unsafe { new_log(job, index, rows.clone()) })
                }
                Role::Row | Role::RowMut | Role::Lookup | Role::Uniform => continue,
                Role::List | Role::ListMut | Role::Read(_) => continue,
            };
            partials.push((index, partial));
        }
        Self(partials)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A block ends at each multiple of this power of two, and with the task.
    #[inline]
    pub(super) fn block_rows(&self) -> usize {
        let is_short =
            |(_, partial): &_| matches!(partial, Partial::Log(log) if log.has_short_blocks());
        match self.0.iter().any(is_short) {
            _ if self.is_empty() => 1 << (usize::BITS - 1),
            true => PARTIAL_ROWS,
            false => SPAN,
        }
    }

    /// Points the accumulators' cursors at their parts.
    #[inline]
    pub(super) fn set_cursors(&mut self, job: &Job<'_>, cursors: &mut [Cursor]) {
        for (index, partial) in &mut self.0 {
            cursors[*index] = match partial {
                Partial::Sums(sums) => Cursor::accumulator(sums.tree(), 1),
                Partial::Extreme(_, best) => Cursor::accumulator(best, 1),
                Partial::Counts(counts) => Cursor::counts(counts),
                Partial::Slots(slots) => slots.cursor(job.table(*index)),
                Partial::Log(log) => Cursor::accumulator::<Log>(log, job.table(*index).len),
            };
        }
    }

    /// Ends the block before the row `end`, which may be the last of the task.
    ///
    /// # Safety
    ///
    /// The partial results were made for `job`, whose accumulators only its own tasks use.
    #[inline]
    pub(super) unsafe fn end_block(&mut self, job: &Job<'_>, end: usize, is_last: bool) {
        for (index, partial) in &mut self.0 {
            match partial {
                Partial::Sums(sums) if is_last || end.is_multiple_of(SPAN) => {
                    with_reducible!(sums.ty, P => sums.collect::<P>(end));
                }
                Partial::Log(log) if log.len() == 0 => {}
                // SAFETY: the caller's promise; only the first task writes early.
                Partial::Log(log) => unsafe { log.end_block(job.target(*index)) },
                Partial::Sums(_)
                | Partial::Extreme(..)
                | Partial::Counts(_)
                | Partial::Slots(_) => {}
            }
        }
    }

    /// Leaves the accumulators as they were, after a fault.
    ///
    /// # Safety
    ///
    /// As for [`end_block`](Self::end_block).
    #[cold]
    pub(super) unsafe fn undo(&self, job: &Job<'_>) {
        for (index, partial) in &self.0 {
            if let Partial::Log(log) = partial {
                // SAFETY: the caller's promise.
                unsafe { log.undo(job.target(*index)) };
            }
        }
    }
}

fn value_type(job: &Job<'_>, reduction: usize) -> PrimitiveType {
    job.kernel.parameters[reduction].schema.leaves()[0].ty().primitive()
}

/// # Safety
///
/// As for [`Partials::new`].
#[inline]
unsafe fn new_log(job: &Job<'_>, index: usize, rows: Range<usize>) -> Box<Log> {
    let (target, scatters) =
        (job.target(index), job.kernel.parameters[index].role == Role::Scatter);
    let may_mix = job.native.emits_often[index];
    let may_overflow = !scatters && !job.lists_grow && (may_mix || job.rows > target.len);
    // A copy of a table, in case of a fault, is then less work than a log of all rows.
    let backs_up = scatters && rows.len() == job.rows && job.rows >= target.len.max(PARTIAL_ROWS);
    let purpose = Purpose {
        scatters,
        may_mix,
        counts_rows: job.counts_rows && !scatters,
        // The entry after the last that fits tells which row found the list full.
        wanted: may_overflow.then_some(target.len + 1),
        // Until its length changes, what is in a list's room is not seen.
        writes_early: if scatters { backs_up } else { rows.start == 0 },
    };
    let mut log = Log::new(purpose, target, rows);
    if backs_up {
        // SAFETY: the caller's promise, and this is the only task.
        unsafe { log.back_up(target) };
    }
    log
}

impl Partials {
    /// Adds those of the next task.
    pub(super) fn extend(&mut self, later: Self) {
        for (nth, (index, partial)) in later.0.into_iter().enumerate() {
            match (&mut self.0[nth].1, partial) {
                (Partial::Sums(sums), Partial::Sums(later)) => sums.extend(later),
                (Partial::Slots(slots), Partial::Slots(later)) => slots.later.push(*later),
                (_, partial) => self.0.push((index, partial)),
            }
        }
    }

    /// The logs for the parameter with this index, in the order of their rows.
    pub(super) fn logs(&self, parameter: usize) -> impl Iterator<Item = &Log> {
        self.0.iter().filter_map(move |(index, partial)| match partial {
            Partial::Log(log) if *index == parameter => Some(&**log),
            _ => None,
        })
    }

    /// Adds to all accumulators but the lists.
    ///
    /// # Safety
    ///
    /// These are of all rows of `job`, none has faulted, and nothing else uses the accumulators.
    #[inline]
    pub(super) unsafe fn deliver(&mut self, job: &Job<'_>) {
        for (index, partial) in &mut self.0 {
            let (index, table) = (*index, job.table(*index));
            match partial {
                Partial::Sums(sums) => {
                    with_reducible!(sums.ty, P => if let Some(sum) = sums.total::<P>() {
                        // SAFETY: the caller's promise; a sum is one `P`.
                        let total = unsafe { &mut *table.address(0, 0).cast::<P>() };
                        *total = total.binary(BinaryOp::Add, sum);
                    });
                }
                Partial::Extreme(reduction, best) => {
                    let merge: unsafe fn(Reduction, &Best, Span<'_>) =
                        with_reducible!(value_type(job, index), P => merge_into::<P>);
                    // SAFETY: the caller's promise.
                    unsafe { merge(*reduction, best, table) };
                }
                Partial::Counts(counts) if table.len > 0 => {
                    // SAFETY: the caller's promise; in any layout, a table of `u64` is a slice.
                    let totals =
                        unsafe { from_raw_parts_mut(table.address(0, 0).cast::<u64>(), table.len) };
                    totals
                        .iter_mut()
                        .zip(counts)
                        .for_each(|(total, count)| *total = total.wrapping_add(*count));
                }
                Partial::Log(log) if job.kernel.parameters[index].role == Role::Scatter => {
                    // SAFETY: the caller's promise; a row whose index is out of range makes no entry.
                    unsafe { log.scatter_to(table) };
                }
                // SAFETY: the caller's promise.
                Partial::Slots(slots) => unsafe { slots.deliver(table) },
                Partial::Counts(_) | Partial::Log(_) => {}
            }
        }
    }
}

/// # Safety
///
/// `total` is the one row of the minimum or maximum, whose value is a `P`, and nothing else is using it.
unsafe fn merge_into<P: Primitive>(reduction: Reduction, best: &Best, total: Span<'_>) {
    // SAFETY: the caller's promise.
    let (value, row) =
        unsafe { (&mut *total.address(0, 0).cast::<P>(), &mut *total.address(0, 1).cast()) };
    (*value, *row) = reduction.merge::<P, _>(&OneLane, (*value, *row), best.get());
}
