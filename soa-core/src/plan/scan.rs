//! Prefix sums over all rows of a table, of terms that the caller loads and to places of its choice.
//!
//! A block scans a *tile* of rows. It loads and stores them in the order of its threads, and in between
//! passes them through shared memory, so that each thread adds up rows that are neighbours. What comes
//! before a tile is found in one of three ways:
//!
//! | | dispatches | reads the terms |
//! |---|--:|---|
//! | there is one tile | 1 | once |
//! | 32-bit integers, where blocks may wait: by [look-back](look_back) | 2 | once |
//! | else: the sum of each tile, a scan of those by one block, and the tiles | 3 | twice |
//!
//! The order of the additions is that of the exclusive scan of a [`Builder::tree`] over
//! all rows, with subtrees of up to [`Reduction::LARGEST_SUBTREE`] rows. So it does not depend on
//! the tiles.

use std::hash::Hash;

use super::look_back::{Status, look_back, take_tile};
use super::term::Term;
use super::value::{Operand, Plan};
use crate::Schema;
use crate::compiler::builder::{Builder, Programs, Shared, TableParameter, Val};
use crate::kernel::accumulators::Reduction;

const THREADS: u32 = 256;

/// One kind of scan. Values that are equal write the same program.
pub(crate) trait Scan: Clone + Eq + Hash + 'static {
    /// Of its steps: the sums of the tiles, their scan, and the scan of the rows.
    const NAMES: [&'static str; 3];

    fn programs() -> &'static Programs<(Self, Phase)>;

    fn term(&self) -> Term;

    /// Declares its parameters. One that a block touches only in its own tile may be an `own_table`.
    fn declare<'a>(&'a self, b: &'a Builder) -> Box<dyn Ends<'a> + 'a>;
}

/// Where a scan's terms come from, and where its sums go.
pub(crate) trait Ends<'a> {
    /// The rows that are in use.
    fn len(&self) -> Val<'a>;

    fn load(&self, row: Val<'a>) -> Vec<Val<'a>>;

    /// Gets the sums without and with the term of `row`. Its block has by then loaded all of its terms.
    fn store(&self, row: Val<'a>, exclusive: &[Val<'a>], inclusive: &[Val<'a>]);

    /// One thread gets the sum of all terms, also if there is none.
    fn finish(&self, _total: &[Val<'a>]) {}
}

/// A step of a scan.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    OnlyTile,
    LookingBack,
    TileSums,
    TileStarts,
    FromStarts,
}

impl Plan {
    /// Adds the steps of `scan` over at most `rows` rows. It has an operand for each of its parameters.
    pub(crate) fn scan<S: Scan>(&mut self, scan: &S, rows: usize, operands: &[Operand]) {
        let (target, term, rows) = (self.target, scan.term(), rows.max(1));
        // wgpu has 16 KiB of shared memory.
        let tile = THREADS * if target.blocks_may_wait { 16 } else { 8 } / term.words();
        let program = |phase| {
            let [sums, starts, last] = S::NAMES;
            let name = match phase {
                Phase::TileSums => sums,
                Phase::TileStarts => starts,
                _ => last,
            };
            S::programs().get(name, target, (scan.clone(), phase), |b| {
                b.blocks(THREADS, tile);
                let writer = Writer { b, term, tile };
                match phase {
                    Phase::TileStarts => writer.tile_starts(),
                    Phase::TileSums => writer.tile_sums(&*scan.declare(b)),
                    _ => writer.tile(&*scan.declare(b), phase),
                }
            })
        };
        let (tiles, and) = (rows.div_ceil(tile as usize), |more| [operands, &[more]].concat());
        if tiles == 1 {
            self.step(program(Phase::OnlyTile), rows, operands);
        } else if target.blocks_may_wait && target.warp.is_some() && term == Term::Word {
            let statuses = self.statuses(tiles);
            self.step(program(Phase::LookingBack), rows, &and(statuses));
        } else {
            let sums = self.table(sums_schema(term), tiles + 1);
            self.step(program(Phase::TileSums), rows, &and(sums));
            self.step(program(Phase::TileStarts), 1, &[sums]);
            self.step(program(Phase::FromStarts), rows, &and(sums));
        }
    }
}

fn sums_schema(term: Term) -> &'static Schema {
    match term {
        Term::Word => Schema::of::<u32>(),
        Term::Pair => Schema::of::<u64>(),
        Term::Single => Schema::of::<f32>(),
        Term::Double => Schema::of::<f64>(),
    }
}

type Sum<'a> = Vec<Val<'a>>;

#[derive(Clone, Copy)]
struct Writer<'a> {
    b: &'a Builder,
    term: Term,
    /// Its rows.
    tile: u32,
}

/// A sum for each row of a tile and one more, in shared memory.
struct Staged<'a>(Vec<Shared<'a>>);

impl<'a> Staged<'a> {
    /// The gaps put the neighbouring rows of different threads into different banks.
    fn place(index: Val<'a>) -> Val<'a> {
        index + index / 32
    }

    fn load(&self, index: Val<'a>) -> Sum<'a> {
        let place = Self::place(index);
        self.0.iter().map(|part| part.load(place)).collect()
    }

    fn store(&self, index: Val<'a>, sum: &[Val<'a>]) {
        let place = Self::place(index);
        self.0.iter().zip(sum).for_each(|(part, &value)| part.store(place, value));
    }
}

impl<'a> Writer<'a> {
    fn sums(self) -> TableParameter<'a> {
        self.b.table("sums", sums_schema(self.term))
    }

    /// Each row of the tile that this thread loads and stores.
    fn striped(self) -> impl Iterator<Item = Val<'a>> {
        (0..self.tile).step_by(THREADS as usize).map(move |first| self.b.thread() + first)
    }

    /// Stages the terms of the `left` rows from `first` on, as far as the tile goes, and gives this
    /// thread's neighbouring ones. Those after the last row are arbitrary, and reach no row's sum.
    fn load(
        self,
        ends: &dyn Ends<'a>,
        first: Val<'a>,
        left: Val<'a>,
    ) -> (Staged<'a>, Vec<Sum<'a>>) {
        let (b, len, each) = (self.b, self.tile + self.tile / 32 + 1, self.tile / THREADS);
        let staged =
            Staged(self.term.types().iter().map(|&ty| b.shared("rows", ty, len)).collect());
        // With no branch between them, all loads are in flight at once.
        let terms = Vec::from_iter(self.striped().map(|nth| ends.load(first + nth.min(left - 1))));
        self.striped().zip(terms).for_each(|(nth, term)| staged.store(nth, &term));
        b.barrier();
        let own = (0..each).map(|nth| staged.load(b.thread() * each + nth)).collect();
        (staged, own)
    }

    /// The levels of the tree over a thread's `terms`, from those up to their sum.
    fn levels(self, terms: Vec<Sum<'a>>) -> Vec<Vec<Sum<'a>>> {
        let above = |level: &Vec<Sum<'a>>| {
            let pairs = level.chunks_exact(2).map(|pair| self.term.add(&pair[0], &pair[1]));
            (level.len() > 1).then(|| pairs.collect())
        };
        std::iter::successors(Some(terms), above).collect()
    }

    /// The exclusive sums of all threads' `terms`, and the sum of those. `start` gets that sum, and
    /// gives what comes before the first.
    fn scan(
        self,
        terms: Vec<Sum<'a>>,
        start: impl FnOnce(&[Val<'a>]) -> Sum<'a>,
    ) -> (Vec<Sum<'a>>, Sum<'a>) {
        let (mut levels, add) = (self.levels(terms), |a: &[_], b: &[_]| self.term.add(a, b));
        let tree = self.b.tree(&levels.pop().expect("a thread has terms")[0], &add);
        let first = tree.before(&start(&tree.total));
        let sums = levels.iter().rev().fold(vec![first], |above, level| {
            let pairs = above.into_iter().zip(level.iter().step_by(2));
            pairs.flat_map(|(before, left)| [before.clone(), add(&before, left)]).collect()
        });
        (sums, tree.total)
    }

    fn tile_sums(self, ends: &dyn Ends<'a>) {
        let Self { b, term, .. } = self;
        let (sums, first, len) = (self.sums(), b.first_row(), ends.len());
        b.when(first.lt(len), || {
            let own = self.levels(self.load(ends, first, len - first).1).concat();
            let total = b.reduce(&own[own.len() - 1], &|left, right| term.add(left, right));
            b.when(b.thread().eq(0), || term.store(sums, 0, b.block(), &total));
        });
    }

    /// Turns the sum of each tile into that of all before it, a largest subtree at a time.
    fn tile_starts(self) {
        let Self { b, term, tile } = self;
        let (sums, each) = (self.sums(), Reduction::LARGEST_SUBTREE as u32 / tile / THREADS);
        let carried = Vec::from_iter(term.zero(b).into_iter().map(|zero| b.var("carried", zero)));
        b.for_each(0, sums.len(), each * THREADS, |first| {
            let rows = Vec::from_iter((0..each).map(|nth| first + b.thread() * each + nth));
            let load = |&row: &Val<'a>| {
                // Another thread may be storing to the last row.
                let loaded =
                    Vec::from_iter(term.zero(b).into_iter().map(|zero| b.var("sum", zero)));
                b.when(row.lt(sums.len()), || {
                    loaded.iter().zip(term.load(sums, 0, row)).for_each(|(to, part)| to.set(part));
                });
                loaded.iter().map(|part| part.get()).collect()
            };
            let start = Vec::from_iter(carried.iter().map(|part| part.get()));
            let (starts, total) = self.scan(rows.iter().map(load).collect(), |_| start.clone());
            for (&row, sum) in rows.iter().zip(starts) {
                b.when(row.lt(sums.len()), || term.store(sums, 0, row, &sum));
            }
            carried.iter().zip(term.add(&start, &total)).for_each(|(to, part)| to.set(part));
        });
    }

    fn tile(self, ends: &dyn Ends<'a>, phase: Phase) {
        let Self { b, term, tile: rows } = self;
        let statuses =
            (phase == Phase::LookingBack).then(|| b.table("statuses", Schema::of::<Status>()));
        let starts = (phase == Phase::FromStarts).then(|| self.sums());
        let tile = statuses.map_or_else(|| b.block(), take_tile);
        let (first, len, is_first) = ((tile * rows).named("first"), ends.len(), b.thread().eq(0));
        b.when(is_first & (tile | len).eq(0), || ends.finish(&term.zero(b)));
        b.when(first.lt(len), || {
            let (left, mut start) = ((len - first).named("left"), term.zero(b));
            let (staged, terms) = self.load(ends, first, left);
            let (sums, total) = self.scan(terms, |total| {
                if let Some(statuses) = statuses {
                    let before =
                        look_back(statuses, (tile, total[0]), || b.number(0), |a, b| a + b);
                    start = b.broadcast(&[before]);
                } else if let Some(starts) = starts {
                    start = term.load(starts, 0, tile);
                }
                start.clone()
            });
            // A thread overwrites only the terms that it has read itself.
            let own = b.thread() * (rows / THREADS);
            (0..).zip(sums).for_each(|(nth, sum): (u32, _)| staged.store(own + nth, &sum));
            b.when(is_first, || {
                let next = starts.map(|starts| term.load(starts, 0, tile + 1));
                staged.store(b.number(rows), &next.unwrap_or_else(|| term.add(&start, &total)));
            });
            b.barrier();
            for nth in self.striped() {
                b.when(nth.lt(left), || {
                    ends.store(first + nth, &staged.load(nth), &staged.load(nth + 1));
                });
            }
            b.when(is_first & left.le(rows), || ends.finish(&staged.load(left)));
        });
    }
}
