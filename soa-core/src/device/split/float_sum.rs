//! A sum of floats over the parts of a batch, with the bits that the whole batch would give.
//!
//! A launch adds its rows as a binary tree over their indices. Each part is a subtree of the batch's
//! tree, so only the levels above the parts are left to add, which the host does.

use crate::device::raw::RawDeviceTable;
use crate::table::RawTable;
use crate::{AnyLayout, Error, ScalarType};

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
    pub(super) fn zero_like(total: &RawDeviceTable) -> Result<RawDeviceTable, Error> {
        holding(total, 0).and_then(|zero| RawDeviceTable::upload(total.device(), &zero))
    }

    pub(super) fn starting_from(total: &RawDeviceTable) -> Result<Self, Error> {
        let (ty, before) = (total.schema().leaves()[0].ty(), total.peek()?.bits(0, 0));
        Ok(Self { ty, before, trees: Vec::new(), latest: (0, 0) })
    }

    /// Waits for the `share` of the next launch on the part that starts at `first_row`.
    pub(super) fn add(&mut self, first_row: usize, share: &RawDeviceTable) -> Result<(), Error> {
        let sum = share.peek()?.bits(0, 0);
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
        Ok(())
    }

    /// Gives `total` the sum of all parts so far.
    ///
    /// # Safety
    ///
    /// Nothing else uses `total` during this call.
    pub(super) unsafe fn store(&self, total: &RawDeviceTable) -> Result<(), Error> {
        let of_launches = self.trees.iter().filter_map(|tree| {
            let sums = tree.iter().rev().map(|subtree| subtree.sum);
            sums.reduce(|right, left| plus(self.ty, left, right))
        });
        let bits = of_launches.fold(self.before, |sum, launch| plus(self.ty, sum, launch));
        let device = total.device();
        let value = RawDeviceTable::upload(device, &holding(total, bits)?)?;
        let place =
            RawDeviceTable::upload(device, &RawTable::from_slice(&[0u32], AnyLayout::Aos)?)?;
        // SAFETY: a total has a row 0, and the caller's promise.
        unsafe { device.driver.place(value.stored(), total.stored(), place.stored()) }
    }
}

fn holding(total: &RawDeviceTable, bits: u64) -> Result<RawTable, Error> {
    let mut table = RawTable::with_capacity(total.schema(), AnyLayout::Aos, 1)?;
    table.push_defaults(1)?;
    table.set_bits(0, 0, bits);
    Ok(table)
}

fn plus(ty: ScalarType, a: u64, b: u64) -> u64 {
    match ty {
        ScalarType::F32 => (f32::from_bits(a as u32) + f32::from_bits(b as u32)).to_bits().into(),
        _ => (f64::from_bits(a) + f64::from_bits(b)).to_bits(),
    }
}
