//! A small table or a histogram with an axis that a block accumulates to in shared memory, and adds to
//! the real one when it ends. The [words](crate::compiler::recorder::indexed) keep their indices.

use crate::compiler::Parameter;
use crate::compiler::builder::{Builder, Shared, TableParameter, Val};
use crate::compiler::ir::{AtomicOp, Effect, LeafId, Stmt};
use crate::compiler::recorder::indexed::{atomic_op, helper_words};
use crate::kernel::accumulators::axis::{SLOT_WORDS, SUM_WORDS, first_word};
use crate::kernel::{Combination, Role};
use crate::scalar::PrimitiveType::U32;

/// The slots of an argument of `len` rows, and the shared words of each, if rows accumulate to it by index.
pub(super) fn slots(parameter: &Parameter, len: usize) -> Option<(usize, u32)> {
    match parameter.role {
        Role::Weighted(_) => Some((len / SLOT_WORDS as usize, SLOT_WORDS)),
        Role::Combine(combination) => {
            let words = helper_words(combination, parameter.schema);
            Some((len, words.into_iter().map(|words| words.max(1)).sum()))
        }
        _ => None,
    }
}

/// A leaf of a table, all of whose atomics go to a shared array instead.
pub(super) struct SharedWords<'a> {
    table: TableParameter<'a>,
    leaf: usize,
    shared: Shared<'a>,
    content: Content,
}

enum Content {
    /// Each word is a number by itself.
    Numbers(AtomicOp),
    /// For each leaf that is a sum, its first word and its words, and whether the last has special bits.
    Sums(Vec<(u32, u32, bool)>),
    Histogram,
}

impl<'a> SharedWords<'a> {
    /// The empty arrays for up to `room` slots of `table`, which has this `role` and perhaps a `helper`.
    pub(super) fn all(
        (table, role): (TableParameter<'a>, Role),
        helper: impl FnOnce() -> TableParameter<'a>,
        room: u32,
    ) -> Vec<Self> {
        let Role::Combine(combination) = role else {
            return vec![Self::new((table, 0), room * SLOT_WORDS, Content::Histogram)];
        };
        let words = helper_words(combination, table.schema);
        let direct = (0..words.len()).filter(|&leaf| words[leaf] == 0);
        let direct = direct
            .map(|leaf| Self::new((table, leaf), room, Content::Numbers(atomic_op(combination))));
        let mut all = Vec::from_iter(direct);
        let sum =
            |leaf: usize| (words[..leaf].iter().sum(), words[leaf], table.ty(leaf).is_float());
        let content = match combination {
            Combination::Add => {
                Content::Sums((0..words.len()).filter(|&leaf| words[leaf] > 0).map(sum).collect())
            }
            Combination::Or => Content::Numbers(AtomicOp::Or),
            Combination::Min | Combination::Max => Content::Numbers(AtomicOp::Max),
        };
        if let words @ 1.. = words.iter().sum::<u32>() {
            all.push(Self::new((helper(), 0), room * words, content));
        }
        all
    }

    fn new((table, leaf): (TableParameter<'a>, usize), room: u32, content: Content) -> Self {
        let (b, shared) = (table.b, table.b.shared("words", U32, room));
        b.program.borrow_mut().block.as_mut().expect("it has blocks").shared[shared.array]
            .is_atomic = true;
        let this = Self { table, leaf, shared, content };
        each(b, table.len(), |word| shared.store(word, this.neutral()));
        this
    }

    fn neutral(&self) -> u32 {
        if matches!(self.content, Content::Numbers(AtomicOp::Min)) { u32::MAX } else { 0 }
    }

    /// What takes the place of a row's `stmt`.
    pub(super) fn redirect(&self, stmt: Stmt) -> Stmt {
        let own = LeafId { parameter: self.table.parameter, leaf: self.leaf };
        match stmt {
            Stmt::Atomic(op, old, at, operands) if at == own => {
                Stmt::Effect(Effect::SharedAtomic(op, self.shared.array), old, operands.into())
            }
            other => other,
        }
    }

    pub(super) fn finish(&self) {
        let (b, len) = (self.table.b, self.table.len());
        match &self.content {
            &Content::Numbers(op) => each(b, len, |word| self.merge(op, word)),
            Content::Sums(sums) => {
                let stride = len / sums.iter().map(|sum| sum.1).sum::<u32>();
                each(b, stride, |slot| {
                    for &(first, words, is_float) in sums {
                        self.add((slot + stride * first, stride), words, is_float);
                    }
                });
            }
            Content::Histogram => each(b, len / SLOT_WORDS * 2, |sum| {
                let first = sum / 2 * SLOT_WORDS + sum % 2 * SUM_WORDS + first_word(0, 0);
                self.add((first, b.number(1)), SUM_WORDS, true);
            }),
        }
    }

    fn merge(&self, op: AtomicOp, word: Val<'a>) {
        let value = self.shared.load(word).named("value");
        let changes = value.ne(self.neutral());
        self.table.b.when(changes, || _ = self.table.atomic(op, self.leaf, word, value));
    }

    /// Adds one long integer. A limb of all ones and a carry cancel, so a negative sum costs no more.
    fn add(&self, (first, stride): (Val<'a>, Val<'a>), words: u32, has_specials: bool) {
        let (b, limbs) = (self.table.b, words - u32::from(has_specials));
        let carry = b.var("carry", 0);
        b.for_each(0, limbs, 1, |limb| {
            let word = (first + limb * stride).named("word");
            let part = (self.shared.load(word) + carry.get()).named("part");
            b.when(part.ne(0), || {
                let before = self.table.atomic(AtomicOp::Add, self.leaf, word, part);
                carry.set((before + part).lt(part).cast(U32));
            });
        });
        if has_specials {
            self.merge(AtomicOp::Or, first + stride * limbs);
        }
    }
}

/// Shares the numbers below `len` among the threads.
fn each<'a>(b: &'a Builder, len: Val<'a>, body: impl FnOnce(Val<'a>)) {
    b.for_each(b.thread(), len, b.threads(), body);
}
