//! The statements and expressions of a recorded kernel.

use std::collections::HashSet;
use std::slice;

use super::block::{AtomicOp, BitCount, Block, Effect, Position};
use super::leaf::LeafId;
use crate::Fault;
use crate::scalar::{BinaryOp, CompareOp, Elementary, PrimitiveType, UnaryOp};

/// The work of one row. Helpers are inlined, and records and most arrays are dissolved into scalars.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub values: Vec<ValueInfo>,
    pub body: Vec<Stmt>,
    /// Those that the body uses. They are declared ahead of it.
    pub arrays: Vec<Array>,
    /// The bytes of stack that the lifted function took to record this, if it has a large array, and
    /// else 0. That tells how many copies of its arrays this build keeps.
    pub stack: usize,
    /// A `u32` that uses no value. Rows from this one on do nothing.
    pub live_rows: Option<Expr>,
    /// For a block program, whose body is the work of one thread of a block.
    pub block: Option<Block>,
}

/// Scalars in memory, of which a [`Stmt::SetElement`] writes each before it is read.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    /// It counts as one value, which any store assigns to and any load reads.
    pub id: ValueId,
    pub ty: PrimitiveType,
    pub len: usize,
    /// For a table of constants, their bits.
    pub entries: Option<Vec<u64>>,
}

/// An index into [`Program::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub(crate) usize);

#[derive(Clone, Debug)]
pub(crate) struct ValueInfo {
    /// What the user called it, such as `track.c[3]`. Not unique.
    pub name: Option<String>,
    /// Whether a [`Stmt::Assign`] changes it.
    pub mutable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stmt {
    /// Declares a value for the rest of the enclosing block.
    Let(ValueId, Expr),
    Assign(ValueId, Expr),
    /// Writes to an [`Array`]. The operands are the `u32` index, which has been checked, and the value.
    SetElement(ValueId, [Expr; 2]),
    /// Writes a leaf of this row. As recorded, and in a program that can fault, stores come last,
    /// outside any branch or loop.
    Store(LeafId, Expr),
    /// Writes a leaf of any row. The operands are the `u32` row, which has been checked, and the value.
    StoreAt(LeafId, [Expr; 2]),
    /// Changes a `u32` leaf of any row in one step, and may assign its old value. The operands are as above.
    Atomic(AtomicOp, Option<ValueId>, LeafId, [Expr; 2]),
    /// Copies the bits of the first leaf to the second. The operands are the row of each, as above.
    Copy([LeafId; 2], [Expr; 2]),
    /// Has an effect on these operands, and assigns its result if it has one.
    Effect(Effect, Option<ValueId>, Vec<Expr>),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// Repeats until a `Break`.
    Loop(Vec<Stmt>),
    /// In a block program, the work of one row, to which `Load`, `Store`, `Row`, `Fault` and `LeftOut`
    /// then refer. The operands are the `u32` row, and whether to do the work. A `Fault` ends only this.
    ///
    /// If it has a `Store`, all threads must get to it, with consecutive rows from a multiple of their number.
    Row([Expr; 2], Vec<Stmt>),
    /// Leaves the innermost `Loop`.
    Break,
    /// Reports the row and ends it.
    Fault(Fault),
    /// Reports that a record of this row does not fit in a list, which is numbered among the lists.
    /// The row goes on.
    LeftOut(usize),
}

/// A computation without effects.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub ty: PrimitiveType,
    pub kind: ExprKind,
}

/// No operation has only literals as operands: those are folded while recording.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    /// The stored bits, extended with zeros.
    Literal(u64),
    Value(ValueId),
    /// An element of an [`Array`], at a `u32` index that has been checked.
    Element(ValueId, Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `a * b + c` of floats, with one rounding.
    MulAdd(Box<Expr>, Box<Expr>, Box<Expr>),
    Compare(CompareOp, Box<Expr>, Box<Expr>),
    /// A GPU's own function of one or two floats. Its operands may be literals.
    Call(Elementary, Box<Expr>, Option<Box<Expr>>),
    /// A float that must be rounded here, and not fused with what uses it, even in a fast style.
    Rounded(Box<Expr>),
    /// `as`, to a number of another type.
    Cast(Box<Expr>),
    /// Between `f32` and `u32`, or `f64` and `u64`.
    Bitcast(Box<Expr>),
    /// The second operand if the first holds, else the third.
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A leaf of this row of a per-row table.
    Load(LeafId),
    /// A leaf of a lookup table, at a `u32` row that has been checked.
    Gather(LeafId, Box<Expr>),
    /// As `Gather`, the low `u32` of a 64-bit leaf, or with `true` the high one.
    GatherHalf(LeafId, bool, Box<Expr>),
    /// An element of one of [`Block::shared`].
    Shared(usize, Box<Expr>),
    BitCount(BitCount, Box<Expr>),
    Position(Position),
    /// A leaf of a uniform.
    Uniform(LeafId),
    /// The low `u32` of a uniform's `usize` or `isize`, or with `true` the high one.
    UniformHalf(LeafId, bool),
    /// The `u32` length of the table that is this parameter.
    Len(usize),
    /// The `u32` number of this row.
    Row,
    /// The same, as the kernel's `RowIndex`. In a part of a batch it counts from the batch's start.
    RowIndex,
}

/// The operands of an [`ExprKind`], borrowed as `$kind` is.
macro_rules! operands {
    ($kind:expr) => {
        match $kind {
            ExprKind::Unary(_, a) | ExprKind::Cast(a) | ExprKind::Bitcast(a) => {
                [Some(a), None, None]
            }
            ExprKind::Gather(_, a) | ExprKind::Element(_, a) | ExprKind::Rounded(a) => {
                [Some(a), None, None]
            }
            ExprKind::GatherHalf(.., a) | ExprKind::Shared(_, a) | ExprKind::BitCount(_, a) => {
                [Some(a), None, None]
            }
            ExprKind::Call(_, a, b) => [Some(a), b.into_iter().next(), None],
            ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b) => [Some(a), Some(b), None],
            ExprKind::Select(a, b, c) | ExprKind::MulAdd(a, b, c) => [Some(a), Some(b), Some(c)],
            _ => [None, None, None],
        }
        .into_iter()
        .flatten()
    };
}

impl Expr {
    pub(crate) fn literal(ty: PrimitiveType, bits: u64) -> Self {
        Self { ty, kind: ExprKind::Literal(bits) }
    }

    /// A `u32`.
    pub(crate) fn number(kind: ExprKind) -> Self {
        Self { ty: PrimitiveType::U32, kind }
    }

    /// The opposite of this `bool`.
    pub(crate) fn negated(self) -> Self {
        match self.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => *inner,
            _ => Self { ty: self.ty, kind: ExprKind::Unary(UnaryOp::Not, self.into()) },
        }
    }

    pub(crate) fn for_each_value(&self, mut visit: impl FnMut(ValueId)) {
        self.walk(&mut |expr| {
            if let ExprKind::Value(id) | ExprKind::Element(id, _) = expr.kind {
                visit(id);
            }
        });
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = &Expr> {
        operands!(&self.kind).map(|operand| &**operand)
    }

    pub(crate) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        operands!(&mut self.kind).map(|operand| &mut **operand)
    }

    /// Calls `visit` on this expression and on all inside it.
    pub(crate) fn walk(&self, visit: &mut impl FnMut(&Expr)) {
        visit(self);
        self.operands().for_each(|operand| operand.walk(visit));
    }

    /// Calls `visit` on all expressions inside this one, and then on it.
    pub(crate) fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.operands_mut().for_each(|operand| operand.walk_mut(visit));
        visit(self);
    }
}

impl Stmt {
    /// The expressions that the statement evaluates first.
    pub(crate) fn exprs(&self) -> &[Expr] {
        match self {
            Self::Let(_, e) | Self::Assign(_, e) | Self::Store(_, e) | Self::If(e, ..) => {
                slice::from_ref(e)
            }
            Self::SetElement(_, operands)
            | Self::StoreAt(_, operands)
            | Self::Atomic(.., operands)
            | Self::Row(operands, _)
            | Self::Copy(_, operands) => operands,
            Self::Effect(.., operands) => operands,
            Self::Loop(_) | Self::Break | Self::Fault(_) | Self::LeftOut(_) => &[],
        }
    }

    pub(crate) fn exprs_mut(&mut self) -> &mut [Expr] {
        match self {
            Self::Let(_, e) | Self::Assign(_, e) | Self::Store(_, e) | Self::If(e, ..) => {
                slice::from_mut(e)
            }
            Self::SetElement(_, operands)
            | Self::StoreAt(_, operands)
            | Self::Atomic(.., operands)
            | Self::Row(operands, _)
            | Self::Copy(_, operands) => operands,
            Self::Effect(.., operands) => operands,
            Self::Loop(_) | Self::Break | Self::Fault(_) | Self::LeftOut(_) => &mut [],
        }
    }

    /// Calls `visit` on each of [`exprs`](Self::exprs), and on all expressions inside those.
    pub(crate) fn walk_exprs(&self, mut visit: impl FnMut(&Expr)) {
        self.exprs().iter().for_each(|expr| expr.walk(&mut visit));
    }

    /// As [`walk_exprs`](Self::walk_exprs), but from the inside out.
    pub(crate) fn walk_exprs_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        self.exprs_mut().iter_mut().for_each(|expr| expr.walk_mut(&mut visit));
    }

    /// The arms of an `If`, or the body of a `Loop` or a `Row`.
    pub(crate) fn blocks_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Loop(body) | Self::Row(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Calls `visit` on each value that [`exprs`](Self::exprs) read.
    pub(crate) fn for_each_value(&self, mut visit: impl FnMut(ValueId)) {
        self.exprs().iter().for_each(|expr| expr.for_each_value(&mut visit));
    }

    /// The value that the statement itself assigns to.
    pub(crate) fn assigns(&self) -> Option<ValueId> {
        match *self {
            Self::Assign(id, _) | Self::SetElement(id, _) => Some(id),
            Self::Atomic(_, result, ..) | Self::Effect(_, result, _) => result,
            _ => None,
        }
    }

    /// The leaf that the statement itself changes in a row of its choice, and whether it does so
    /// atomically. An atomic load counts too, and a copy does not.
    pub(crate) fn changes(&self) -> Option<(LeafId, bool)> {
        match *self {
            Self::StoreAt(leaf, _) => Some((leaf, false)),
            Self::Atomic(_, _, leaf, _) => Some((leaf, true)),
            Self::Effect(effect, ..) => effect.leaf(),
            _ => None,
        }
    }

    /// The values that `block` assigns to.
    pub(crate) fn assigned(block: &[Stmt]) -> HashSet<ValueId> {
        let mut assigned = HashSet::new();
        Self::walk(block, &mut |stmt| {
            assigned.extend(stmt.assigns());
        });
        assigned
    }

    /// Whether `test` holds for any statement of `block`, nested ones included.
    pub(crate) fn any(block: &[Stmt], test: impl Fn(&Stmt) -> bool) -> bool {
        let mut found = false;
        Self::walk(block, &mut |stmt| found |= test(stmt));
        found
    }

    /// Calls `visit` on each statement of `block`, nested ones included.
    pub(crate) fn walk(block: &[Stmt], visit: &mut impl FnMut(&Stmt)) {
        for stmt in block {
            visit(stmt);
            match stmt {
                Self::If(_, then, otherwise) => {
                    Self::walk(then, visit);
                    Self::walk(otherwise, visit);
                }
                Self::Loop(body) | Self::Row(_, body) => Self::walk(body, visit),
                _ => {}
            }
        }
    }
}

impl Program {
    /// Whether `test` holds for any statement.
    pub(crate) fn any_stmt(&self, test: impl Fn(&Stmt) -> bool) -> bool {
        Stmt::any(&self.body, test)
    }

    /// Whether any expression has the type `ty`.
    pub(crate) fn uses(&self, ty: PrimitiveType) -> bool {
        self.any_stmt(|stmt| {
            let mut found = false;
            stmt.walk_exprs(|expr| found |= expr.ty == ty);
            found
        })
    }

    pub(crate) fn can_fault(&self) -> bool {
        self.any_stmt(|stmt| matches!(stmt, Stmt::Fault(_)))
    }
}
