//! Writes the library's own GPU programs straight into the IR, so that they read like CUDA.
//!
//! ```text
//! static DOUBLE: Programs<&Schema> = Programs::new();
//! let compiled = DOUBLE.get("double", plan.target, schema, |b| {
//!     let table = b.own_table("numbers", schema);
//!     b.when(b.row().lt(table.len()), || table.store(0, b.row(), table.load(0, b.row()) * 2));
//! });
//! plan.step(compiled, rows, &[operand]);
//! ```
//!
//! Each call adds a statement where the program has got to. So a [`Val`] is what its expression gave
//! at that point, and is valid until the end of the branch or loop that made it. A loop in Rust is
//! unrolled. Types are checked while the program is written, by a panic. No index is checked.
//!
//! A program has a thread for each row, unless it calls [`Builder::blocks`].

mod collective;
mod control;
mod memory;
mod programs;
mod threads;
mod value;
mod writer;

pub(crate) use memory::{Shared, TableParameter};
pub(crate) use programs::Programs;
pub(crate) use value::{IntoVal, Val, Var};
pub(crate) use writer::Builder;
