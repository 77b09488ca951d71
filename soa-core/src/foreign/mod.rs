//! Types of other crates as fields.
//!
//! A kernel reads and writes their components, builds them, and converts them. None of their
//! arithmetic is lifted, since its bits depend on the crate's version and on the instruction set.

#[cfg(feature = "num-complex")]
mod complex;
mod conversions;
mod functions;
#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "mint")]
mod mint;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(any(feature = "glam", feature = "mint", feature = "nalgebra", feature = "num-complex"))]
#[allow(unused_macros, reason = "each feature uses some")]
mod named;
mod stored;
#[cfg(feature = "linalg")]
mod vectors;
mod ways;

pub use functions::Counted;
pub use stored::{StoredAs, Valued, Xy, Xyz, Xyzw};
pub use ways::{ByFrom, ByName, ByTryFrom, Conversion, has_all_bytes, must_convert};

/// The traits that a lifted function imports if it calls a function of one of their names.
pub mod foreign_functions {
    pub use crate::foreign::conversions::Conversions as _;
    pub use crate::foreign::functions::{
        FromArray as _, FromCols2 as _, FromCols3 as _, FromCols4 as _, FromXyzw as _, New2 as _,
        New3 as _, New4 as _, Splat as _,
    };
}
