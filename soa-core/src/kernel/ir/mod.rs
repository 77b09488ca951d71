//! What one row of a kernel does, as a tree of statements that GPU source is printed from.

mod program;

pub(crate) use program::{Expr, ExprKind, LeafId, Program, Stmt, ValueId, ValueInfo};
