//! What a thread collects for a kernel's targets, and how that reaches them once all rows have run.

use super::Lists;
use crate::device::Argument;
use crate::kernel::domain::{DEPOSIT_ROWS, Log, OneLane, Port};
use crate::kernel::{Kernel, Reduction, Role};
use crate::scalar::{BinaryOp, Primitive, ScalarType, with_primitive};
use crate::table::Span;

/// `with_primitive!` for the types that a reduction can have.
macro_rules! with_reducible {
    ($ty:expr, $p:ident => $body:expr) => {
        with_primitive!($ty, $p => $body; U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64;
            _ => unreachable!("`Reducible` has no other types"))
    };
}

/// The part of one range of rows in one target.
pub(super) enum Collector {
    Parts(Parts),
    Counts(Vec<u64>),
    Log(Log, usize),
}

/// The part of a range of rows in a reduction.
pub(super) struct Parts {
    reduction: Reduction,
    ty: ScalarType,
    /// The values and the rows of the block that is being run.
    deposits: Box<[[u64; DEPOSIT_ROWS]; 2]>,
    /// The bits and the row of each block before it.
    blocks: Vec<(u64, u32)>,
}

/// A collector for each target of `kernel`, with its parameter's index.
#[inline]
pub(super) fn collectors(
    kernel: &Kernel,
    arguments: &[Argument<'_, Span<'_>>],
    lists: Lists,
) -> Vec<(usize, Collector)> {
    if !kernel.parameters.iter().any(|parameter| parameter.role.is_target()) {
        return Vec::new();
    }
    let pairs = kernel.parameters.iter().zip(arguments).enumerate();
    let collectors = pairs.filter_map(|(index, (parameter, argument))| {
        let table = argument.table()?;
        let collector = match parameter.role {
            Role::Reduce(reduction) => Collector::Parts(Parts {
                reduction,
                ty: parameter.schema.leaves()[0].ty(),
                deposits: Box::new([[0; DEPOSIT_ROWS]; 2]),
                blocks: Vec::new(),
            }),
            Role::Histogram => Collector::Counts(vec![0; table.len]),
            // The entry after the last that fits tells which row found the list full.
            Role::Append if lists == Lists::Fixed => {
                Collector::Log(Log::new(parameter.schema, table.len.saturating_add(1)), table.len)
            }
            Role::Scatter | Role::Append => {
                Collector::Log(Log::new(parameter.schema, usize::MAX), table.len)
            }
            Role::Row | Role::RowMut | Role::Lookup | Role::Uniform => return None,
        };
        Some((index, collector))
    });
    collectors.collect()
}

impl Collector {
    pub(super) fn port(&mut self) -> Port {
        match self {
            Self::Parts(parts) => Port::deposits(&mut parts.deposits),
            Self::Counts(counts) => Port::counts(counts),
            Self::Log(log, len) => Port::log(log, *len),
        }
    }

    /// Ends a block of `rows` rows, from 1 to [`DEPOSIT_ROWS`].
    pub(super) fn end_block(&mut self, rows: usize) {
        match self {
            Self::Log(log, _) => log.end_block(),
            Self::Counts(_) => {}
            Self::Parts(parts) => {
                let block = with_reducible!(parts.ty, P => parts.merge_deposits::<P>(rows));
                parts.blocks.push(block);
            }
        }
    }
}

impl Parts {
    /// What [`Reduction::merge_all`] gives, in a form that the compiler vectorises. Only a sum of
    /// floats depends on the order.
    fn merge_deposits<P: Primitive + bytemuck::Pod>(&mut self, len: usize) -> (u64, u32) {
        let [values, rows] = &mut *self.deposits;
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
    pub(in crate::device) fn logs(&self, parameter: usize) -> &[Log] {
        self.0.iter().find(|(index, _)| *index == parameter).map_or(&[], |(_, logs)| logs)
    }
}

/// Writes `logs` one after the other, as far as they fit, and gives the number of rows written.
///
/// # Safety
///
/// `room` is of their record, and nothing else is using it.
pub(in crate::device) unsafe fn write_logs(logs: &[Log], room: Span<'_>) -> usize {
    let mut first = 0;
    for log in logs {
        let len = log.len().min(room.len - first);
        // SAFETY: the caller's promise.
        unsafe { log.append_to(room.part(first, len)) };
        first += len;
    }
    first
}

/// Adds to all targets but the lists. `tasks` are in the order of their rows.
///
/// # Safety
///
/// The collectors were made for `arguments`, no row has faulted, and nothing else uses the targets.
pub(super) unsafe fn deliver(
    kernel: &Kernel,
    arguments: &[Argument<'_, Span<'_>>],
    tasks: impl IntoIterator<Item = Vec<(usize, Collector)>>,
) -> Appended {
    let mut collected: Vec<_> = tasks.into_iter().flatten().collect();
    collected.sort_by_key(|(index, _)| *index);
    let (mut appended, mut reductions) = (Appended::default(), Vec::<(usize, Parts)>::new());
    let target = |index: usize| arguments[index].table().expect("a target is a table");
    for (index, collector) in collected {
        match (collector, appended.0.last_mut(), reductions.last_mut()) {
            (Collector::Parts(later), _, Some((last, parts))) if *last == index => {
                parts.blocks.extend(later.blocks)
            }
            (Collector::Parts(parts), ..) => reductions.push((index, parts)),
            (Collector::Counts(counts), ..) => {
                for (bin, count) in counts.into_iter().enumerate().filter(|(_, count)| *count != 0)
                {
                    // SAFETY: the caller's promise; a histogram is a table of `u64`.
                    let total = unsafe { &mut *target(index).address(bin, 0).cast::<u64>() };
                    *total = total.wrapping_add(count);
                }
            }
            (Collector::Log(log, _), ..) if kernel.parameters[index].role == Role::Scatter => {
                // SAFETY: the caller's promise; a row whose index is out of range makes no entry.
                unsafe { log.scatter_to(target(index)) };
            }
            (Collector::Log(log, _), Some((last, logs)), _) if *last == index => logs.push(log),
            (Collector::Log(log, _), ..) => appended.0.push((index, vec![log])),
        }
    }
    for (index, parts) in reductions {
        // SAFETY: the caller's promise.
        with_reducible!(parts.ty, P => unsafe { merge_into::<P>(&parts, target(index)) });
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
