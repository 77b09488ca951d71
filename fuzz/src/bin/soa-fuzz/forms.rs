//! The forms of the language that only some programs have, and that a run counts.

use std::fmt;

use clap::ValueEnum;

/// A program gets a few, so that each occurs often in it and meets the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Form {
    /// Scalars, arrays and tuples as rows, also of lookups and appends.
    PlainRows,
    /// Kernels and helpers that are generic over `T: Record`.
    Generics,
    /// `rows.iter()` and `rows.range(..)`.
    RowsIter,
    /// `rows[i]`.
    RowsIndex,
    /// `&[T]` and `&mut [T]`.
    Lists,
    /// `take_while`, `filter_map` and the like, and counting after a closure.
    Adapters,
    /// `find`, `min_by` and the like.
    Consumers,
    /// A record's own operators.
    Operators,
    /// `==` and `<` on arrays, tuples and records.
    Comparisons,
    /// Closures that are kept in a name.
    Closures,
    /// `std::num::Wrapping`.
    Wrapping,
    /// A type of the crate bitflags.
    Bitflags,
    /// `Option`, its methods and `?`.
    Options,
    /// Enums with data.
    Variants,
    /// `mul_add`, `rotate_left`, `ilog2` and the like.
    Methods,
    /// `cmp`, `total_cmp` and the methods of `Ordering`.
    Ordering,
    /// `checked_add` and the like.
    Checked,
    /// `f16` and `bf16`.
    Halves,
    /// Arrays that are kept in memory.
    LargeArrays,
    /// Vectors and matrices.
    Linalg,
    /// The types of glam, nalgebra, mint and num-complex.
    Foreign,
    /// Fields with `#[soa(stored_as ..)]`.
    StoredAs,
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("none is skipped").get_name())
    }
}
