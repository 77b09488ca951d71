//! Decoupled look-back (Merrill and Garland, 2016): how a block learns the sum of all tiles before its
//! own while they are still running. Only for a target whose blocks may wait, and have warps.
//!
//! A block publishes its tile's own sum as soon as it has it. It then goes back over the earlier tiles,
//! a warp of them at a time, until it finds one that has published the sum of all up to itself, and
//! publishes the same.

use super::value::{Operand, Plan};
use crate::compiler::builder::{Programs, TableParameter, Val};
use crate::compiler::ir::AtomicOp;
use crate::scalar::PrimitiveType::{U32, U64};
use crate::{Record, Schema};

/// What a tile tells later ones. All starts as 0.
#[derive(Clone, Copy, Record)]
pub(super) struct Status {
    /// A sum in the low half, and what it covers in the high one. So the two are seen together.
    sum: u64,
    /// In the first row, how many tiles have been taken.
    taken: u32,
}

const SUM: usize = 0;
const TAKEN: usize = 1;

/// What a sum covers: the tile alone, or it and all before it.
const OWN: u32 = 1;
const ALL: u32 = 2;

impl Plan {
    /// Adds a step that clears a table of so many [`Status`]es, which then serves one step.
    pub(super) fn statuses(&mut self, tiles: usize) -> Operand {
        static PROGRAMS: Programs<()> = Programs::new();
        let compiled = PROGRAMS.get("clear_statuses", self.target, (), |b| {
            let statuses = b.own_table("statuses", Schema::of::<Status>());
            [SUM, TAKEN].into_iter().for_each(|leaf| statuses.store(leaf, b.row(), 0));
        });
        let operand = self.table(Schema::of::<Status>(), tiles);
        self.step(compiled, tiles, &[operand]);
        operand
    }
}

/// The number of the block's next tile. All tiles before it have started, so it may wait for them.
pub(super) fn take_tile(statuses: TableParameter<'_>) -> Val<'_> {
    let b = statuses.b;
    let taken = b.when_or(b.thread().eq(0), || statuses.atomic(AtomicOp::Add, TAKEN, 0, 1), 0);
    b.broadcast(&[taken])[0].named("tile")
}

/// Gives the first thread the sum of all before the tile `index`, whose own is `sum`. The first tile
/// starts at what `first` gives. All are `u32`s, and `add` is associative, with 0 as its neutral value.
///
/// All threads call this, with the same values. A block may leave it out if all later ones do.
pub(super) fn look_back<'a>(
    statuses: TableParameter<'a>,
    (index, sum): (Val<'a>, Val<'a>),
    first: impl FnOnce() -> Val<'a>,
    add: fn(Val<'a>, Val<'a>) -> Val<'a>,
) -> Val<'a> {
    let b = statuses.b;
    let status = |sum, covers| Val::from_words(U64, &[sum, b.number(covers)]);
    let publish = |status| b.when(b.thread().eq(0), || statuses.atomic_store(SUM, index, status));
    let before = b.var("before", 0);
    let search = || {
        publish(status(sum, OWN));
        let end = b.var("end", index);
        b.repeat(|| {
            // The first lane reads the nearest tile.
            let found = b.var("status", status(b.number(0), ALL));
            b.when(b.lane().lt(end), || {
                b.repeat(|| {
                    found.set(statuses.atomic_load(SUM, end.get() - 1 - b.lane()));
                    b.break_if((found.get() >> 32).cast(U32).ne(0));
                });
            });
            let merge = |near: &[Val<'a>], far: &[Val<'a>]| {
                let is_all = near[1].eq(ALL);
                vec![is_all.select(near[0], add(far[0], near[0])), is_all.select(near[1], far[1])]
            };
            let window = b.warp_tree(&found.get().words(), &merge).total;
            before.set(add(window[0], before.get()));
            b.break_if(window[1].eq(ALL));
            end.set(end.get() - b.warp_width());
        });
    };
    b.when(b.warp().eq(0), || {
        b.branch(index.eq(0), || b.when(b.thread().eq(0), || before.set(first())), search);
        publish(status(add(before.get(), sum), ALL));
    });
    before.get()
}
