//! The operations that every device implements. All others are written in terms of these.
//!
//! Each means what it means in a release build of Rust; `primitive.rs` is the definition.

/// An operation from a type to the same type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// Floats and signed integers. Wraps.
    Neg,
    /// Integers and `bool`.
    Not,
    /// Floats and signed integers. Wraps.
    Abs,
    /// Floats.
    Sqrt,
    /// Floats.
    Floor,
    /// Floats.
    Ceil,
    /// Floats.
    Trunc,
    /// Floats.
    RoundTiesEven,
}

/// An operation from two values of a type to the same type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// Numbers. Wraps.
    Add,
    /// Numbers. Wraps.
    Sub,
    /// Numbers. Wraps.
    Mul,
    /// Numbers. Never given an integer division that would panic.
    Div,
    /// Numbers. Never given an integer division that would panic.
    Rem,
    /// Integers and `bool`.
    And,
    /// Integers and `bool`.
    Or,
    /// Integers and `bool`.
    Xor,
    /// Integers. The count has the type of the value and is less than its width.
    Shl,
    /// Integers. The count has the type of the value and is less than its width.
    Shr,
    /// Numbers. A NaN loses to a number, and −0 is below +0.
    Min,
    /// Numbers. A NaN loses to a number, and −0 is below +0.
    Max,
    /// Floats.
    Copysign,
}

/// A comparison of two values of any one type. With a NaN, only `Ne` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// A function of the maths library, for which a GPU may have one of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elementary {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Exp,
    Exp2,
    ExpM1,
    Ln,
    Ln1p,
    Log2,
    Log10,
    Powf,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Hypot,
    Cbrt,
}
