//! Ordering the entries of a tile by a digit, within one block.
//!
//! The block is divided into *groups*: warps if they have 32 threads or more, and else 32 neighbours.
//! A group has a run of the tile, which it takes one entry for each thread at a time. Its threads
//! find out which of them have the same digit, and so each entry learns its *rank*: how many earlier
//! entries of the group have its digit.

use super::tiles::{DIGIT_BITS, DIGITS, THREADS};
use crate::compiler::builder::{Builder, Shared, Val};
use crate::compiler::ir::{AtomicOp, BitCount};

/// How often each group has each digit. Two groups share a word, 16 bits each.
pub(super) struct Counters<'a> {
    b: &'a Builder,
    memory: Shared<'a>,
    /// Where this group's words start, and its bits in each.
    first: Val<'a>,
    shift: Val<'a>,
}

fn has_warps(b: &Builder) -> bool {
    b.target.warp.is_some_and(|width| width >= 32)
}

/// The threads in a group.
pub(super) fn width(b: &Builder) -> u32 {
    b.target.warp.unwrap_or(0).max(32)
}

fn counter_words(b: &Builder) -> u32 {
    THREADS / width(b) / 2 * DIGITS
}

/// The shared memory that [`Counters`] take. Without warps, each group has a mask for each digit.
pub(super) fn shared_words(b: &Builder) -> u32 {
    counter_words(b) * if has_warps(b) { 1 } else { 3 }
}

impl<'a> Counters<'a> {
    /// Zeros, at the start of `memory`. It ends with a barrier.
    pub(super) fn new(memory: Shared<'a>) -> Self {
        let (b, group) = (memory.b, memory.b.thread() / width(memory.b));
        for first in (0..shared_words(b)).step_by(THREADS as usize) {
            memory.store(b.thread() + first, 0);
        }
        b.barrier();
        Self { b, memory, first: group / 2 * DIGITS, shift: group % 2 * 16 }
    }

    /// This group's counter of `digit`.
    pub(super) fn get(&self, digit: Val<'a>) -> Val<'a> {
        self.own_half(self.memory.load(self.first + digit))
    }

    fn own_half(&self, word: Val<'a>) -> Val<'a> {
        (word >> self.shift) & 0xffff
    }

    /// Counts each thread's next entry, and gives its rank.
    pub(super) fn rank(&self, digit: Val<'a>) -> Val<'a> {
        if has_warps(self.b) { self.rank_by_ballots(digit) } else { self.rank_by_masks(digit) }
            .named("rank")
    }

    fn add(&self, digit: Val<'a>, count: Val<'a>) -> Val<'a> {
        self.memory.atomic(AtomicOp::Add, self.first + digit, count << self.shift)
    }

    /// A ballot for each bit is faster than a match instruction where the digits differ.
    fn rank_by_ballots(&self, digit: Val<'a>) -> Val<'a> {
        let b = self.b;
        let mut peers = vec![b.number(!0); width(b) as usize / 32];
        for bit in 0..DIGIT_BITS {
            let is_set = (digit & (1 << bit)).ne(0);
            let others = is_set.select(0, !0);
            for (peers, votes) in peers.iter_mut().zip(b.ballot(is_set)) {
                *peers = *peers & (votes ^ others);
            }
        }
        let count = |words: &mut dyn Iterator<Item = Val<'a>>| {
            words.fold(b.number(0), |sum, word| sum + word.count(BitCount::Ones))
        };
        let below = count(&mut peers.iter().zip(b.lanes_below()).map(|(&own, below)| own & below));
        let all = count(&mut peers.iter().copied());
        let leader = peers.iter().rev().map(|word| word.count(BitCount::TrailingZeros));
        let leader = leader.reduce(|higher, lower| lower.eq(32).select(higher + 32, lower));
        let before = b.when_or(below.eq(0), || self.add(digit, all), 0);
        self.own_half(b.shuffle(before, leader.expect("a warp has lanes"))) + below
    }

    /// Each thread sets its bit in the mask of its digit, and clears it once all have looked.
    fn rank_by_masks(&self, digit: Val<'a>) -> Val<'a> {
        let b = self.b;
        let (bit, group) = (b.number(1) << (b.thread() % 32), b.thread() / 32);
        let mask = group * DIGITS + digit + counter_words(b);
        self.memory.atomic(AtomicOp::Or, mask, bit);
        b.barrier();
        let (peers, before) = (self.memory.load(mask), self.get(digit));
        b.barrier();
        self.memory.atomic(AtomicOp::And, mask, !bit);
        let below = (peers & (bit - 1)).count(BitCount::Ones);
        b.when(below.eq(0), || _ = self.add(digit, peers.count(BitCount::Ones)));
        before + below
    }

    /// Of the digit that this thread looks after: how often the tile has it, and for
    /// [`start_at`](Self::start_at) how often the groups before each do. It starts with a barrier.
    pub(super) fn totals(&self) -> (Val<'a>, Vec<Val<'a>>) {
        self.b.barrier();
        let mut total = self.b.number(0);
        let before = (0..counter_words(self.b)).step_by(DIGITS as usize).map(|first| {
            let word = self.memory.load(self.b.thread() + first);
            let middle = total + (word & 0xffff);
            std::mem::replace(&mut total, middle + (word >> 16)) | (middle << 16)
        });
        let before = Vec::from_iter(before);
        (total.named("count"), before)
    }

    /// Makes each counter the place in the ordered tile of the group's first entry of that digit, given
    /// the place of the tile's first. It ends with a barrier.
    pub(super) fn start_at(&self, start: Val<'a>, before: &[Val<'a>]) {
        for (first, &word) in (0..).step_by(DIGITS as usize).zip(before) {
            self.memory.store(self.b.thread() + first as u32, word + start * 0x1_0001);
        }
        self.b.barrier();
    }
}
