//! How much freedom a recording leaves to a GPU.

/// `Math::Exact`, or `Math::Fast` as one kind of GPU gets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Exact,
    /// Fast, with the GPU's own elementary functions.
    Native,
    /// Fast, but with the maths library, inside which each operation is still rounded as written.
    /// WGSL's own functions may be off in the fourth digit, and have no `f64`.
    Guarded,
}
