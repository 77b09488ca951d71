//! A kernel means on every device what its plain function means.

#![forbid(unsafe_code)]

mod awkward;
mod calls;
mod closures;
mod comparisons;
mod constants;
mod control_flow;
mod enums;
mod faults;
#[cfg(feature = "bitflags")]
mod flags;
#[cfg(all(feature = "glam", feature = "mint", feature = "nalgebra", feature = "num-complex"))]
mod foreign;
mod generic;
mod grouping;
mod inference;
mod launching;
#[cfg(feature = "nalgebra")]
mod linalg;
mod nesting;
mod operators;
mod options;
mod patterns;
mod sizes;
mod spellings;
mod stored_as;
mod support;
mod values;
mod variants;
mod wrapping;
