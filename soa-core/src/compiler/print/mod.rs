//! What the WGSL and the C++ printer share.

mod address;
mod body;
mod names;

pub(crate) use address::{Address, wide_bytes};
pub(crate) use body::{Dialect, indented, print_body, print_row_guard, without_parentheses};
pub(crate) use names::{identifier, shared_name};
