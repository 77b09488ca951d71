//! A kernel means on every device what its plain function means.

#![forbid(unsafe_code)]

mod arithmetic;
mod awkward;
mod calls;
mod control_flow;
mod faults;
mod iterators;
mod launching;
mod maths;
mod patterns;
mod spellings;
mod support;
mod values;
mod walking;
