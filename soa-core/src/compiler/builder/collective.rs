//! Reductions and scans over the threads of a block. All of its threads must take part.
//!
//! The threads' values are merged as a binary tree: neighbours, then neighbouring pairs, and so on.
//! The lowest levels go through shuffles if the target has warps, and the others through shared
//! memory, a few at a time. The order is the same either way, and so are the bits of a float.

use super::memory::Shared;
use super::value::{IntoVal, Val};
use super::writer::Builder;

/// How many values of one level a thread reads from shared memory between two barriers.
const RADIX: u32 = 8;

/// The result of the values of some threads, followed by those of later ones. It is associative, but
/// for rounding, and need not commute.
pub(crate) type Merge<'m, 'a> = &'m dyn Fn(&[Val<'a>], &[Val<'a>]) -> Vec<Val<'a>>;

/// What one thread knows of the tree over its block.
pub(crate) struct Tree<'m, 'a> {
    /// Of all threads.
    pub total: Vec<Val<'a>>,
    /// From the lowest level: whether the thread is in the right half of its subtree, and the left half.
    lefts: Vec<(Val<'a>, Vec<Val<'a>>)>,
    merge: Merge<'m, 'a>,
}

impl<'a> Tree<'_, 'a> {
    /// The exclusive scan: `start`, merged with each largest subtree before this thread in turn.
    pub(crate) fn before(&self, start: &[Val<'a>]) -> Vec<Val<'a>> {
        self.lefts.iter().rev().fold(start.to_vec(), |prefix, (is_right, left)| {
            choose(*is_right, &(self.merge)(&prefix, left), &prefix)
        })
    }
}

fn choose<'a>(test: Val<'a>, then: &[Val<'a>], otherwise: &[Val<'a>]) -> Vec<Val<'a>> {
    then.iter().zip(otherwise).map(|(&then, &otherwise)| test.select(then, otherwise)).collect()
}

impl Builder {
    /// The `values` of all threads, merged. Every thread gets the result.
    pub(crate) fn reduce<'a>(&'a self, values: &[Val<'a>], merge: Merge<'_, 'a>) -> Vec<Val<'a>> {
        self.tree(values, merge).total
    }

    /// Of an integer: its sum over the earlier threads, and over all.
    pub(crate) fn exclusive_sum<'a>(&'a self, value: Val<'a>) -> (Val<'a>, Val<'a>) {
        let tree = self.tree(&[value], &|left, right| vec![left[0] + right[0]]);
        (tree.before(&[self.literal(value.ty, 0)])[0], tree.total[0])
    }

    /// For a reduction or a scan. It has a barrier, unless the block is one warp. All calls in a program
    /// use the same shared arrays, which have up to 1.2 elements for each thread and each of `values`.
    pub(crate) fn tree<'m, 'a>(&'a self, values: &[Val<'a>], merge: Merge<'m, 'a>) -> Tree<'m, 'a> {
        let mut tree = match self.warps() {
            Some(_) => self.warp_tree(values, merge),
            None => Tree { total: values.to_vec(), lefts: Vec::new(), merge },
        };
        // The threads that have one subtree in common.
        let mut group = self.warps().unwrap_or(1);
        // With two rounds, the barrier of each keeps the other's array from being overwritten early.
        let is_reused = self.loops.get() > 0 || !self.exchanges.borrow().is_empty();
        if is_reused && (2..=RADIX).contains(&(self.threads() / group)) {
            self.barrier();
        }
        while group < self.threads() {
            group *= self.climb(&mut tree, group);
        }
        tree
    }

    /// As [`tree`](Self::tree), over this warp alone, with no barrier.
    pub(crate) fn warp_tree<'m, 'a>(
        &'a self,
        values: &[Val<'a>],
        merge: Merge<'m, 'a>,
    ) -> Tree<'m, 'a> {
        let (mut total, mut lefts, lane) = (values.to_vec(), Vec::new(), self.lane().named("lane"));
        for bit in (0..self.warp_width().ilog2()).map(|level| 1 << level) {
            let other = Vec::from_iter(total.iter().map(|&own| self.shuffle(own, lane ^ bit)));
            let is_right = (lane & bit).ne(0);
            total = merge(&choose(is_right, &other, &total), &choose(is_right, &total, &other));
            lefts.push((is_right, other));
        }
        Tree { total, lefts, merge }
    }

    /// Merges neighbouring subtrees of `group` threads each, and gives how many have become one.
    fn climb<'a>(&'a self, tree: &mut Tree<'_, 'a>, group: u32) -> u32 {
        let (count, own) = (self.threads() / group, self.thread() / group);
        let arrays = Vec::from_iter(tree.total.iter().enumerate().map(|(nth, value)| {
            let alike = tree.total[..nth].iter().filter(|other| other.ty == value.ty).count();
            let mut known = self.exchanges.borrow_mut();
            let array = known.entry((value.ty, group, alike));
            let array = *array.or_insert_with(|| self.shared("subtrees", value.ty, count).array);
            Shared { b: self, array, ty: value.ty }
        }));
        let store = || arrays.iter().zip(&tree.total).for_each(|(to, &value)| to.store(own, value));
        self.when(if group == 1 { true.val(self) } else { (self.thread() % group).eq(0) }, store);
        self.barrier();

        let radix = count.min(RADIX);
        let first = if radix == count { self.number(0) } else { own & !(radix - 1) };
        let load = |nth| Vec::from_iter(arrays.iter().map(|from| from.load(first + nth)));
        let mut level = Vec::from_iter((0..radix).map(load));
        for shift in 0..radix.ilog2() {
            let pair = (own % radix) >> (shift + 1);
            let others = (0..).zip(level.iter().step_by(2)).skip(1);
            let left = others.fold(level[0].clone(), |left, (nth, its): (u32, _)| {
                choose(pair.eq(nth), its, &left)
            });
            tree.lefts.push(((own & (1 << shift)).ne(0), left));
            level = level.chunks(2).map(|pair| (tree.merge)(&pair[0], &pair[1])).collect();
        }
        tree.total = level.remove(0);
        radix
    }

    /// The `values` of the first thread, in all. It has two barriers.
    pub(crate) fn broadcast<'a>(&'a self, values: &[Val<'a>]) -> Vec<Val<'a>> {
        let cells = Vec::from_iter(values.iter().map(|value| self.shared("first", value.ty, 1)));
        self.barrier();
        self.when(self.thread().eq(0), || {
            cells.iter().zip(values).for_each(|(cell, &value)| cell.store(0, value));
        });
        self.barrier();
        cells.iter().map(|cell| cell.load(0)).collect()
    }
}
