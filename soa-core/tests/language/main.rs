//! A kernel means on every device what its plain function means.

#![forbid(unsafe_code)]

mod arithmetic;
mod awkward;
mod calls;
mod comparisons;
mod constants;
mod control_flow;
mod enums;
mod faults;
mod grouping;
mod inference;
mod iterators;
mod large_arrays;
mod launching;
mod lists;
mod lookups;
mod maths;
mod nesting;
mod operators;
mod options;
mod patterns;
mod sizes;
mod spellings;
mod support;
mod values;
mod variants;
mod walking;
