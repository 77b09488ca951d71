//! A whole launch: picks the instruction set, shares the rows among threads, and gathers their results.

use std::ops::Range;
use std::sync::Arc;

use super::appended::Appended;
use super::autotuning::{Autotuner, Choice, TRIAL_ROWS};
use super::indexed;
use super::inner_loop::RowFault;
use super::job::{Job, NEAR_CACHE};
use super::log::PARTIAL_ROWS;
use super::partial::Partials;
use super::task::{Task, walks_in_place};
use super::threads::each_task;
use crate::backend::AosRows;
use crate::kernel::Role;
use crate::scalar::isa::{Isa, MOST_LANES};
use crate::stack::with_room;

/// The work, in the units of `Program::cost`, that is worth waking another thread for.
const WORK_PER_TASK: usize = 1 << 20;

/// What setting up the tiles of a launch costs.
const COST_OF_TILES: usize = 4000;

/// How the rows of a launch are computed.
enum Way {
    /// With this instruction set, which suits the layouts best.
    Only(Isa),
    /// On AoS, or with lists or large arrays: in SIMD lanes, or else a row at a time.
    Aos { simd: bool },
    /// There, whichever of those is faster.
    Autotuned(Arc<Choice>),
}

/// Runs `job` with the instruction set `widest`, or a narrower one that suits the layouts better.
/// Lists are left to the caller. After a fault, no total has changed.
///
/// # Safety
///
/// The arguments match the kernel's parameters in role and record, per-row tables have the job's
/// rows, and nothing else uses the tables that the kernel may write. The offsets of each list
/// parameter are those of a `Lists` with its items. The argument for an `Append` that grows is a
/// whole table, whose spare rows may be written.
pub(crate) unsafe fn launch(
    job: &Job<'_>,
    widest: Isa,
    autotuner: Option<&Autotuner>,
) -> Result<(Appended, AosRows), RowFault> {
    const { assert!(TRIAL_ROWS == PARTIAL_ROWS) };
    let way = choose_way(job, widest, autotuner);
    let weight = if has_few_long_rows(job) {
        1 << job.list_weight().min(TRIAL_ROWS / 2 / MOST_LANES).ilog2()
    } else {
        1
    };
    let here = |rows: Range<usize>, (partials, counts): &mut (Partials, AosRows)| {
        // SAFETY: the caller's promise.
        *partials = unsafe { Partials::new(job, rows.clone()) };
        // SAFETY: the caller's promise, and each row is in one task.
        let mut run = |isa, rows| unsafe { Task { job, isa }.run(rows, partials) };
        let mut run_aos = |simd: bool, rows: Range<usize>| {
            *(if simd { &mut counts.simd } else { &mut counts.one_lane }) += rows.len() as u64;
            run(if simd { widest } else { Isa::Scalar }, rows)
        };
        let outcome = match &way {
            Way::Aos { simd } => run_aos(*simd, rows.clone()),
            Way::Autotuned(choice) => choice.run(rows.clone(), weight, run_aos),
            Way::Only(isa) => run(*isa, rows.clone()),
        };
        // SAFETY: the caller's promise.
        outcome.inspect_err(|_| unsafe { partials.undo(job) })?;
        // SAFETY: the caller's promise.
        unsafe { partials.end_block(job, rows.end, true) };
        Ok(())
    };
    let stack = job.kernel.stack_for(widest.lanes());
    let task = |rows: Range<usize>, results: &mut _| with_room(stack, || here(rows, results));

    let share = rows_per_task(job);
    let mut all = <(Partials, AosRows)>::default();
    if share >= job.rows {
        task(0..job.rows, &mut all)?;
    } else {
        let nth_task = |nth: usize| {
            let mut results = Default::default();
            task(nth * share..job.rows.min((nth + 1) * share), &mut results).map(|()| results)
        };
        let mut tasks = each_task(job.rows.div_ceil(share), nth_task)?.into_iter();
        all = tasks.next().expect("there are several");
        for (later, counts) in tasks {
            all.0.extend(later);
            all.1 += counts;
        }
    }
    // SAFETY: the caller's promise.
    unsafe { all.0.deliver(job) };
    Ok((Appended(all.0), all.1))
}

fn choose_way(job: &Job<'_>, widest: Isa, autotuner: Option<&Autotuner>) -> Way {
    let suits = |isa: Isa| job.per_row_tables().all(|(.., span)| walks_in_place(isa, span));
    // Lanes reach the items of lists and of large arrays one by one, so they may lose in any layout.
    let may_lose = (job.native.has_lists || job.native.has_large_arrays) && widest.lanes() > 1;
    if suits(widest) && !may_lose {
        return Way::Only(widest);
    }
    // One lane finds the rows of other layouts slowly.
    let mut read = job.tables().filter(|(_, p, _)| p.role.is_per_row() || p.role == Role::Lookup);
    if !may_lose && !read.all(|(.., table)| table.mapping.properties().rows_are_structs) {
        // Half the lanes in place beat all of them through a copy.
        let is_half = |isa: &Isa| 2 * isa.lanes() == widest.lanes() && isa.lanes() >= 8;
        let half = Isa::available().iter().copied().find(is_half);
        return Way::Only(half.filter(|&isa| suits(isa)).unwrap_or(widest));
    }
    let gain = job.native.cost.saturating_sub(job.native.copying_cost).saturating_mul(job.rows);
    match job.shape.simd {
        Some(simd) => Way::Aos { simd },
        None if gain < COST_OF_TILES && job.rows * job.list_weight() < TRIAL_ROWS => {
            Way::Aos { simd: false }
        }
        None => {
            let row: usize = job.per_row_tables().map(|(_, p, _)| p.schema.size()).sum();
            Way::Autotuned(Autotuner::choice(autotuner, job.kernel, job.rows * row > NEAR_CACHE))
        }
    }
}

/// Whether tasks and trials have fewer rows than usual, since those have long lists. Accumulators
/// need their usual blocks of rows.
fn has_few_long_rows(job: &Job<'_>) -> bool {
    job.list_weight() > 1 && !job.tables().any(|(_, p, _)| p.role.is_accumulator())
}

/// All rows for a small launch. Otherwise several tasks for each thread, to even out their speeds.
fn rows_per_task(job: &Job<'_>) -> usize {
    const TASKS_PER_THREAD: usize = 8;
    let (rows, chunk) = (job.rows, job.shape.chunk);
    let work = job
        .native
        .cost
        .saturating_mul(job.list_weight())
        .saturating_add(job.native.copying_cost)
        .max(1);
    let is_small = chunk.is_none() && rows.saturating_mul(work) < 2 * WORK_PER_TASK;
    if is_small || rayon::current_num_threads() == 1 {
        return rows;
    }
    let least = WORK_PER_TASK / work;
    let even = || rows.div_ceil(TASKS_PER_THREAD * rayon::current_num_threads()).max(least);
    let share = chunk.map_or_else(even, |chunk| chunk as usize);
    // Merging a task's slots costs about as much as that many rows.
    let slots: usize = job.tables().map(|(_, p, table)| indexed::slots(p.role, table.len)).sum();
    let for_slots = (32 * slots).min(rows.div_ceil(rayon::current_num_threads())).max(slots);
    let share = if chunk.is_none() { share.max(for_slots) } else { share.max(slots) };
    // Each task counts in a histogram of its own.
    let histograms = job.tables().filter(|(_, parameter, _)| parameter.role == Role::Histogram);
    let granule = if has_few_long_rows(job) { MOST_LANES } else { PARTIAL_ROWS };
    share.max(histograms.map(|(.., bins)| bins.len).sum()).max(1).next_multiple_of(granule)
}
