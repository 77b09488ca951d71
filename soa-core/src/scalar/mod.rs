//! The scalar types that a leaf can have, and their arithmetic on one value and on a SIMD register.

mod half_format;
pub(crate) mod isa;
mod kinds;
mod ops;
#[allow(unsafe_code, reason = "declares the unsafe trait `Scalar`")]
mod primitive;
mod types;
pub(crate) mod vector;

pub(crate) use half_format::HalfFormat;
pub use kinds::{Bitwise, Float, Integer, Number, Reducible, Signed};
pub use ops::{BinaryOp, CompareOp, Elementary, UnaryOp};
pub(crate) use primitive::number_of;
pub use primitive::{Primitive, Scalar};
pub use types::{PrimitiveType, ScalarType};
pub(crate) use types::{with_bits, with_primitive};
