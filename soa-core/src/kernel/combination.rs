//! The operations by which rows accumulate by index. None depends on the order of the rows.

use super::op;
use crate::scalar::BinaryOp;

/// What a [`Scatter`](crate::Scatter) with an [operation](op) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combination {
    /// [`op::Add`].
    Add,
    /// [`op::Min`].
    Min,
    /// [`op::Max`].
    Max,
    /// [`op::Or`].
    Or,
}

impl Combination {
    #[inline(always)]
    pub(crate) const fn binary(self) -> BinaryOp {
        match self {
            Self::Add => BinaryOp::Add,
            Self::Min => BinaryOp::Min,
            Self::Max => BinaryOp::Max,
            Self::Or => BinaryOp::Or,
        }
    }
}

/// A [`Combination`] as a type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no operation of a `Scatter`",
    note = "use `Add`, `Min`, `Max` or `Or` of the module `soa_core::op`"
)]
pub trait Operation: 'static {
    const COMBINATION: Combination;
}

macro_rules! operations {
    ($($name:ident),*) => {$(
        impl Operation for op::$name {
            const COMBINATION: Combination = Combination::$name;
        }
    )*};
}
operations!(Add, Min, Max, Or);
