//! Union-find in which no thread waits for another.
//!
//! A tree's root is its row with the least *key*, which is a scrambled row number. With the numbers
//! themselves, a line of neighbouring cells could become one long path, for one thread to walk.
//!
//! A parent is only ever replaced by an atomic minimum. If a link thereby replaces an older one, its
//! thread goes on to join the two parents, so no connection is lost.

use crate::compiler::Word;
use crate::compiler::builder::{Builder, Programs, TableParameter, Val, Var};
use crate::compiler::ir::AtomicOp;
use crate::plan::{Given, Plan};
use crate::{Fault, Schema};

/// A row times this is its key. It is near 2³² over the golden ratio, which sends neighbours far apart.
const SCRAMBLE: u32 = 0x9e37_79b1;
const UNSCRAMBLE: u32 = 0x0e8b_2f51;
const _: () = assert!(SCRAMBLE.wrapping_mul(UNSCRAMBLE) == 1);

/// The record of a pair, and its two leaves that name rows.
type Ends = (&'static Schema, [usize; 2]);

pub(super) fn plan(plan: &mut Plan, ends: Ends, pairs: Given, labels: Given) {
    static OF_ROWS: Programs<()> = Programs::new();
    static OF_PAIRS: Programs<Ends> = Programs::new();
    let (target, parents) = (plan.target, plan.table(Schema::of::<Word>(), labels.len));
    let for_each_row = |plan: &mut Plan, name, work: fn(Tables<'_>)| {
        let compiled = OF_ROWS.get(name, target, (), |b| {
            let tables = Tables::new(b);
            b.when(b.row().lt(tables.labels.len()), || work(tables));
        });
        plan.step(compiled, labels.len, &[parents, labels.operand]);
    };
    for_each_row(plan, "plant_forest", |tables| tables.plant());
    let join = OF_PAIRS.get("join_pairs", target, ends, |b| Tables::new(b).join_pairs(ends));
    plan.step(join, pairs.len, &[parents, labels.operand, pairs.operand]);
    for_each_row(plan, "find_lowest", |tables| tables.find_lowest());
    for_each_row(plan, "copy_labels", |tables| tables.copy_label());
}

/// The first two parameters of each step.
#[derive(Clone, Copy)]
struct Tables<'a> {
    b: &'a Builder,
    /// The key of each row's parent. A root has its own.
    parents: TableParameter<'a>,
    labels: TableParameter<'a>,
}

impl<'a> Tables<'a> {
    fn new(b: &'a Builder) -> Self {
        let parents = b.table("parents", Schema::of::<Word>());
        Self { b, parents, labels: b.table("labels", Schema::of::<u32>()) }
    }

    fn plant(self) {
        let row = self.b.row();
        self.parents.store(0, row, row * SCRAMBLE);
        self.labels.store(0, row, row);
    }

    /// Gives what the parent of `key` was.
    fn lower_parent(self, key: Val<'a>, parent: Val<'a>) -> Val<'a> {
        self.parents.atomic(AtomicOp::Min, 0, key * UNSCRAMBLE, parent)
    }

    /// Moves `key` to its root, and halves the path on the way.
    fn climb(self, key: Var<'a>) {
        let parent_of = |key: Val<'a>| self.parents.atomic_load(0, key * UNSCRAMBLE);
        self.b.repeat(|| {
            let (child, parent) = (key.get(), parent_of(key.get()));
            let grandparent = parent_of(parent);
            key.set(grandparent);
            self.b.break_if(parent.eq(grandparent));
            self.lower_parent(child, grandparent);
        });
    }

    fn join_pairs(self, (schema, ends): Ends) {
        let (b, pairs) = (self.b, self.b.own_table("pairs", schema));
        b.when(b.row().lt(pairs.len()), || {
            let [first, second] = ends.map(|leaf| pairs.load(leaf, b.row()));
            b.branch(
                first.max(second).lt(self.labels.len()),
                || self.join(b.var("first", first * SCRAMBLE), b.var("second", second * SCRAMBLE)),
                || b.report(Fault::IndexOutOfRange, b.row()),
            );
        });
    }

    fn join(self, first: Var<'a>, second: Var<'a>) {
        self.b.repeat(|| {
            self.climb(first);
            self.climb(second);
            let (low, high) = (first.get().min(second), first.get().max(second));
            self.b.break_if(low.eq(high));
            let before = self.lower_parent(high, low);
            self.b.break_if(before.eq(high));
            first.set(before);
            second.set(low);
        });
    }

    /// Hangs the row right below its root, and offers it as the root's label.
    fn find_lowest(self) {
        let (b, row) = (self.b, self.b.row());
        let key = b.var("root", row * SCRAMBLE);
        self.climb(key);
        let root = key.get() * UNSCRAMBLE;
        b.when(root.ne(row), || {
            self.lower_parent(row * SCRAMBLE, key.get());
            // The load spares a large component most of its atomics on one word.
            b.when(row.lt(self.labels.atomic_load(0, root)), || {
                self.labels.atomic(AtomicOp::Min, 0, root, row);
            });
        });
    }

    fn copy_label(self) {
        let row = self.b.row();
        let root = self.parents.load(0, row) * UNSCRAMBLE;
        self.b.when(root.ne(row), || self.labels.store(0, row, self.labels.load(0, root)));
    }
}
