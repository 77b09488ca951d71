//! Barriers, subgroup operations, workgroup memory and atomics in WGSL.

use super::dialect::Wgsl;
use crate::compiler::ir::{Block, Effect};
use crate::compiler::print::{shared_name, without_parentheses};
use crate::scalar::PrimitiveType;

impl Wgsl<'_> {
    fn block(&self) -> &Block {
        self.compiled.program.block.as_ref().expect("only a block program shares memory")
    }

    /// The variables of a block program.
    pub(super) fn block_declarations(&self) -> String {
        let arrays = self.block().shared.iter().enumerate().map(|(index, array)| {
            let ty = match array.is_atomic {
                true => "atomic<u32>".to_owned(),
                false => array.ty.register().to_string(),
            };
            let name = shared_name(&self.compiled.program, index);
            format!("var<workgroup> {name}: array<{ty}, {}>;\n", array.len)
        });
        arrays.collect()
    }

    fn element(&self, array: usize, index: &str) -> String {
        format!("{}[{}]", shared_name(&self.compiled.program, array), without_parentheses(index))
    }

    pub(super) fn shared_element(&self, array: usize, index: &str) -> String {
        let element = self.element(array, index);
        if self.block().shared[array].is_atomic {
            format!("atomicLoad(&{element})")
        } else {
            element
        }
    }

    /// An expression that has `effect` and gives its result, or if it has none a statement without `;`.
    pub(super) fn effect_expression(&mut self, effect: Effect, operands: &[&str]) -> String {
        let bare = Vec::from_iter(operands.iter().map(|operand| without_parentheses(operand)));
        let all = bare.join(", ");
        match effect {
            Effect::Barrier => "workgroupBarrier()".into(),
            Effect::WarpBarrier => "subgroupBarrier()".into(),
            Effect::Shuffle => format!("subgroupShuffle({all})"),
            Effect::Ballot(word) => format!("subgroupBallot({all})[{word}]"),
            Effect::StoreShared(array) if self.block().shared[array].is_atomic => {
                format!("atomicStore(&{}, {})", self.element(array, bare[0]), bare[1])
            }
            Effect::StoreShared(array) => format!("{} = {}", self.element(array, bare[0]), bare[1]),
            Effect::SharedAtomic(op, array) => {
                format!("atomic{op:?}(&{}, {})", self.element(array, bare[0]), bare[1])
            }
            // All of the table is then an array of atomics.
            Effect::AtomicLoad(leaf) => format!("{}({all})", self.loader(leaf, PrimitiveType::U32)),
            Effect::AtomicStore(leaf) => {
                format!("{}({all})", self.storer(leaf, PrimitiveType::U32))
            }
            Effect::StoreHalves(leaf) => {
                format!("{}({}, vec2u({}, {}))", self.pair_storer(leaf), bare[0], bare[1], bare[2])
            }
            Effect::Report(fault) => {
                let word = self.report_word(&format!("{}u", fault as usize));
                format!("atomicMax({word}, ~{})", operands[0])
            }
        }
    }
}
