//! Run-time indices into an array of registers on the stack.

use super::lanes::Lanes;
use super::masked::Masked;
use crate::kernel::domain::{Arithmetic, LocalMemory, step};
use crate::scalar::isa::MOST_LANES;
use crate::scalar::{BinaryOp, CompareOp};

impl<L: Lanes> LocalMemory for Masked<L> {
    /// A masked move of a whole register for each lane needs no gather or scatter instruction, and
    /// serves every type.
    #[inline(always)]
    fn each_index(&self, index: L::Reg<u32>, mut visit: impl FnMut(usize, L::Reg<bool>)) {
        let indices = step!(self, self.lanes.to_array::<u32>(index));
        if const { L::WIDTH == 1 } {
            return visit(indices[0] as usize, self.literal(true));
        }
        let first_live = step!(self, self.lanes.to_bits(self.live.get()).trailing_zeros());
        let first = indices[first_live as usize % MOST_LANES];
        let differ = step!(self, {
            let others = self.compare::<u32>(CompareOp::Ne, index, self.literal(first));
            self.lanes.any(self.binary::<bool>(BinaryOp::And, self.live.get(), others))
        });
        if !differ {
            return visit(first as usize, self.literal(true));
        }
        #[expect(clippy::needless_range_loop, reason = "iterator adapters are not always inlined")]
        for lane in 0..L::WIDTH {
            let own = indices[lane];
            let alike = step!(self, self.compare::<u32>(CompareOp::Eq, index, self.literal(own)));
            visit(own as usize, alike);
        }
    }
}
