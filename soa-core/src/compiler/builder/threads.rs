//! Where a thread is, and how it meets the others of its block and of its warp.
//!
//! All threads of a block must get to the same barrier, and all of a warp to the same warp operation.
//! So a branch or a loop around one must go the same way in all of them.

use super::value::{IntoVal, Val};
use super::writer::Builder;
use crate::compiler::ir::{Block, Effect, ExprKind, Position, Stmt};
use crate::scalar::PrimitiveType::{Bool, U32};

impl Builder {
    /// The row of this thread, in a program that has no [`blocks`](Self::blocks).
    pub(crate) fn row(&self) -> Val<'_> {
        assert!(self.program.borrow().block.is_none(), "a thread of a block has no row of its own");
        self.compute(U32, ExprKind::Row)
    }

    /// The rows of the step. For a list, that is its capacity.
    pub(crate) fn rows(&self) -> Val<'_> {
        self.compute(U32, ExprKind::Position(Position::Rows))
    }

    /// Makes this a block program: a step gets a block of `threads` for each `rows` of its rows,
    /// rounded up, and every thread runs. Every GPU takes 256 threads.
    ///
    /// For an [`own_table`](Self::own_table) in wgpu's segments, `rows` should be a power of two. If it
    /// does not divide a segment, all segments are bound at once.
    pub(crate) fn blocks(&self, threads: u32, rows: u32) {
        assert!(threads.is_power_of_two() && rows > 0);
        let block = Block { threads, rows, shared: Vec::new(), warp: None };
        self.program.borrow_mut().block = Some(block);
    }

    /// The threads in a block.
    pub(crate) fn threads(&self) -> u32 {
        self.with_block(|block| block.threads)
    }

    /// This thread's number in its block.
    pub(crate) fn thread(&self) -> Val<'_> {
        self.compute(U32, ExprKind::Position(self.with_block(|_| Position::Thread)))
    }

    /// This block's number in the step. Blocks run in any order.
    pub(crate) fn block(&self) -> Val<'_> {
        self.compute(U32, ExprKind::Position(self.with_block(|_| Position::Block)))
    }

    pub(crate) fn block_count(&self) -> Val<'_> {
        self.rows().div_ceil(self.with_block(|block| block.rows))
    }

    /// The first of this block's rows.
    pub(crate) fn first_row(&self) -> Val<'_> {
        (self.block() * self.with_block(|block| block.rows)).named("first_row")
    }

    /// Waits for all threads of the block, whose stores to shared arrays can then be seen.
    pub(crate) fn barrier(&self) {
        self.meet(Effect::Barrier);
    }

    fn meet(&self, effect: Effect) {
        self.with_block(|_| ());
        self.push(Stmt::Effect(effect, None, Vec::new()));
    }

    /// The threads in a warp, if the target has warp operations and the block has whole warps.
    pub(crate) fn warps(&self) -> Option<u32> {
        self.target.warp.filter(|&width| width <= self.threads())
    }

    /// The threads in a warp. This and all that follows need [`warps`](Self::warps).
    pub(crate) fn warp_width(&self) -> u32 {
        let width = self.warps().expect("the block has warp operations");
        self.with_block(|block| *block.warp.insert(width))
    }

    /// This thread's number in its warp.
    pub(crate) fn lane(&self) -> Val<'_> {
        self.thread() % self.warp_width()
    }

    /// This warp's number in its block.
    pub(crate) fn warp(&self) -> Val<'_> {
        self.thread() / self.warp_width()
    }

    /// As [`barrier`](Self::barrier), for the threads of this warp. A shuffle or a ballot is none.
    #[cfg_attr(not(test), expect(dead_code, reason = "no algorithm has a warp share memory yet"))]
    pub(crate) fn warp_barrier(&self) {
        self.warp_width();
        self.meet(Effect::WarpBarrier);
    }

    /// The `value`, of any type, of the thread `lane` of this warp. There must be such a lane.
    pub(crate) fn shuffle<'a>(&'a self, value: Val<'a>, lane: impl IntoVal<'a>) -> Val<'a> {
        self.warp_width();
        let lane = lane.val_of(self, U32);
        let words = value.words().into_iter().map(|word| {
            self.result(U32, |got| {
                Stmt::Effect(Effect::Shuffle, got, vec![word.expr(), lane.expr()])
            })
        });
        Val::from_words(value.ty, &Vec::from_iter(words))
    }

    /// A bit for each lane in which `test` holds, as a `u32` for each 32 lanes or fewer.
    pub(crate) fn ballot<'a>(&'a self, test: impl IntoVal<'a>) -> Vec<Val<'a>> {
        let test = test.val_of(self, Bool);
        let words = (0..self.warp_width().div_ceil(32)).map(|word| {
            self.result(U32, |got| Stmt::Effect(Effect::Ballot(word), got, vec![test.expr()]))
        });
        words.collect()
    }

    /// The bits of all lanes below this one, in the form of a [`ballot`](Self::ballot).
    pub(crate) fn lanes_below(&self) -> Vec<Val<'_>> {
        let (lane, words) = (self.lane(), self.warp_width().div_ceil(32));
        let below = (self.number(1) << (lane % 32)) - 1;
        let word = |word| (lane / 32).eq(word).select(below, (lane / 32).gt(word).select(!0, 0));
        if words == 1 { vec![below] } else { (0..words).map(word).collect() }
    }
}
