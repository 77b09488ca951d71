//! The functions that a lifted function is made of. `#[kernel]` turns each piece of syntax into a
//! call here.
//!
//! All are generic over the [`Domain`](super::domain::Domain). Each either is one
//! [`step`](super::domain::Arithmetic::step), or is `#[inline(always)]`: anything larger that is left
//! out of line is compiled without the SIMD instruction set.

mod arrays;
mod builtins;
pub mod constant;
mod constant_loop;
mod enums;
mod functions;
mod integers;
mod map;
mod method_table;
mod methods;
mod mistakes;
mod operands;
mod operators;
mod options;
mod ordering;
mod sizes;
mod unrolling;
mod value;
mod variants;
mod varying_loop;

pub use arrays::{Elements, unassigned_array};
pub use builtins::{ArrayMethods, ScalarMethods};
pub use constant::Copied;
pub use constant_loop::{Array, Rounds, Steps, array_len, repeat, rounds_of};
pub use enums::{cloned, max, min};
pub use functions::enter_function;
pub use integers::IntegerMethods;
pub use map::{Mapped, Refilled};
pub use methods::{Borrowed, HasMethod, TakesMut, TakesRef, method_id};
pub use mistakes::{
    Alike, Given, HasKernelFn, Liftable, NotLifted, PlainFunction, Unshadowed, lit, must_be_own,
    must_be_std, must_be_unshadowed, must_be_usable, still_needed, verdict,
};
pub use operands::{Operands, Scalars};
pub use operators::*;
pub use options::{Flatten, OptionMethods, ThenSome};
pub use ordering::OrderingMethods;
pub use unrolling::{Interval, copies};
pub use value::*;
pub use variants::{OfEnum, StructParts, Tagged, Variant, matches_constant, must_be_struct};
pub use varying_loop::{Counter, Stepper, proceed_if, repeat_rolled};
