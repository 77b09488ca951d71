//! How much freedom a recording leaves to a GPU.

use crate::Math;

/// `Math::Exact`, or `Math::Fast` as one kind of GPU gets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Style {
    Exact,
    /// Fast, with the GPU's own elementary functions.
    Native,
    /// Fast, but with the maths library, inside which each operation is still rounded as written.
    /// WGSL's own functions may be off in the fourth digit, and have no `f64`.
    Guarded,
}

impl Style {
    /// What `math` allows, on a GPU where fast arithmetic means `fast`.
    pub(crate) fn of(math: Math, fast: Self) -> Self {
        if math == Math::Fast { fast } else { Self::Exact }
    }
}
