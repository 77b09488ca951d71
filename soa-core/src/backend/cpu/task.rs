//! One thread's rows of a launch: in place where the inner loop can walk them, and else through tiles.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::cursor::Cursor;
use super::inner_loop::RowFault;
use super::job::{Job, NEAR_CACHE};
use super::loop_order::{self, LoopOrder};
use super::partial::Partials;
use super::tile::{self, Tile};
use crate::backend::Argument;
use crate::compiler::Parameter;
use crate::kernel::{MOST_PARAMETERS, Role};
use crate::scalar::isa::Isa;
use crate::table::Span;

/// How far ahead of the rows in hand memory is prefetched, in bytes.
const AHEAD: usize = 4096;

pub(super) struct Task<'a> {
    pub job: &'a Job<'a>,
    pub isa: Isa,
}

/// How a per-row table is walked.
#[derive(Clone, Copy, Default)]
struct Access {
    is_in_place: bool,
    is_prefetched: bool,
}

/// Whether the inner loop for `isa` can reach the rows where they are.
#[inline]
pub(super) fn walks_in_place(isa: Isa, span: Span<'_>) -> bool {
    let (mapping, properties) = (span.mapping, span.mapping.properties());
    match isa.lanes() {
        1 => properties.rows_are_structs,
        _ if !properties.has_ordered_columns => false,
        _ if properties.is_single_block => true,
        // Structs of one leaf are a column.
        _ if properties.rows_are_structs => {
            matches!(mapping.strides(), [only] if only.size == only.block)
        }
        lanes => (mapping.lanes() | span.first) & (lanes - 1) == 0,
    }
}

/// Processors prefetch columns by themselves, but foresee neither the jumps within a block nor a
/// tile's bursts.
fn needs_prefetching(parameter: &Parameter, table: Span<'_>) -> bool {
    let leaves = parameter.schema.leaves();
    let touched = parameter.leaves(|leaf| leaf.loaded || leaf.written);
    table.len * parameter.schema.size() > NEAR_CACHE
        && table.mapping.properties().is_array_of_blocks
        && 2 * touched.map(|leaf| leaves[leaf].ty().size()).sum::<usize>()
            >= parameter.schema.size()
}

impl Task<'_> {
    /// # Safety
    ///
    /// As for [`launch`](super::launch()), and `rows` are this thread's. They start at a multiple of
    /// [`tile::ROWS`], and follow those that `partials` has seen. Without accumulators, any multiple
    /// of the lanes will do.
    pub(super) unsafe fn run(
        &self,
        rows: Range<usize>,
        partials: &mut Partials,
    ) -> Result<(), RowFault> {
        let lanes = self.isa.lanes();
        let tail = rows.end - (rows.len() & (lanes - 1));
        let sample = (rows.start, tile::ROWS.min(tail - rows.start));
        // SAFETY: the caller's promise.
        unsafe {
            let sorts = loop_order::pays(self.job, lanes, sample);
            let is_tiled = |span: Span<'_>| sorts || !walks_in_place(self.isa, span);
            self.walk(rows.start..tail, partials, is_tiled, sorts)?;
            // A register that is partly past the end must not touch the table.
            self.walk(tail..rows.end, partials, |_| true, false)
        }
    }

    /// # Safety
    ///
    /// As for `run`. Unless all tables are tiled, the rows are whole registers. If it `sorts` each
    /// tile's rows, both hold.
    #[inline(always)]
    unsafe fn walk(
        &self,
        rows: Range<usize>,
        partials: &mut Partials,
        is_tiled: impl Fn(Span<'_>) -> bool,
        sorts: bool,
    ) -> Result<(), RowFault> {
        if rows.is_empty() {
            return Ok(());
        }
        let (job, mut tiles) = (self.job, Vec::new());
        let mut cursors = ArrayVec::<Cursor, MOST_PARAMETERS>::new();
        let mut accesses = [Access::default(); MOST_PARAMETERS];
        for (index, (parameter, argument)) in
            job.kernel.parameters.iter().zip(job.arguments).enumerate()
        {
            cursors.push(Cursor::UNUSED);
            match *argument {
                Argument::Uniform(value) => cursors[index] = Cursor::uniform(value),
                Argument::Table(table)
                    if matches!(parameter.role, Role::Lookup | Role::Read(_)) =>
                {
                    cursors[index] = match job.cached.iter().find(|(at, _)| *at == index) {
                        Some((_, cached)) => Cursor::cached_lookup(table, cached),
                        None => Cursor::lookup(table),
                    };
                }
                Argument::Table(items) if parameter.role.is_list_items() => {
                    assert_eq!(items.first, 0, "the items of lists are a whole table");
                    cursors[index] = Cursor::lookup(items);
                }
                Argument::Table(table) if parameter.role.is_per_row() => {
                    let is_prefetched = needs_prefetching(parameter, table);
                    accesses[index] = Access { is_in_place: !is_tiled(table), is_prefetched };
                    if !accesses[index].is_in_place {
                        tiles.push((index, Tile::new(parameter, table, self.isa)));
                    }
                }
                Argument::Table(_) => {}
            }
        }
        let step = match tiles.is_empty() {
            true => rows.len(),
            false if sorts => tile::ROWS,
            false => tile::rows_that_fit(job.native.bytes_moved),
        };
        let (mut first, block) = (rows.start, partials.block_rows());
        while first < rows.end {
            let len = step.min(rows.end - first).min(block - (first & (block - 1)));
            partials.set_cursors(job, &mut cursors);
            // SAFETY: the caller's promise.
            unsafe { self.step(&mut cursors, &mut tiles, &accesses, first..first + len, sorts) }?;
            first += len;
            if first & (block - 1) == 0 {
                // SAFETY: the caller's promise.
                unsafe { partials.end_block(job, first, false) };
            }
        }
        Ok(())
    }

    /// Fills the tiles, calls the inner loop once, and writes the tiles back.
    ///
    /// # Safety
    ///
    /// The rows are this thread's, and `cursors` lacks only the per-row tables. Each of those has a
    /// tile, with room for the rows, or else `walks_in_place`, and then the rows are whole registers.
    unsafe fn step(
        &self,
        cursors: &mut [Cursor],
        tiles: &mut [(usize, Tile<'_>)],
        accesses: &[Access; MOST_PARAMETERS],
        rows: Range<usize>,
        sorts: bool,
    ) -> Result<(), RowFault> {
        let (job, first, len, lanes) = (self.job, rows.start, rows.len(), self.isa.lanes());
        // SAFETY: the caller's promise.
        unsafe {
            for (index, tile) in &mut *tiles {
                cursors[*index] = tile.fill(first, len, (len + lanes - 1) & !(lanes - 1));
            }
            for (index, _, table) in job.per_row_tables() {
                let (table, Access { is_in_place, is_prefetched }) =
                    (table.part(first, len), accesses[index]);
                if is_in_place {
                    cursors[index] = Cursor::table(table);
                }
                if is_prefetched {
                    let (rows, bytes) = if is_in_place { (0, AHEAD) } else { (len, 0) };
                    cursors[index].prefetch(table, rows, bytes, lanes);
                }
            }
            let order = sorts.then(|| LoopOrder::new(job, first, len));
            if let Some(order) = &order {
                tiles.iter_mut().for_each(|(_, tile)| tile.sort(order));
            }
            match ((job.native.inner_loop)(self.isa, cursors, rows.clone(), job.first_row), &order)
            {
                // The tables are as they were, so the rows in their own order find the lowest to fault.
                (Err(_), Some(_)) => return self.step(cursors, tiles, accesses, rows, false),
                (Ok(()), Some(order)) => tiles.iter_mut().for_each(|(_, tile)| tile.unsort(order)),
                (outcome, None) => outcome?,
            }
            tiles.iter().for_each(|(_, tile)| tile.drain(first, len));
        }
        Ok(())
    }
}
