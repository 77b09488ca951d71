//! The functions that a lifted twin is made of. `#[kernel]` turns each piece of syntax into a call here.
//!
//! All are generic over the [`Domain`](super::domain::Domain). Each either is one
//! [`step`](super::domain::Arithmetic::step), or is `#[inline(always)]`: anything larger that is left
//! out of line is compiled without the SIMD instruction set.

mod arrays;
mod builtins;
pub mod constant;
mod constant_loop;
mod methods;
mod operators;
mod value;
mod varying_loop;

pub use arrays::{Elements, checked_index};
pub use builtins::{ArrayMethods, ScalarMethods};
pub use constant_loop::{Interval, Steps, copies, repeat};
pub use methods::{Borrowed, TakesMut, TakesRef, method_id};
pub use operators::*;
pub use value::*;
pub use varying_loop::{Counter, Stepper, proceed_if};
