//! Copying rows between layouts.

use super::Span;
use crate::layout::Mapping;

pub(crate) struct CopyPlan(Vec<usize>);

impl CopyPlan {
    pub(crate) fn new(_: &Mapping, _: &Mapping, leaves: impl Iterator<Item = usize>) -> Self {
        Self(leaves.collect())
    }

    pub(crate) unsafe fn copy(&self, from: Span<'_>, to: Span<'_>) {
        for &leaf in &self.0 {
            for row in 0..from.len {
                let size = from.mapping.slots()[leaf].size;
                unsafe { from.address(row, leaf).copy_to(to.address(row, leaf), size) };
            }
        }
    }
}
