//! Values, variables and their operators. They mean what they do in a release build of Rust.

use std::ops;

use super::writer::Builder;
use crate::compiler::ir::{BitCount, Expr, ExprKind, Position, Stmt, ValueId};
use crate::scalar::PrimitiveType::{self, Bool, U32, U64};
use crate::scalar::{BinaryOp, CompareOp, Primitive, UnaryOp, with_primitive};

/// A value that never changes. Both operands of an operator have one type, also in a shift.
#[derive(Clone, Copy)]
pub(crate) struct Val<'a> {
    pub b: &'a Builder,
    pub ty: PrimitiveType,
    atom: Atom,
}

#[derive(Clone, Copy)]
enum Atom {
    Literal(u64),
    Value(ValueId),
    Row,
    Position(Position),
}

/// A variable of one thread.
#[derive(Clone, Copy)]
pub(crate) struct Var<'a> {
    b: &'a Builder,
    pub ty: PrimitiveType,
    pub id: ValueId,
}

/// A [`Val`], what a [`Var`] holds now, a `bool`, or a `u32` that takes any type that is expected.
pub(crate) trait IntoVal<'a>: Copy {
    /// In its own type.
    fn val(self, b: &'a Builder) -> Val<'a>;

    fn val_of(self, b: &'a Builder, ty: PrimitiveType) -> Val<'a> {
        let val = self.val(b);
        assert_eq!(val.ty, ty, "an operand of a library program has the wrong type");
        val
    }
}

impl<'a> IntoVal<'a> for Val<'a> {
    fn val(self, _: &'a Builder) -> Self {
        self
    }
}

impl<'a> IntoVal<'a> for Var<'a> {
    fn val(self, _: &'a Builder) -> Val<'a> {
        self.get()
    }
}

impl<'a> IntoVal<'a> for bool {
    fn val(self, b: &'a Builder) -> Val<'a> {
        b.literal(Bool, self.into())
    }
}

impl<'a> IntoVal<'a> for u32 {
    fn val(self, b: &'a Builder) -> Val<'a> {
        b.literal(U32, self.into())
    }

    fn val_of(self, b: &'a Builder, ty: PrimitiveType) -> Val<'a> {
        b.literal(ty, with_primitive!(ty, P => Primitive::cast::<P>(self).to_bits64()))
    }
}

impl Builder {
    /// The value that is stored as `bits`, extended with zeros.
    pub(crate) fn literal(&self, ty: PrimitiveType, bits: u64) -> Val<'_> {
        Val { b: self, ty, atom: Atom::Literal(bits) }
    }

    /// A `u32` literal.
    pub(crate) fn number(&self, number: u32) -> Val<'_> {
        number.val(self)
    }

    /// What `kind` gives here.
    pub(crate) fn compute(&self, ty: PrimitiveType, kind: ExprKind) -> Val<'_> {
        let atom = match kind {
            ExprKind::Literal(bits) => Atom::Literal(bits),
            ExprKind::Row => Atom::Row,
            ExprKind::Position(position) => Atom::Position(position),
            kind => {
                let id = self.program.borrow_mut().new_value(None, false);
                self.push(Stmt::Let(id, Expr { ty, kind }));
                Atom::Value(id)
            }
        };
        Val { b: self, ty, atom }
    }

    /// A variable of the type of `first`. Its `name` is for whoever reads the source.
    pub(crate) fn var<'a>(&'a self, name: &str, first: impl IntoVal<'a>) -> Var<'a> {
        let first = first.val(self);
        let id = self.program.borrow_mut().new_value(Some(name.into()), true);
        self.push(Stmt::Let(id, first.expr()));
        Var { b: self, ty: first.ty, id }
    }

    /// What the statement that `assigning` makes assigns to the variable that it is given.
    pub(super) fn result(
        &self,
        ty: PrimitiveType,
        assigning: impl FnOnce(Option<ValueId>) -> Stmt,
    ) -> Val<'_> {
        let Var { id, .. } = self.var("got", self.literal(ty, 0));
        self.push(assigning(Some(id)));
        Val { b: self, ty, atom: Atom::Value(id) }
    }
}

impl<'a> Var<'a> {
    pub(crate) fn get(self) -> Val<'a> {
        self.b.compute(self.ty, ExprKind::Value(self.id))
    }

    pub(crate) fn set(self, value: impl IntoVal<'a>) {
        self.b.push(Stmt::Assign(self.id, value.val_of(self.b, self.ty).expr()));
    }
}

impl<'a> Val<'a> {
    pub(crate) fn expr(self) -> Expr {
        let kind = match self.atom {
            Atom::Literal(bits) => ExprKind::Literal(bits),
            Atom::Value(id) => ExprKind::Value(id),
            Atom::Row => ExprKind::Row,
            Atom::Position(position) => ExprKind::Position(position),
        };
        Expr { ty: self.ty, kind }
    }

    pub(super) fn boxed(self) -> Box<Expr> {
        self.expr().into()
    }

    /// Its bits, if it is a literal.
    pub(crate) fn known(self) -> Option<u64> {
        if let Atom::Literal(bits) = self.atom { Some(bits) } else { None }
    }

    /// Gives it a name, for whoever reads the source.
    pub(crate) fn named(self, name: &str) -> Self {
        if let Atom::Value(id) = self.atom {
            self.b.program.borrow_mut().values[id.0].name = Some(name.into());
        }
        self
    }

    pub(crate) fn unary(self, op: UnaryOp) -> Self {
        let Self { b, ty, .. } = self;
        match self.known() {
            Some(a) => {
                b.literal(ty, with_primitive!(ty, P => P::from_bits64(a).unary(op).to_bits64()))
            }
            None => b.compute(ty, ExprKind::Unary(op, self.boxed())),
        }
    }

    pub(crate) fn binary(self, op: BinaryOp, other: impl IntoVal<'a>) -> Self {
        use BinaryOp::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Xor};
        let (Self { b, ty, .. }, other) = (self, other.val_of(self.b, self.ty));
        match (op, self.known(), other.known()) {
            (_, Some(x), Some(y)) => b.literal(
                ty,
                with_primitive!(ty, P => P::from_bits64(x).binary(op, P::from_bits64(y)).to_bits64()),
            ),
            _ if ty.is_float() => b.compute(ty, ExprKind::Binary(op, self.boxed(), other.boxed())),
            (Add | Sub | Or | Xor | Shl | Shr, _, Some(0)) | (Mul | Div, _, Some(1)) => self,
            (Add | Or | Xor, Some(0), _) => other,
            (And, _, Some(1)) if ty == Bool => self,
            (And, Some(1), _) if ty == Bool => other,
            // WGSL divides in a function, which not every driver sees through.
            (Div, _, Some(y)) if ty == U32 && y.is_power_of_two() => self >> y.ilog2(),
            (Rem, _, Some(y)) if ty == U32 && y.is_power_of_two() => self & (y as u32 - 1),
            _ => b.compute(ty, ExprKind::Binary(op, self.boxed(), other.boxed())),
        }
    }

    pub(crate) fn compare(self, op: CompareOp, other: impl IntoVal<'a>) -> Self {
        let other = other.val_of(self.b, self.ty);
        match (self.known(), other.known()) {
            (Some(x), Some(y)) => {
                with_primitive!(self.ty, P => P::from_bits64(x).compare(op, P::from_bits64(y)))
                    .val(self.b)
            }
            _ => self.b.compute(Bool, ExprKind::Compare(op, self.boxed(), other.boxed())),
        }
    }

    /// `then` if this holds, else `otherwise`. Both are computed, so neither may load from a bad row.
    pub(crate) fn select(self, then: impl IntoVal<'a>, otherwise: impl IntoVal<'a>) -> Self {
        let (test, then) = (self.val_of(self.b, Bool), then.val(self.b));
        let otherwise = otherwise.val_of(self.b, then.ty);
        match test.known() {
            Some(0) => otherwise,
            Some(_) => then,
            None => self
                .b
                .compute(then.ty, ExprKind::Select(test.boxed(), then.boxed(), otherwise.boxed())),
        }
    }

    /// `as`, to a number.
    pub(crate) fn cast(self, to: PrimitiveType) -> Self {
        match self.known() {
            _ if to == self.ty => self,
            Some(bits) => {
                let wide = with_primitive!(self.ty, P => P::from_bits64(bits).widen());
                self.b.literal(to, with_primitive!(to, Q => Q::narrow(wide).to_bits64()))
            }
            None => self.b.compute(to, ExprKind::Cast(self.boxed())),
        }
    }

    /// The same bits as another type of the same size.
    pub(crate) fn bitcast(self, to: PrimitiveType) -> Self {
        assert_eq!(self.ty.size(), to.size(), "a bitcast keeps the size");
        let (b, bits) = (self.b, to.bits_type());
        match self.known() {
            _ if to == self.ty => self,
            Some(known) => b.literal(to, known),
            None if self.ty.is_float() => b.compute(bits, ExprKind::Bitcast(self.boxed())).cast(to),
            None if to.is_float() => b.compute(to, ExprKind::Bitcast(self.cast(bits).boxed())),
            None if to == Bool => self.ne(0),
            None => self.cast(to),
        }
    }

    /// Its bits as one `u32`, or as the low and the high one.
    pub(crate) fn words(self) -> Vec<Self> {
        let bits = self.bitcast(self.ty.bits_type());
        let high = (bits.ty == U64).then(|| (bits >> 32).cast(U32));
        [bits.cast(U32)].into_iter().chain(high).collect()
    }

    /// The inverse of [`words`](Self::words).
    pub(crate) fn from_words(ty: PrimitiveType, words: &[Self]) -> Self {
        let low = words[0].cast(ty.bits_type());
        words.get(1).map_or(low, |high| low | (high.cast(U64) << 32)).bitcast(ty)
    }

    /// Of a `u32`.
    pub(crate) fn count(self, bits: BitCount) -> Self {
        let Some(known) = self.val_of(self.b, U32).known().map(|known| known as u32) else {
            return self.b.compute(U32, ExprKind::BitCount(bits, self.boxed()));
        };
        self.b.number(match bits {
            BitCount::Ones => known.count_ones(),
            BitCount::TrailingZeros => known.trailing_zeros(),
        })
    }

    /// Of an unsigned integer. It does not overflow.
    pub(crate) fn div_ceil(self, divisor: impl IntoVal<'a>) -> Self {
        self / divisor + (self % divisor).ne(0).cast(self.ty)
    }

    /// Of an unsigned integer.
    pub(crate) fn saturating_sub(self, other: impl IntoVal<'a>) -> Self {
        self - self.min(other)
    }

    /// Of an unsigned integer.
    pub(crate) fn saturating_add(self, other: impl IntoVal<'a>) -> Self {
        self + (!self).min(other)
    }
}

macro_rules! methods {
    ($general:ident $kind:ident: $($method:ident $op:ident),*) => {
        impl<'a> Val<'a> {$(
            pub(crate) fn $method(self, other: impl IntoVal<'a>) -> Self {
                self.$general($kind::$op, other)
            }
        )*}
    };
}
methods!(compare CompareOp: eq Eq, ne Ne, lt Lt, le Le, gt Gt, ge Ge);
methods!(binary BinaryOp: min Min, max Max);

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<'a, T: IntoVal<'a>> ops::$trait<T> for Val<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(BinaryOp::$op, other)
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr);

impl ops::Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(UnaryOp::Not)
    }
}
