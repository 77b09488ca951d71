//! A kernel means on every device what its plain function means.

#![forbid(unsafe_code)]

mod arithmetic;
mod calls;
mod control_flow;
mod faults;
mod launching;
mod maths;
mod support;
mod values;
