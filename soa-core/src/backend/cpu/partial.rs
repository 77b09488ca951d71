//! What a thread collects for a kernel's accumulators, and how that reaches them once all rows have run.

use super::cursor::Cursor;
use super::job::Job;
use super::log::Log;
use super::log::PARTIAL_ROWS;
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

/// The part of one range of rows in one accumulator.
enum Partial {
    Parts(Parts),
    Counts(Vec<u64>),
    Log(Log, usize),
}

/// The part of a range of rows in a reduction.
struct Parts {
    reduction: Reduction,
    ty: PrimitiveType,
    /// The values and the rows of the block that is being run.
    partials: Box<[[u64; PARTIAL_ROWS]; 2]>,
    /// The bits and the row of each block before it.
    blocks: Vec<(u64, u32)>,
}

/// The partial results of one task: for each accumulator, its parameter's index and its part.
pub(super) struct Partials(Vec<(usize, Partial)>);

impl Partials {
    #[inline]
    pub(super) fn new(job: &Job<'_>) -> Self {
        if !job.kernel.parameters.iter().any(|parameter| parameter.role.is_accumulator()) {
            return Self(Vec::new());
        }
        let partials = job.tables().filter_map(|(index, parameter, table)| {
            let log = |wanted| Partial::Log(Log::new(parameter.schema, wanted), table.len);
            let partial = match parameter.role {
                Role::Reduce(reduction) => Partial::Parts(Parts {
                    reduction,
                    ty: parameter.schema.leaves()[0].ty().primitive(),
                    partials: Box::new([[0; PARTIAL_ROWS]; 2]),
                    blocks: Vec::new(),
                }),
                Role::Histogram => Partial::Counts(vec![0; table.len]),
                // The entry after the last that fits tells which row found the list full.
                Role::Append if !job.lists_grow => log(table.len.saturating_add(1)),
                Role::Scatter | Role::Append => log(usize::MAX),
                Role::Row | Role::RowMut | Role::Lookup | Role::Uniform => return None,
                Role::List | Role::ListMut => return None,
            };
            Some((index, partial))
        });
        Self(partials.collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Points the accumulators' cursors at their parts.
    #[inline]
    pub(super) fn set_cursors(&mut self, cursors: &mut [Cursor]) {
        for (index, partial) in &mut self.0 {
            cursors[*index] = match partial {
                Partial::Parts(parts) => Cursor::partials(&mut parts.partials),
                Partial::Counts(counts) => Cursor::counts(counts),
                Partial::Log(log, len) => Cursor::log(log, *len),
            };
        }
    }

    /// Ends a block of up to [`PARTIAL_ROWS`] rows, if it has any.
    #[inline]
    pub(super) fn end_block(&mut self, rows: usize) {
        for (_, partial) in self.0.iter_mut().filter(|_| rows > 0) {
            match partial {
                Partial::Log(log, _) => log.end_block(),
                Partial::Counts(_) => {}
                Partial::Parts(parts) => {
                    let block = with_reducible!(parts.ty, P => parts.merge_partials::<P>(rows));
                    parts.blocks.push(block);
                }
            }
        }
    }
}

impl Parts {
    /// What [`Reduction::merge_all`] gives, in a form that the compiler vectorises. Only a sum of
    /// floats depends on the order.
    fn merge_partials<P: Primitive + bytemuck::Pod>(&mut self, len: usize) -> (u64, u32) {
        let [values, rows] = &mut *self.partials;
        let (mut values, reduction) =
            (&mut bytemuck::cast_slice_mut::<_, P>(values)[..len], self.reduction);
        if reduction == Reduction::Sum && P::TYPE.is_integer() {
            let sum = values.iter().fold(P::BLANK, |sum, &term| sum.binary(BinaryOp::Add, term));
            return (sum.to_bits64(), Reduction::NO_ROW);
        }
        if reduction == Reduction::Sum {
            // A sum has no rows, so their column is free for every other level of the tree.
            let mut spare = bytemuck::cast_slice_mut::<_, P>(rows);
            while values.len() > 1 {
                let ((pairs, odd), sums) =
                    (values.as_chunks(), &mut spare[..values.len().div_ceil(2)]);
                sums.iter_mut()
                    .zip(pairs)
                    .for_each(|(sum, &[a, b])| *sum = P::binary(a, BinaryOp::Add, b));
                sums[pairs.len()..].copy_from_slice(odd);
                (spare, values) = (values, sums);
            }
            return (values[0].to_bits64(), Reduction::NO_ROW);
        }
        let mut best = (reduction.neutral::<P>(), Reduction::NO_ROW);
        for (values, rows) in values.chunks(64).zip(bytemuck::cast_slice::<_, u32>(rows).chunks(64))
        {
            let may_beat = match reduction {
                Reduction::Min => values.iter().fold(false, |any, &value| any | (value <= best.0)),
                _ => values.iter().fold(false, |any, &value| any | (value >= best.0)),
            };
            if may_beat {
                let offers = values.iter().copied().zip(rows.iter().copied());
                best =
                    offers.fold(best, |best, offer| reduction.merge::<P, _>(&OneLane, best, offer));
            }
        }
        (best.0.to_bits64(), best.1)
    }
}

/// What the rows of a launch have appended: for each such parameter, the logs in the order of the rows.
#[derive(Default)]
pub struct Appended(Vec<(usize, Vec<Log>)>);

impl Appended {
    pub(super) fn logs(&self, parameter: usize) -> &[Log] {
        self.0.iter().find(|(index, _)| *index == parameter).map_or(&[], |(_, logs)| logs)
    }

    /// The number of records that were kept for `parameter`.
    pub(crate) fn len(&self, parameter: usize) -> usize {
        self.logs(parameter).iter().map(Log::len).sum()
    }

    /// Writes those records as far as they fit, and gives the number of rows written.
    ///
    /// # Safety
    ///
    /// `room` is of their record, and nothing else is using it.
    pub(crate) unsafe fn write(&self, parameter: usize, room: Span<'_>) -> usize {
        let mut first = 0;
        for log in self.logs(parameter) {
            let len = log.len().min(room.len - first);
            // SAFETY: the caller's promise.
            unsafe { log.append_to(room.part(first, len)) };
            first += len;
        }
        first
    }
}

/// Adds to all accumulators but the lists. `tasks` are in the order of their rows.
///
/// # Safety
///
/// The partial results were made for `job`, no row has faulted, and nothing else uses the accumulators.
pub(super) unsafe fn deliver(job: &Job<'_>, tasks: impl IntoIterator<Item = Partials>) -> Appended {
    let mut collected: Vec<_> = tasks.into_iter().flat_map(|task| task.0).collect();
    collected.sort_by_key(|(index, _)| *index);
    let (mut appended, mut reductions) = (Appended::default(), Vec::<(usize, Parts)>::new());
    for (index, partial) in collected {
        match (partial, appended.0.last_mut(), reductions.last_mut()) {
            (Partial::Parts(later), _, Some((last, parts))) if *last == index => {
                parts.blocks.extend(later.blocks)
            }
            (Partial::Parts(parts), ..) => reductions.push((index, parts)),
            (Partial::Counts(counts), ..) => {
                for (bin, count) in counts.into_iter().enumerate().filter(|(_, count)| *count != 0)
                {
                    // SAFETY: the caller's promise; a histogram is a table of `u64`.
                    let total = unsafe { &mut *job.table(index).address(bin, 0).cast::<u64>() };
                    *total = total.wrapping_add(count);
                }
            }
            (Partial::Log(log, _), ..) if job.kernel.parameters[index].role == Role::Scatter => {
                // SAFETY: the caller's promise; a row whose index is out of range makes no entry.
                unsafe { log.scatter_to(job.table(index)) };
            }
            (Partial::Log(log, _), Some((last, logs)), _) if *last == index => logs.push(log),
            (Partial::Log(log, _), ..) => appended.0.push((index, vec![log])),
        }
    }
    for (index, parts) in reductions {
        // SAFETY: the caller's promise.
        with_reducible!(parts.ty, P => unsafe { merge_into::<P>(&parts, job.table(index)) });
    }
    appended
}

/// # Safety
///
/// `total` is the one row of the reduction, whose value is a `P`, and nothing else is using it.
unsafe fn merge_into<P: Primitive>(Parts { reduction, blocks, .. }: &Parts, total: Span<'_>) {
    let blocks = blocks.iter().map(|&(bits, row)| (P::from_bits64(bits), row)).collect();
    let Some(merged) = reduction.merge_all::<P, _>(&OneLane, blocks) else { return };
    let mut no_row = Reduction::NO_ROW;
    // SAFETY: the caller's promise.
    let (value, row) = unsafe {
        let row = if *reduction == Reduction::Sum {
            &mut no_row
        } else {
            &mut *total.address(0, 1).cast()
        };
        (&mut *total.address(0, 0).cast::<P>(), row)
    };
    (*value, *row) = reduction.merge::<P, _>(&OneLane, (*value, *row), merged);
}
