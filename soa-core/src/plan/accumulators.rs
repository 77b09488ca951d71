//! The step that empties an accumulator's helper table.

use crate::compiler::CompiledKernel;
use crate::compiler::builder::Programs;
use crate::compiler::ir::Target;
use crate::record::Schema;

/// `(words: &mut T)`: sets each leaf to 0.
pub(crate) fn clear(schema: &'static Schema) -> &'static CompiledKernel {
    static CLEARS: Programs<&Schema> = Programs::new();
    CLEARS.get("clear", Target::default(), schema, |b| {
        let words = b.own_table("words", schema);
        (0..schema.leaves().len()).for_each(|leaf| words.store(leaf, b.row(), 0));
    })
}
