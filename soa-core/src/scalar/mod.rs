//! The scalar types that a leaf can have, and their arithmetic on one value and on a SIMD register.

mod ops;
mod primitive;
mod types;

pub use ops::{BinaryOp, CompareOp, UnaryOp};
pub use primitive::{Primitive, Scalar};
pub use types::ScalarType;
pub(crate) use types::with_primitive;
