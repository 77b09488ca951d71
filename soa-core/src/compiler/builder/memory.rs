//! Tables, uniforms and shared arrays.

use super::value::{IntoVal, Val};
use super::writer::Builder;
use crate::compiler::ir::{AtomicOp, Effect, Expr, ExprKind, LeafId, SharedArray, Stmt};
use crate::compiler::{Parameter, Reach};
use crate::kernel::Role;
use crate::record::Schema;
use crate::scalar::PrimitiveType::{self, U32};

/// A parameter that is a table. A step must not get one table for two of them, if it writes to it.
#[derive(Clone, Copy)]
pub(crate) struct TableParameter<'a> {
    pub b: &'a Builder,
    pub parameter: usize,
    pub schema: &'static Schema,
}

/// An array that the threads of a block share. It starts with any content.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub b: &'a Builder,
    /// Its index in [`Block::shared`](crate::compiler::ir::Block::shared).
    pub array: usize,
    pub ty: PrimitiveType,
}

impl Builder {
    /// A table of which any row may be touched. wgpu binds all of its segments at once.
    pub(crate) fn table(&self, name: &'static str, schema: &'static Schema) -> TableParameter<'_> {
        let parameter = self.parameter(Parameter::new(name, Role::Lookup, schema));
        TableParameter { b: self, parameter, schema }
    }

    /// A table of which a thread touches only its own row, or a block only its own rows. wgpu binds
    /// one of its segments at a time.
    pub(crate) fn own_table(
        &self,
        name: &'static str,
        schema: &'static Schema,
    ) -> TableParameter<'_> {
        let table = self.table(name, schema);
        self.parameters.borrow_mut()[table.parameter].reach = Reach::Own;
        table
    }

    /// A `u32` parameter.
    pub(crate) fn uniform(&self, name: &'static str) -> Val<'_> {
        self.uniform_leaves(name, Schema::of::<u32>())[0]
    }

    /// A `bool` parameter.
    pub(crate) fn flag(&self, name: &'static str) -> Val<'_> {
        self.uniform_leaves(name, Schema::of::<bool>())[0]
    }

    /// A parameter that is one value of any record.
    pub(crate) fn uniform_leaves(
        &self,
        name: &'static str,
        schema: &'static Schema,
    ) -> Vec<Val<'_>> {
        let parameter = self.parameter(Parameter::new(name, Role::Uniform, schema));
        let leaves = schema.leaves().iter().enumerate().map(|(leaf, described)| {
            self.compute(described.ty().primitive(), ExprKind::Uniform(LeafId { parameter, leaf }))
        });
        leaves.collect()
    }

    /// All of a program's together may have 16 KiB, in which a narrow element counts as 4 bytes.
    pub(crate) fn shared(&self, name: &'static str, ty: PrimitiveType, len: u32) -> Shared<'_> {
        self.with_block(|block| {
            block.shared.push(SharedArray { name, ty, len, is_atomic: false });
            Shared { b: self, array: block.shared.len() - 1, ty }
        })
    }

    fn index<'a>(&'a self, index: impl IntoVal<'a>) -> Expr {
        index.val_of(self, U32).expr()
    }
}

impl<'a> TableParameter<'a> {
    /// The rows that are in use.
    pub(crate) fn len(self) -> Val<'a> {
        self.b.compute(U32, ExprKind::Len(self.parameter))
    }

    /// What a leaf is loaded and stored as. For a 16-bit float, that is its bits.
    pub(crate) fn ty(self, leaf: usize) -> PrimitiveType {
        self.schema.leaves()[leaf].ty().primitive()
    }

    fn at(self, leaf: usize) -> LeafId {
        LeafId { parameter: self.parameter, leaf }
    }

    pub(crate) fn load(self, leaf: usize, row: impl IntoVal<'a>) -> Val<'a> {
        self.b.compute(self.ty(leaf), ExprKind::Gather(self.at(leaf), self.b.index(row).into()))
    }

    pub(crate) fn store(self, leaf: usize, row: impl IntoVal<'a>, value: impl IntoVal<'a>) {
        let operands = [self.b.index(row), value.val_of(self.b, self.ty(leaf)).expr()];
        self.b.push(Stmt::StoreAt(self.at(leaf), operands));
    }

    /// A leaf's bits as one `u32`, extended with zeros, or as the low and the high one. This needs no
    /// 64-bit types of a GPU.
    pub(crate) fn load_words(self, leaf: usize, row: impl IntoVal<'a>) -> Vec<Val<'a>> {
        let (b, at, row) = (self.b, self.at(leaf), Box::new(self.b.index(row)));
        match self.ty(leaf).bits_type() {
            PrimitiveType::U64 => [false, true]
                .map(|is_high| b.compute(U32, ExprKind::GatherHalf(at, is_high, row.clone())))
                .into(),
            bits => vec![b.compute(bits, ExprKind::Gather(at, row)).cast(U32)],
        }
    }

    /// The inverse of [`load_words`](Self::load_words).
    pub(crate) fn store_words(self, leaf: usize, row: impl IntoVal<'a>, words: &[Val<'a>]) {
        let (b, at, row) = (self.b, self.at(leaf), self.b.index(row));
        let stmt = match (self.ty(leaf).bits_type(), words) {
            (PrimitiveType::U64, &[low, high]) => {
                Stmt::Effect(Effect::StoreHalves(at), None, vec![row, b.index(low), b.index(high)])
            }
            (bits, &[word]) if bits.size() <= 4 => Stmt::StoreAt(at, [row, word.cast(bits).expr()]),
            _ => panic!("a leaf is stored from as many words as it is loaded as"),
        };
        b.push(stmt);
    }

    /// Sets `leaf` of `row` to the bits of a leaf of the same size in a row of another table.
    pub(crate) fn copy_leaf(
        self,
        leaf: usize,
        row: impl IntoVal<'a>,
        (from, from_leaf): (Self, usize),
        from_row: impl IntoVal<'a>,
    ) {
        assert_eq!(self.ty(leaf).size(), from.ty(from_leaf).size(), "a copy keeps the size");
        let rows = [self.b.index(from_row), self.b.index(row)];
        self.b.push(Stmt::Copy([from.at(from_leaf), self.at(leaf)], rows));
    }

    /// Sets `row` to the bits of a row of another table of the same record.
    pub(crate) fn copy_row(self, row: impl IntoVal<'a>, from: Self, from_row: impl IntoVal<'a>) {
        let (row, from_row) = (row.val(self.b), from_row.val(self.b));
        for leaf in 0..self.schema.leaves().len() {
            self.copy_leaf(leaf, row, (from, leaf), from_row);
        }
    }

    /// Changes the 32 bits of a leaf, as a `u32`, and gives what they were.
    pub(crate) fn atomic(
        self,
        op: AtomicOp,
        leaf: usize,
        row: impl IntoVal<'a>,
        value: impl IntoVal<'a>,
    ) -> Val<'a> {
        let operands = [self.b.index(row), self.b.index(value)];
        self.b.result(U32, |old| Stmt::Atomic(op, old, self.word(leaf), operands))
    }

    /// The bits of a leaf that other threads may be changing. They are a `u32`, or where
    /// [blocks may wait](crate::compiler::ir::Target::blocks_may_wait) also a `u64`.
    pub(crate) fn atomic_load(self, leaf: usize, row: impl IntoVal<'a>) -> Val<'a> {
        let (effect, operands) = (Effect::AtomicLoad(self.at(leaf)), vec![self.b.index(row)]);
        self.b.result(self.atomic_type(leaf), |got| Stmt::Effect(effect, got, operands))
    }

    /// The inverse of [`atomic_load`](Self::atomic_load).
    pub(crate) fn atomic_store(self, leaf: usize, row: impl IntoVal<'a>, bits: impl IntoVal<'a>) {
        let operands = vec![self.b.index(row), bits.val_of(self.b, self.atomic_type(leaf)).expr()];
        self.b.push(Stmt::Effect(Effect::AtomicStore(self.at(leaf)), None, operands));
    }

    fn atomic_type(self, leaf: usize) -> PrimitiveType {
        let size = self.ty(leaf).size();
        assert!(size == 4 || (size == 8 && self.b.target.blocks_may_wait), "no such atomics");
        self.ty(leaf).bits_type()
    }

    fn word(self, leaf: usize) -> LeafId {
        assert_eq!(self.ty(leaf).size(), 4, "atomics change 32 bits");
        self.at(leaf)
    }
}

impl<'a> Shared<'a> {
    pub(crate) fn load(self, index: impl IntoVal<'a>) -> Val<'a> {
        self.b.compute(self.ty, ExprKind::Shared(self.array, self.b.index(index).into()))
    }

    pub(crate) fn store(self, index: impl IntoVal<'a>, value: impl IntoVal<'a>) {
        let operands = vec![self.b.index(index), value.val_of(self.b, self.ty).expr()];
        self.b.push(Stmt::Effect(Effect::StoreShared(self.array), None, operands));
    }

    /// Changes a `u32`, and gives what it was.
    pub(crate) fn atomic(
        self,
        op: AtomicOp,
        index: impl IntoVal<'a>,
        value: impl IntoVal<'a>,
    ) -> Val<'a> {
        let operands = vec![self.b.index(index), self.b.index(value)];
        let effect = Effect::SharedAtomic(op, self.array);
        assert_eq!(self.ty, U32, "atomics change a `u32`");
        self.b.with_block(|block| block.shared[self.array].is_atomic = true);
        self.b.result(U32, |old| Stmt::Effect(effect, old, operands))
    }
}
