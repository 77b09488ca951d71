//! The function that puts the [packed](super::packing) leaves of four rows together as words.

use std::collections::BTreeMap;

use super::dialect::Wgsl;
use super::interface::Word;
use super::packing::{Packed, QUAD};
use crate::compiler::ir::LeafId;

/// A leaf in a word of a quad, with its row in the quad and its byte in the word.
type Part = (Packed, usize, usize);

impl Wgsl<'_> {
    /// An expression for the row of the packed tables that the dispatch's first row writes.
    pub(super) fn first_packed_row(&mut self) -> String {
        match self.packing.shift {
            Some(shift) => format!("(launch.first + {})", self.word(Word::Low(shift))),
            None => "launch.first".to_owned(),
        }
    }

    /// The function `store_quad`, which writes the words of the quad that starts at `row`.
    pub(super) fn quad_storer(&mut self) -> String {
        let mut body = String::new();
        for parts in self.quad_words().into_values() {
            let (Packed { leaf, .. }, row, _) = parts[0];
            let parts =
                parts.iter().map(|&(Packed { pending, first_bit, width, .. }, row, byte)| {
                    let shift = 8 * byte;
                    format!(
                        "part(staged{pending}[lane + {row}u], {first_bit}u, {width}u, {shift}u)"
                    )
                });
            let parts = Vec::from_iter(parts).join("\n        | ");
            body += &format!("    {}(row + {row}u, {parts});\n", self.word_storer(leaf));
        }
        format!("fn store_quad(lane: u32, row: u32) {{\n{body}}}\n")
    }

    /// Statements after which `store_quad` can read what each thread's row has stored.
    pub(super) fn stage_packed(&self, thread: &str) -> String {
        let stage = (0..self.packing.pending_words())
            .map(|word| format!("staged{word}[{thread}] = pending{word};\npending{word} = 0u;\n"));
        // Another thread's store must not overtake a row's load of the same word.
        let loads_first = if self.loads_packed_words() { "storageBarrier();\n" } else { "" };
        format!("{}{loads_first}workgroupBarrier();\n", stage.collect::<String>())
    }

    /// Whether a row loads from a word that `store_quad` writes.
    fn loads_packed_words(&self) -> bool {
        let words = self.quad_words();
        self.loaded.iter().any(|&LeafId { parameter, leaf }| {
            let word = |row| self.mapping(parameter).offset(row, leaf) / 4;
            (0..QUAD as usize).any(|row| words.contains_key(&(parameter, word(row))))
        })
    }

    /// The words of the first quad, by parameter and index. All other quads have the same pattern.
    fn quad_words(&self) -> BTreeMap<(usize, usize), Vec<Part>> {
        let mut words = BTreeMap::<_, Vec<_>>::new();
        for row in 0..QUAD as usize {
            for &packed in &self.packing.leaves {
                let LeafId { parameter, leaf } = packed.leaf;
                let byte = self.mapping(parameter).offset(row, leaf);
                words.entry((parameter, byte / 4)).or_default().push((packed, row, byte % 4));
            }
        }
        words
    }
}
