//! Whole-word stores of the 8- and 16-bit leaves that share words with other rows.
//!
//! A thread keeps to one row, so that its other accesses stay coalesced. It leaves the row's narrow
//! values in workgroup memory, each under a bit that says that it was stored. After a barrier, one
//! thread for each *quad* of four rows puts their words together. No other thread of the dispatch
//! writes those words, so that needs no atomics, even where it must keep some of their bytes.

use super::interface::Segments;
use crate::compiler::CompiledKernel;
use crate::compiler::ir::{ExprKind, LeafId, Program, Stmt};
use crate::layout::{Mapping, Strides};
use crate::scalar::BinaryOp;

/// The rows in a quad. The number of its first row is a multiple of this.
pub(super) const QUAD: u32 = 4;

/// The leaves that are stored in this way.
#[derive(Default)]
pub(super) struct Packing {
    pub leaves: Vec<Packed>,
    /// The uniform that a conversion adds to the number of a row, to find the row that it writes.
    pub shift: Option<LeafId>,
}

/// Where a leaf waits for the barrier: in `width + 1` bits of one of the thread's pending words.
#[derive(Clone, Copy)]
pub(super) struct Packed {
    pub leaf: LeafId,
    pub pending: usize,
    pub first_bit: usize,
    pub width: usize,
}

/// Whether a leaf's word can hold a part of another row.
pub(super) fn shares_words(mapping: &Mapping, strides: &Strides) -> bool {
    strides.size < 4 && (mapping.lanes() > 1 || !strides.block.is_multiple_of(4))
}

impl Packing {
    /// Takes each table that is written in the order of its rows and whose quads have their words to
    /// themselves, as long as a thread then has at most `most_words` pending.
    pub(super) fn new(
        compiled: &CompiledKernel,
        mappings: &[Option<&Mapping>],
        segments: &[Segments],
        most_words: usize,
    ) -> Self {
        let mut packing = Self { leaves: Vec::new(), shift: shift(&compiled.program) };
        let block = compiled.program.block.as_ref();
        if block.is_some_and(|block| block.threads < QUAD) {
            return packing;
        }
        for (parameter, (table, mapping)) in compiled.parameters.iter().zip(mappings).enumerate() {
            let Some(mapping) = mapping else { continue };
            let is_in_order = !compiled.program.any_stmt(|stmt| match stmt {
                Stmt::Copy([_, to], [_, row]) => {
                    to.parameter == parameter
                        && packing.shift.is_none()
                        && row.kind != ExprKind::Row
                }
                _ => stmt.changes().is_some_and(|(leaf, _)| leaf.parameter == parameter),
            });
            let has_quads = mapping.lanes() <= 2 || mapping.lanes().is_multiple_of(QUAD as usize);
            if !is_in_order || !has_quads || matches!(segments[parameter], Segments::All(_)) {
                continue;
            }
            let before = packing.leaves.len();
            for (leaf, (strides, access)) in mapping.strides().iter().zip(&table.access).enumerate()
            {
                if access.written && shares_words(mapping, strides) {
                    packing.add(LeafId { parameter, leaf }, 8 * strides.size);
                }
            }
            if packing.pending_words() > most_words {
                packing.leaves.truncate(before);
            }
        }
        packing
    }

    fn add(&mut self, leaf: LeafId, width: usize) {
        let next = self.leaves.last().map(|last| (last.pending, last.first_bit + last.width + 1));
        let (pending, first_bit) = match next {
            Some((pending, bit)) if bit + width < 32 => (pending, bit),
            _ => (self.pending_words(), 0),
        };
        self.leaves.push(Packed { leaf, pending, first_bit, width });
    }

    pub(super) fn pending_words(&self) -> usize {
        self.leaves.last().map_or(0, |last| last.pending + 1)
    }

    pub(super) fn has_table(&self, parameter: usize) -> bool {
        self.leaves.iter().any(|packed| packed.leaf.parameter == parameter)
    }

    /// The statement that stands for a store of `bits` to `leaf`, if that is packed.
    pub(super) fn store(&self, leaf: LeafId, bits: &str) -> Option<String> {
        let Packed { pending, first_bit, width, .. } =
            self.leaves.iter().find(|packed| packed.leaf == leaf)?;
        let (word, mark) = (format!("pending{pending}"), 1 << width);
        let count = width + 1;
        Some(format!("{word} = insertBits({word}, {bits} | {mark:#x}u, {first_bit}u, {count}u);"))
    }

    /// The declarations for a workgroup of so many threads.
    pub(super) fn declarations(&self, threads: u32) -> String {
        let words = (0..self.pending_words()).map(|word| {
            format!(
                "var<private> pending{word}: u32;\nvar<workgroup> staged{word}: array<u32, {threads}>;\n"
            )
        });
        format!(
            "// The 8- and 16-bit values that a row has stored, each under a bit that says so.
{}
// What a staged value gives to a word: its bits, and their mask.
fn part(staged: u32, first_bit: u32, width: u32, shift: u32) -> vec2u {{
    let mask = ((1u << width) - 1u) * extractBits(staged, first_bit + width, 1u);
    return vec2u((staged >> first_bit) & mask, mask) << vec2u(shift);
}}
",
            words.collect::<String>()
        )
    }
}

/// The uniform `first`, if all that `program` copies goes to the row `first + row`.
fn shift(program: &Program) -> Option<LeafId> {
    let (id, first) = program.body.iter().rev().find_map(|stmt| {
        let Stmt::Let(id, value) = stmt else { return None };
        let ExprKind::Binary(BinaryOp::Add, first, row) = &value.kind else { return None };
        match (&first.kind, &row.kind) {
            (&ExprKind::Uniform(first), ExprKind::Row) => Some((*id, first)),
            _ => None,
        }
    })?;
    let only_copies_there = program.body.iter().all(|stmt| match stmt {
        Stmt::Copy(_, [_, to]) => to.kind == ExprKind::Value(id),
        _ => matches!(stmt, Stmt::Let(..)),
    });
    only_copies_there.then_some(first)
}
