//! The functions that a lifted function is made of. `#[kernel]` turns each piece of syntax into a
//! call here.
//!
//! All are generic over the [`Domain`](super::domain::Domain). Each either is one
//! [`step`](super::domain::Arithmetic::step), or is `#[inline(always)]`: anything larger that is left
//! out of line is compiled without the SIMD instruction set.

mod arrays;
mod builtins;
mod cells;
mod checked;
mod comparisons;
pub mod constant;
mod constant_loop;
mod constant_tables;
mod enums;
#[cfg(feature = "bitflags")]
mod flags;
mod forms;
mod functions;
mod grids;
mod guard;
mod half_floats;
mod half_methods;
mod integers;
mod map;
mod matrices;
mod memory;
mod method_table;
mod methods;
mod mistakes;
mod operands;
mod operators;
mod options;
mod ordering;
mod overloads;
mod passing;
mod searches;
mod sizes;
mod tagged_comparisons;
mod total_order;
mod unrolling;
mod value;
mod variants;
mod varying_loop;
mod wrapping;

pub use arrays::{Elements, unassigned_array};
pub use builtins::{ArrayMethods, ScalarMethods, ScalarSource};
pub use cells::Cells;
pub use checked::CheckedMethods;
pub use comparisons::{
    Equal, Ordered, Outcome, RecordEqual, RecordOrdered, all_equal, then_compare, then_equal,
    undecided,
};
pub use constant::{Copied, OwnOperators};
pub use constant_loop::{Array, HasLen, Rounds, Steps, array_len, repeat, rounds_of};
pub use constant_tables::{Indexed, LiftedWhole, lit_repeated};
pub use enums::{cloned, max, min};
#[cfg(feature = "bitflags")]
pub use flags::FlagsMethods;
pub use forms::{ByValue, Form, Inferred, form_of};
pub use functions::{SomeType, enter_function};
pub use grids::Grid;
pub use guard::Guard;
pub use half_methods::HalfMethods;
pub use integers::IntegerMethods;
pub use map::{Mapped, Refilled};
pub use matrices::{matrix_function, repeat_over_size};
pub(crate) use methods::method_id;
pub use methods::{Borrowed, HasMethod, TakesMut, TakesRef};
pub use mistakes::{
    Alike, Given, HasKernelFn, Liftable, NotLifted, PlainFunction, Unshadowed, lit, must_be_own,
    must_be_std, must_be_unshadowed, must_be_usable, verdict,
};
pub use operands::{Operands, Order, Qualified};
pub use operators::*;
pub use options::{Flatten, OptionMethods, ThenSome, must_be_some, some};
pub use ordering::OrderingMethods;
pub use overloads::{Operator, Overloads, op};
pub use passing::{Passed, Passes};
pub use searches::ArraySearches;
pub use tagged_comparisons::{by_tags, in_variant, outcome, with_equal_fields, with_fields};
pub use total_order::{RecordTotalOrder, TotalOrder, must_be_totally_ordered};
pub use unrolling::{Interval, copies};
pub use value::*;
pub use variants::{OfEnum, StructParts, Tagged, Variant, matches_constant, must_be_struct};
pub use varying_loop::{Counter, Stepper, proceed_if, repeat_rolled};

/// Every lifted function imports this, and only the feature `bitflags` gives it methods.
#[cfg(not(feature = "bitflags"))]
pub trait FlagsMethods {}
