//! How freely a device may compute.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// How freely a [`Device`](crate::Device) may compute. `::run` is always `Exact`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Math {
    /// No operation is fused or reordered. The CPU, CUDA and HIP give the same bits, for every layout,
    /// thread count and instruction set.
    #[default]
    Exact,
    /// A device may fuse and reorder operations, and use its own elementary functions. Only
    /// rounding changes.
    Fast,
}

impl fmt::Display for Math {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Exact => "exact",
            Self::Fast => "fast",
        })
    }
}

impl FromStr for Math {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let named = |math: &Self| math.to_string().eq_ignore_ascii_case(name.trim());
        [Self::Exact, Self::Fast].into_iter().find(named).ok_or_else(|| Error::Usage {
            reason: format!("unknown arithmetic `{name}`; use exact or fast"),
        })
    }
}
