//! Append: where the records of a tile's rows go, and how they get there.

use super::tile::Tile;
use crate::compiler::builder::{TableParameter, Val, Var};
use crate::compiler::ir::{AtomicOp, ExprKind, Stmt};
use crate::plan::look_back::look_back;

/// A list, and the tables that serve it. Each way of placing records uses only some of them.
#[derive(Clone, Copy)]
pub(super) struct List<'a> {
    pub items: TableParameter<'a>,
    /// How many lists come before it.
    pub nth: usize,
    /// For each row, where its records start, and for a jagged list where they end.
    pub places: TableParameter<'a>,
    pub tiles: Tiles<'a>,
    pub counter: TableParameter<'a>,
    pub is_jagged: bool,
}

/// What a list has for each tile.
#[derive(Clone, Copy)]
pub(super) enum Tiles<'a> {
    /// Its status.
    LookBack(TableParameter<'a>),
    /// Its count after a count pass, and where it starts in the write pass that follows.
    Counted(TableParameter<'a>),
    /// Nothing.
    Unordered,
}

impl<'a> List<'a> {
    /// The place of each row's first record, given its count. In a tile whose rows keep their
    /// records, the counts are too small to wrap around. `len` is the length of the tables.
    pub(super) fn place(
        self,
        (tile, len): (&Tile<'a>, Val<'a>),
        counts: &[Val<'a>],
        are_small: bool,
    ) -> Vec<Val<'a>> {
        let (b, capacity) = (tile.b, self.items.len());
        let (starts, count) = scan(tile, counts, are_small);
        let first = match self.tiles {
            Tiles::Counted(tiles) => tiles.load(0, tile.index),
            Tiles::LookBack(statuses) => {
                let held = || self.counter.load(0, 0);
                let before = look_back(statuses, (tile.index, count), held, Val::saturating_add);
                // By now the first tile has read the counter.
                b.when(b.thread().eq(0) & tile.index.eq((len - 1) / tile.len()), || {
                    self.counter.store(0, 0, before.saturating_add(count).min(capacity));
                });
                b.broadcast(&[before])[0]
            }
            Tiles::Unordered => {
                let claim = || self.claim(count, capacity);
                b.broadcast(&[b.when_or(b.thread().eq(0) & count.ne(0), claim, 0)])[0]
            }
        };
        let place = |&start| first.saturating_add(start).min(capacity).named("place");
        let places = Vec::from_iter(starts.iter().map(place));
        if self.is_jagged {
            self.store_places(tile, &places, counts, capacity);
        }
        places
    }

    fn claim(self, count: Val<'a>, capacity: Val<'a>) -> Val<'a> {
        let before = self.counter.atomic(AtomicOp::Add, 0, 0, count);
        // Gives back what does not fit, so that the length stays near the capacity and never wraps around.
        let excess = count.saturating_sub(capacity.saturating_sub(before));
        let b = count.b;
        b.when(excess.ne(0), || _ = self.counter.atomic(AtomicOp::Add, 0, 0, b.number(0) - excess));
        before
    }

    /// Ends a count pass. Rows that will keep their records count them again, and need no places.
    pub(super) fn store_counts(self, tile: &Tile<'a>, counts: &[Val<'a>], keep_records: bool) {
        let b = tile.b;
        let count = if keep_records {
            let own = counts.iter().fold(b.number(0), |sum, &count| sum + count);
            b.reduce(&[own], &|left, right| vec![left[0] + right[0]])[0]
        } else {
            let (starts, count) = scan(tile, counts, false);
            self.store_places(tile, &starts, counts, b.number(u32::MAX));
            count
        };
        self.store_count(tile, count);
    }

    pub(super) fn store_count(self, tile: &Tile<'a>, count: Val<'a>) {
        let Tiles::Counted(tiles) = self.tiles else { unreachable!("this is a count pass") };
        tile.b.when(tile.b.thread().eq(0), || tiles.store(0, tile.index, count));
    }

    /// The rows beyond a list's length get places too, since a later step adds to all.
    fn store_places(self, tile: &Tile<'a>, starts: &[Val<'a>], counts: &[Val<'a>], limit: Val<'a>) {
        for ((&(row, _), &start), &count) in tile.rows.iter().zip(starts).zip(counts) {
            tile.b.when(row.lt(tile.b.rows()), || {
                self.places.store(0, row, start);
                if self.is_jagged {
                    self.places.store(1, row, start.saturating_add(count).min(limit));
                }
            });
        }
    }

    /// `stmt` of a count pass, which sets `count` if it hands in the row's count.
    pub(super) fn count_in(self, count: Var<'a>, stmt: Stmt) -> Stmt {
        match stmt {
            Stmt::StoreAt(at, [_, value]) if at.parameter == self.places.parameter => {
                Stmt::Assign(count.id, value)
            }
            other => other,
        }
    }

    /// Has `stmt` of a write pass take `place` for the row's first.
    pub(super) fn start_at(self, place: Val<'a>, stmt: &mut Stmt) {
        stmt.walk_exprs_mut(|expr| {
            if matches!(expr.kind, ExprKind::Gather(at, _) if at.parameter == self.places.parameter)
            {
                *expr = place.expr();
            }
        });
    }
}

/// For each of the thread's rows the sum of the `counts` of the tile's earlier rows, and that of all.
fn scan<'a>(tile: &Tile<'a>, counts: &[Val<'a>], are_small: bool) -> (Vec<Val<'a>>, Val<'a>) {
    let (starts, count) = scan_blocked(&tile.blocked(counts), are_small);
    (tile.striped(&starts), count)
}

/// The same, of consecutive counts in each thread. The sums saturate.
pub(super) fn scan_blocked<'a>(counts: &[Val<'a>], are_small: bool) -> (Vec<Val<'a>>, Val<'a>) {
    let b = counts[0].b;
    let add =
        |left: Val<'a>, right| if are_small { left + right } else { left.saturating_add(right) };
    let mut sum = b.number(0);
    let own = Vec::from_iter(counts.iter().map(|&count| {
        let before = sum;
        sum = add(sum, count);
        before
    }));
    let merge = |left: &[Val<'a>], right: &[Val<'a>]| vec![add(left[0], right[0])];
    let tree = b.tree(&[sum], &merge);
    let before = tree.before(&[b.number(0)])[0];
    (own.into_iter().map(|own| add(before, own)).collect(), tree.total[0])
}
