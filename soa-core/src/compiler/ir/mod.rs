//! What one row of a kernel does, as a tree of statements, and what can be read from that.

mod access;
mod arrays;
#[cfg(feature = "inspect")]
mod counts;
mod indices;
mod program;
mod rounds;
#[cfg(feature = "inspect")]
mod spread;
mod style;

pub(crate) use access::ASSUMED_ROUNDS;
#[cfg(feature = "inspect")]
pub use counts::Count;
pub use indices::Form;
pub(crate) use program::{
    Array, AtomicOp, Expr, ExprKind, LeafId, Program, Stmt, ValueId, ValueInfo,
};
pub(crate) use rounds::Terms;
#[cfg(feature = "inspect")]
pub use spread::Spread;
pub(crate) use style::Style;
