//! Barriers, warp operations, shared memory and atomics in C++.

use super::printer::Cpp;
use super::signature::Input;
use crate::compiler::ir::Effect;
use crate::compiler::print::{shared_name, without_parentheses};

impl Cpp<'_> {
    /// An expression that has `effect`, and gives its result if there is one.
    pub(super) fn effect_expression(&mut self, effect: Effect, operands: &[&str]) -> String {
        let compiled = self.signature.compiled;
        let bare = |nth: usize| without_parentheses(operands[nth]);
        let element = |array| format!("{}[{}]", shared_name(&compiled.program, array), bare(0));
        let mut place = |leaf| self.place(leaf, Some(operands[0]), Input::StoreLanes);
        let bits = |leaf| compiled.leaf(leaf).ty().primitive().bits_type();
        match effect {
            Effect::Barrier => "__syncthreads()".into(),
            Effect::WarpBarrier => self.call("warp_barrier", &[]),
            Effect::Shuffle => self.call("shuffle", &[bare(0), bare(1)]),
            Effect::Ballot(0) => format!("u32({})", self.call("warp_ballot", &[bare(0)])),
            Effect::Ballot(word) => {
                format!("u32({} >> {})", self.call("warp_ballot", &[bare(0)]), 32 * word)
            }
            Effect::StoreShared(array) => format!("{} = {}", element(array), bare(1)),
            Effect::SharedAtomic(op, array) => {
                format!("atomic{op:?}(&{}, {})", element(array), bare(1))
            }
            Effect::AtomicLoad(leaf) => {
                let (table, offset) = place(leaf);
                self.call_as("load_now", bits(leaf), &[&table, &offset])
            }
            Effect::AtomicStore(leaf) => {
                let (table, offset) = place(leaf);
                self.call_as("store_now", bits(leaf), &[&table, &offset, bare(1)])
            }
            Effect::StoreHalves(leaf) => {
                let (table, offset) = place(leaf);
                let both = format!("u64({}) | u64({}) << 32", bare(1), bare(2));
                self.call_as("store", bits(leaf), &[&table, &offset, &both])
            }
            Effect::Report(fault) => {
                let report = self.signature.name(Input::Report);
                format!("atomicMax({report} + {}, ~{})", fault as usize, operands[0])
            }
        }
    }
}
