//! What one row of a kernel does, as a tree of statements that GPU source is printed from.

mod access;
mod dead_code;
mod exits;
mod program;
mod recorder;
mod temporaries;

pub(crate) use program::{Expr, ExprKind, LeafId, Program, Stmt, ValueId, ValueInfo};
pub(crate) use recorder::Recorder;
