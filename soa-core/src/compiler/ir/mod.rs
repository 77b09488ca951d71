//! What one row of a kernel does, as a tree of statements, and what can be read from that.

mod access;
mod arrays;
mod block;
#[cfg(feature = "inspect")]
mod counts;
mod indices;
mod leaf;
mod program;
mod rounds;
#[cfg(feature = "inspect")]
mod spread;
mod style;

pub(crate) use access::ASSUMED_ROUNDS;
pub(crate) use block::{AtomicOp, BitCount, Block, Effect, Position, SharedArray, Target};
#[cfg(feature = "inspect")]
pub use counts::Count;
pub use indices::Form;
pub(crate) use leaf::LeafId;
pub(crate) use program::{Array, Expr, ExprKind, Program, Stmt, ValueId, ValueInfo};
pub(crate) use rounds::Terms;
#[cfg(feature = "inspect")]
pub use spread::Spread;
pub(crate) use style::Style;
