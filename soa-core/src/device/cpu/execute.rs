//! Runs a kernel over host tables: picks the lanes, and shares the rows among threads.

use super::collect::{self, Appended};
use super::threads::each_task;
use super::walk::{Launch, NEAR_CACHE};
use crate::AnyLayout;
use crate::device::Argument;
use crate::kernel::domain::DEPOSIT_ROWS;
use crate::kernel::{BOUT_ROWS, Cached, Contest, Kernel, Parameter, Role, RowFault};
use crate::scalar::isa::Isa;
use crate::table::Span;

/// The work, in the units of `Program::cost`, that is worth waking another thread for.
const WORK_PER_TASK: usize = 1 << 20;

/// What transposing one leaf of one row costs, against computing without SIMD.
pub(super) const COST_OF_STAGING_A_LEAF: usize = 4;

/// What setting up the stages of a launch costs.
const COST_OF_STAGES: usize = 4000;

pub(super) type Arguments<'a> = [Argument<'a, Span<'a>>];

/// What the tables that a kernel appends to are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lists {
    Growing,
    /// Each one's length is its capacity. What cannot fit is only counted.
    Fixed,
}

/// What a stream adds to a launch.
#[derive(Clone, Copy, Default)]
pub(crate) struct InStream<'a> {
    /// What the `RowIndex` counts from.
    pub first_row: u32,
    /// The arguments that are the slots of a row cache, by index. Their runs are within them.
    pub cached: &'a [(usize, Cached<'a>)],
}

/// Runs `kernel` with the instruction set `isa`, or a narrower one that suits the layouts better.
/// A thread takes `chunk` rows at a time, if that is given. Lists are left to the caller. After a fault, no target has changed.
///
/// # Safety
///
/// `arguments` match the kernel's parameters in role and record, per-row tables have `rows` rows,
/// and nothing else uses the tables that the kernel may write.
pub(crate) unsafe fn execute(
    kernel: &'static Kernel,
    isa: Isa,
    chunk: Option<u32>,
    rows: usize,
    arguments: &Arguments<'_>,
    lists: Lists,
    stream: InStream<'_>,
) -> Result<Appended, RowFault> {
    let (isa, contest) = choose_isa(kernel, isa, rows, arguments);
    let launch = Launch { kernel, arguments, stream, isa, contest, lists };
    let share = rows_per_task(kernel, chunk, rows, arguments);
    if share >= rows {
        let collected = launch.run(0..rows)?;
        if collected.is_empty() {
            return Ok(Appended::default());
        }
        // SAFETY: the caller's promise.
        return Ok(unsafe { collect::deliver(kernel, arguments, [collected]) });
    }
    let task = |task: usize| launch.run(task * share..rows.min((task + 1) * share));
    let collected = each_task(rows.div_ceil(share), task)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { collect::deliver(kernel, arguments, collected) })
}

pub(super) fn per_row_tables<'a>(
    kernel: &'a Kernel,
    arguments: &'a Arguments<'a>,
) -> impl Iterator<Item = (usize, &'a Parameter, Span<'a>)> {
    let pairs = kernel.parameters.iter().zip(arguments).enumerate();
    pairs.filter_map(|(index, (parameter, argument))| match argument {
        Argument::Table(span) if parameter.role.is_per_row() => Some((index, parameter, *span)),
        _ => None,
    })
}

#[inline]
pub(super) fn walks_in_place(isa: Isa, span: Span<'_>) -> bool {
    match (isa.lanes(), span.mapping.layout()) {
        (1, layout) => *layout == AnyLayout::Aos,
        (_, AnyLayout::Soa) => true,
        (_, AnyLayout::Aos) => matches!(span.mapping.slots(), [only] if only.size == only.block),
        (lanes, _) => (span.mapping.lanes() | span.first) & (lanes - 1) == 0,
    }
}

/// With a contest, that decides between the instruction set and one lane.
fn choose_isa(
    kernel: &'static Kernel,
    widest: Isa,
    rows: usize,
    arguments: &Arguments<'_>,
) -> (Isa, Option<&'static Contest>) {
    let suits =
        |isa: Isa| per_row_tables(kernel, arguments).all(|(.., span)| walks_in_place(isa, span));
    if suits(widest) {
        return (widest, None);
    }
    // One lane finds the rows of other layouts slowly.
    let is_aos = |(parameter, argument): (&Parameter, &Argument<'_, Span<'_>>)| match argument {
        Argument::Table(table) if parameter.role.is_per_row() || parameter.role == Role::Lookup => {
            matches!(table.mapping.layout(), AnyLayout::Aos)
        }
        _ => true,
    };
    if kernel.parameters.iter().zip(arguments).all(is_aos) {
        let staging = COST_OF_STAGING_A_LEAF * kernel.leaves_moved;
        if kernel.cost.saturating_sub(staging).saturating_mul(rows) < COST_OF_STAGES
            && rows < 2 * BOUT_ROWS
        {
            return (Isa::Scalar, None);
        }
        let bytes: usize =
            per_row_tables(kernel, arguments).map(|(_, p, _)| rows * p.schema.size()).sum();
        return (widest, Some(&kernel.contests[usize::from(bytes > NEAR_CACHE)]));
    }
    // Half the lanes in place beat all of them through a copy.
    let half =
        Isa::available().iter().find(|isa| 2 * isa.lanes() == widest.lanes() && isa.lanes() >= 8);
    (half.copied().filter(|&isa| suits(isa)).unwrap_or(widest), None)
}

/// All rows for a small launch. Otherwise several tasks for each thread, to even out their speeds.
fn rows_per_task(
    kernel: &Kernel,
    chunk: Option<u32>,
    rows: usize,
    arguments: &Arguments<'_>,
) -> usize {
    const TASKS_PER_THREAD: usize = 8;
    let work = kernel.cost.saturating_add(4 * kernel.leaves_moved).max(1);
    let is_small = chunk.is_none() && rows.saturating_mul(work) < 2 * WORK_PER_TASK;
    if is_small || rayon::current_num_threads() == 1 {
        return rows;
    }
    let least = WORK_PER_TASK / work;
    let even = || rows.div_ceil(TASKS_PER_THREAD * rayon::current_num_threads()).max(least);
    let share = chunk.map_or_else(even, |chunk| chunk as usize);
    // Each task counts in a histogram of its own.
    let histograms =
        kernel.parameters.iter().zip(arguments).filter(|(p, _)| p.role == Role::Histogram);
    let bins = histograms.filter_map(|(_, argument)| argument.table()).map(|bins| bins.len).sum();
    share.max(bins).next_multiple_of(DEPOSIT_ROWS)
}
