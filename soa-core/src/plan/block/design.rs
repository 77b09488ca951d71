//! How a kernel that has accumulators is run: the shape of its blocks, and how its lists get their places.

use super::words::slots;
use crate::compiler::ir::{ExprKind, Program, Stmt, Style, Target};
use crate::compiler::recorder::Pass;
use crate::compiler::{CompiledKernel, Kernel, Parameter};
use crate::kernel::Role;
use crate::layout::Segmentation;
use crate::plan::call::{Call, Given};
use crate::scalar::PrimitiveType;

/// The threads in a block, by default.
const THREADS: u32 = 256;

/// A thread has up to this many rows at once, as long as their operations and the words that they
/// keep in registers stay within the next two figures. A launch shape may ask for twice as much of each.
const MOST_ROWS_AT_ONCE: usize = 8;
const MOST_OPERATIONS: usize = 2048;
const MOST_WORDS: usize = 64;

/// Histograms get shared memory for at least this many bins, so that small ones share a program.
const FEWEST_SHARED_BINS: usize = 1024;

/// Likewise the slots of what is accumulated to by index. That goes to shared memory only if a block has
/// so many rows for each slot, since it then visits them all.
const FEWEST_SHARED_SLOTS: usize = 32;
const ROWS_FOR_A_SLOT: usize = 2;

/// A block that counts in shared memory takes more turns, as long as this many blocks are left.
const FEWEST_BLOCKS: usize = 1024;

/// The length of an unordered list overshoots its capacity by what the running threads have no room
/// for. A larger list is filled in order, since its length could wrap around.
const MOST_UNORDERED: usize = 1 << 31;

/// How the records of a tile find their places in the lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::plan) enum Placing {
    /// The tile counts them, and asks the tiles before it.
    LookBack,
    /// An earlier dispatch has counted those of all tiles.
    CountPass,
    /// With one atomic for the tile.
    EachTile,
    /// With one atomic for each. So it is also for a kernel that has no lists, and needs no count pass.
    EachRecord,
}

/// All that a kernel's block programs depend on, besides the kernel and the target.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::plan) struct Design {
    pub style: Style,
    pub placing: Placing,
    /// Whether a row keeps its records in registers until their places are known.
    pub keeps_records: bool,
    pub threads: u32,
    /// The rows that a thread has in one tile.
    pub rows_at_once: u32,
    /// The tiles that a block does, one after the other.
    pub turns: u32,
    /// The histograms that are filled in shared memory, each with the bins that it gets there.
    pub shared_bins: Vec<(usize, u32)>,
    /// Likewise what is accumulated to by index, with its slots.
    pub shared_slots: Vec<(usize, u32)>,
    /// The lists that also get each row's offsets.
    pub jagged: Vec<usize>,
}

impl Design {
    /// `needs_count_pass` says whether an accumulator that is no list does.
    pub(in crate::plan) fn of(call: &Call, target: Target, needs_count_pass: bool) -> Self {
        let with_role = |role| {
            let all = call.kernel.parameters.iter().zip(&call.given).enumerate();
            all.filter(move |(_, (parameter, _))| parameter.role == role)
                .map(|(index, (_, given))| (index, given))
        };
        let lists = || with_role(Role::Append);
        let is_ordered = lists()
            .any(|(_, list)| !list.is_unordered || list.is_jagged || list.len > MOST_UNORDERED);
        // Two passes must take the same branches, and a compiler that may fuse does so in each in its
        // own way. An ordered list has the same records on every device, however many passes it takes.
        let style = if is_ordered || needs_count_pass { Style::Exact } else { call.style };
        let recorded = call.kernel.compiled(style, Pass::Write);
        let kept =
            kept_words(recorded, &recorded.program.body).filter(|&words| words <= MOST_WORDS);
        let keeps_records = lists().next().is_some() && kept.is_some();
        let threads = call.shape.block.unwrap_or(THREADS);
        let may_look_back =
            target.blocks_may_wait && target.warp.is_some_and(|warp| warp <= threads);
        let placing = match is_ordered {
            _ if needs_count_pass => Placing::CountPass,
            true if may_look_back && (keeps_records || counts_alongside(call.kernel)) => {
                Placing::LookBack
            }
            true => Placing::CountPass,
            false if keeps_records => Placing::EachTile,
            false => Placing::EachRecord,
        };
        let alignment = alignment(call, target);
        let mut design = Self {
            style,
            placing,
            keeps_records,
            threads: threads.min(alignment),
            rows_at_once: rows_at_once(recorded, kept.unwrap_or(0), call.shape.rows_per_thread),
            turns: 1,
            shared_bins: Vec::new(),
            shared_slots: Vec::new(),
            jagged: lists().filter(|(_, list)| list.is_jagged).map(|(index, _)| index).collect(),
        };
        design.rows_at_once = design.rows_at_once.min(alignment / design.threads);
        while design.shared_bytes(recorded, target) > target.shared_bytes as usize {
            *if design.rows_at_once > 1 {
                &mut design.rows_at_once
            } else {
                &mut design.threads
            } /= 2;
        }
        for (index, histogram) in with_role(Role::Histogram) {
            let bins = histogram.len.next_power_of_two().max(FEWEST_SHARED_BINS);
            if design.shared_bytes(recorded, target) + 4 * bins <= target.shared_bytes as usize {
                design.shared_bins.push((index, bins as u32));
            }
        }
        let turns = match call.shape.rows_per_thread {
            // A tile that waited for its block's turn would hold up all later ones.
            _ if placing == Placing::LookBack => 1,
            Some(rows) => rows / design.rows_at_once,
            None => {
                let spare = call.rows / design.tile() as usize / FEWEST_BLOCKS;
                4u32.pow(spare.clamp(1, 16).ilog(4))
            }
        };
        let turns = turns.min(alignment / design.tile());
        for (index, (parameter, given)) in
            call.kernel.parameters.iter().zip(&call.given).enumerate()
        {
            let Some((slots, words)) = slots(parameter, given.len) else { continue };
            let room = slots.next_power_of_two().max(FEWEST_SHARED_SLOTS);
            let bytes = design.shared_bytes(recorded, target) + 4 * room * words as usize;
            if ROWS_FOR_A_SLOT * slots <= (turns * design.tile()) as usize
                && bytes <= target.shared_bytes as usize
            {
                design.shared_slots.push((index, room as u32));
            }
        }
        // An exact sum has a loop of its own, for rare carries.
        let turns_pay = !design.shared_slots.is_empty()
            || !design.shared_bins.is_empty() && !loops(&recorded.program);
        let takes_turns = turns_pay || call.shape.rows_per_thread.is_some();
        Self { turns: if takes_turns { turns } else { 1 }, ..design }
    }

    /// The rows that a block has at once.
    pub(in crate::plan) fn tile(&self) -> u32 {
        self.threads * self.rows_at_once
    }

    /// The most that its programs take.
    fn shared_bytes(&self, recorded: &CompiledKernel, target: Target) -> usize {
        // The trees over the threads need an array for each type, and one for counts or rows.
        let totals = recorded.parameters.iter().filter(|p| matches!(p.role, Role::Reduce(_)));
        let mut types =
            Vec::from_iter(totals.map(|total| total.schema.leaves()[0].ty().primitive()));
        let has_tree =
            !types.is_empty() || recorded.parameters.iter().any(|p| p.role == Role::Append);
        types.sort_by_key(|&ty| ty as u8);
        types.dedup();
        let bytes = 4 + types.into_iter().map(PrimitiveType::size).sum::<usize>();
        let warp = target.warp.filter(|&width| width <= self.threads).unwrap_or(1);
        let trees = bytes * (self.threads / warp) as usize * 5 / 4;
        let exchange = if self.rows_at_once > 1 { self.tile() as usize * 33 / 32 } else { 0 };
        let bins: usize = self.shared_bins.iter().map(|&(_, bins)| bins as usize).sum();
        let words = self.shared_slots.iter().filter_map(|&(index, room)| {
            Some((room * slots(&recorded.parameters[index], 0)?.1) as usize)
        });
        const SINGLE_VALUES: usize = 256;
        4 * (bins + words.sum::<usize>())
            + if has_tree { trees + 4 * exchange + SINGLE_VALUES } else { 0 }
    }
}

/// The threads of a step that merges or scans the results of tiles, and the results that each takes.
pub(in crate::plan) fn step_shape(target: Target) -> [u32; 2] {
    let rows = scratch_alignment(target).min(16 * THREADS);
    [rows.min(THREADS), rows.div_ceil(THREADS)]
}

/// The most bytes in a row of a scratch table: those of an extreme of 64 bits.
const MOST_SCRATCH_BYTES: usize = 16;

/// A power of two that divides the rows of each segment of a scratch table.
fn scratch_alignment(target: Target) -> u32 {
    1 << (target.segment_bytes / MOST_SCRATCH_BYTES).clamp(2, Segmentation::TILE).ilog2()
}

/// The most rows of a block, such that they are in one segment of each table.
fn alignment(call: &Call, target: Target) -> u32 {
    let is_cut = call.rows > target.segment_bytes / MOST_SCRATCH_BYTES;
    let scratch = if is_cut { scratch_alignment(target) } else { Given::ONE_SEGMENT };
    let all = call.kernel.parameters.iter().zip(&call.given);
    let walked = all.filter(|(parameter, given)| parameter.role.is_per_row() || given.is_jagged);
    walked.map(|(_, given)| given.alignment).fold(scratch, u32::min)
}

/// The words that hold all records of a row and say which it has pushed, unless it pushes in a loop.
fn kept_words(recorded: &CompiledKernel, block: &[Stmt]) -> Option<usize> {
    let lists = || recorded.parameters.iter().filter(|parameter| parameter.role == Role::Append);
    let each = block.iter().map(|stmt| match stmt {
        &Stmt::LeftOut(list) => lists().nth(list).map(|list| 1 + words(list, |_| true)),
        Stmt::If(_, then, otherwise) => {
            Some(kept_words(recorded, then)? + kept_words(recorded, otherwise)?)
        }
        Stmt::Loop(body) => kept_words(recorded, body).filter(|&words| words == 0),
        _ => Some(0),
    });
    each.sum()
}

fn words(parameter: &Parameter, counts: impl Fn(usize) -> bool) -> usize {
    let leaves = parameter.schema.leaves().iter().enumerate();
    leaves.filter(|&(leaf, _)| counts(leaf)).map(|(_, leaf)| leaf.ty().size().div_ceil(4)).sum()
}

/// Whether one program can have the count pass and then the write pass. The first must change no
/// item of a list, and the two must not take twice the local memory.
fn counts_alongside(kernel: &Kernel) -> bool {
    let counting = kernel.compiled(Style::Exact, Pass::Count);
    let is_changed = |list: &Parameter| list.role == Role::ListMut && list.is_written();
    !counting.parameters.iter().any(is_changed) && counting.program.local_bytes() == 0
}

fn loops(program: &Program) -> bool {
    program.any_stmt(|stmt| matches!(stmt, Stmt::Loop(_)))
}

/// Several rows let a thread wait for several loads at once, and share the cost of the barriers.
/// A row that loops does enough by itself.
fn rows_at_once(recorded: &CompiledKernel, kept_words: usize, wanted: Option<u32>) -> u32 {
    let (program, mut operations) = (&recorded.program, 1);
    Stmt::walk(&program.body, &mut |stmt| {
        stmt.walk_exprs(|expr| {
            operations +=
                usize::from(!matches!(expr.kind, ExprKind::Value(_) | ExprKind::Literal(_)));
        });
    });
    let live = recorded.parameters.iter().map(|parameter| match parameter.role {
        Role::Reduce(_) => words(parameter, |_| true),
        role if role.is_per_row() => words(parameter, |leaf| {
            parameter.access[leaf].loaded && !parameter.access[leaf].written
        }),
        _ => 0,
    });
    let live = 1.max(kept_words + live.sum::<usize>());
    let most = MOST_ROWS_AT_ONCE.min(MOST_OPERATIONS / operations).min(MOST_WORDS / live);
    let most = 1 << most.max(1).ilog2();
    match wanted {
        _ if program.local_bytes() > 0 => 1,
        Some(rows) => rows.min(2 * most),
        None if loops(program) => 1,
        None => most,
    }
}
