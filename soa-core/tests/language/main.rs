//! A kernel means on every device what its plain function means.

#![forbid(unsafe_code)]

mod arithmetic;
mod awkward;
mod borrowing;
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
mod iterators;
mod large_arrays;
mod launching;
#[cfg(feature = "nalgebra")]
mod linalg;
mod lists;
mod lookups;
mod maths;
mod nesting;
mod operators;
mod options;
mod patterns;
mod searches;
mod sizes;
mod spellings;
mod stored_as;
mod support;
mod values;
mod variants;
mod walking;
mod wrapping;
