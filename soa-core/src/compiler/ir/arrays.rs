//! The arrays that a program keeps in a thread's own memory, and its tables of constants.

use super::program::{Array, Expr, ExprKind, Program, ValueId, ValueInfo};
use crate::scalar::PrimitiveType;

impl Array {
    /// A narrow element counts as the 32 bits that it has in WGSL and in a SIMD lane.
    pub(crate) fn bytes(&self) -> usize {
        self.len * self.ty.size().max(4)
    }
}

impl Program {
    pub(crate) fn new_value(&mut self, name: Option<String>, mutable: bool) -> ValueId {
        self.values.push(ValueInfo { name, mutable });
        ValueId(self.values.len() - 1)
    }

    /// What reads the entry `index` of a table of constants, which have these bits. Floats are kept
    /// as integers, since neither C nor WGSL can spell them all in an initialiser.
    pub(crate) fn lookup(&mut self, ty: PrimitiveType, entries: Vec<u64>, index: Expr) -> Expr {
        let stored = if ty.is_float() { ty.bits_type() } else { ty };
        let is_same =
            |array: &&Array| array.ty == stored && array.entries.as_ref() == Some(&entries);
        let id = self.arrays.iter().find(is_same).map(|array| array.id).unwrap_or_else(|| {
            let id = self.new_value(Some("table".into()), false);
            self.arrays.push(Array { id, ty: stored, len: entries.len(), entries: Some(entries) });
            id
        });
        let entry = Expr { ty: stored, kind: ExprKind::Element(id, index.into()) };
        if ty.is_float() { Expr { ty, kind: ExprKind::Bitcast(entry.into()) } } else { entry }
    }

    /// The bytes of the arrays that each row has for itself.
    pub(crate) fn local_bytes(&self) -> usize {
        self.arrays.iter().filter(|array| array.entries.is_none()).map(Array::bytes).sum()
    }
}
