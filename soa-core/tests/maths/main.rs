//! The operators and methods of numbers mean on every device what they mean in Rust.

#![forbid(unsafe_code)]

mod accuracy;
mod arithmetic;
mod bits;
mod checked;
mod double_double;
mod exact;
mod functions;
mod integers;
mod mul_add;
mod ordering;
mod quarter_turns;
mod reference;
#[allow(dead_code, unused_imports, unused_macros, reason = "other programs use the rest")]
#[path = "../language/support.rs"]
mod support;
