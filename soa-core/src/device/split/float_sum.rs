//! A sum of floats over the parts of a batch, with the bits that the whole batch would give.
//!
//! A launch adds its rows as a binary tree over their indices. Each part is a subtree of the batch's
//! tree, so only the levels above the parts are left to add, which the host does.

use crate::ScalarType;

#[derive(Clone)]
pub(super) struct FloatSum {
    ty: ScalarType,
    /// The bits of the total before the batch.
    before: u64,
    /// For each launch that a part makes, the subtrees that still wait for their right neighbours.
    trees: Vec<Vec<Subtree>>,
    /// The first row of the latest part, and how many launches it has made.
    latest: (usize, usize),
}

#[derive(Clone, Copy)]
struct Subtree {
    first_row: usize,
    sum: u64,
}

impl FloatSum {
    /// `before` is the bits of the total before the batch.
    pub(super) fn new(ty: ScalarType, before: u64) -> Self {
        Self { ty, before, trees: Vec::new(), latest: (0, 0) }
    }

    /// Adds the bits of the `sum` of the next launch on the part that starts at `first_row`.
    pub(super) fn add(&mut self, first_row: usize, sum: u64) {
        let launch = if self.latest.0 == first_row { self.latest.1 } else { 0 };
        self.latest = (first_row, launch + 1);
        self.trees.resize(self.trees.len().max(launch + 1), Vec::new());
        let tree = &mut self.trees[launch];
        // Two rows meet at the level of the highest bit in which their indices differ.
        while let [.., left, right] = tree[..]
            && (left.first_row ^ right.first_row).ilog2() < (right.first_row ^ first_row).ilog2()
        {
            tree.truncate(tree.len() - 2);
            tree.push(Subtree { sum: plus(self.ty, left.sum, right.sum), ..left });
        }
        tree.push(Subtree { first_row, sum });
    }

    /// The bits of the sum of all parts so far.
    pub(super) fn bits(&self) -> u64 {
        let of_launches = self.trees.iter().filter_map(|tree| {
            let sums = tree.iter().rev().map(|subtree| subtree.sum);
            sums.reduce(|right, left| plus(self.ty, left, right))
        });
        of_launches.fold(self.before, |sum, launch| plus(self.ty, sum, launch))
    }
}

fn plus(ty: ScalarType, a: u64, b: u64) -> u64 {
    match ty {
        ScalarType::F32 => (f32::from_bits(a as u32) + f32::from_bits(b as u32)).to_bits().into(),
        _ => (f64::from_bits(a) + f64::from_bits(b)).to_bits(),
    }
}
