//! Small functions that keep the output of `#[derive(Record)]` short.

use super::Field;

/// The index of each field's first leaf, from the number of leaves in each field.
pub const fn first_leaves<const N: usize>(leaves: [usize; N]) -> [usize; N] {
    let (mut first, mut field) = ([0; N], 1);
    while field < N {
        first[field] = first[field - 1] + leaves[field - 1];
        field += 1;
    }
    first
}

/// The number of leaves in all fields.
pub const fn total_leaves(mut leaves: &[usize]) -> usize {
    let mut total = 0;
    while let [first, rest @ ..] = leaves {
        (total, leaves) = (total + *first, rest);
    }
    total
}

/// Compiles only for a supported field type.
pub const fn must_be_field<T: Field>() {}

/// Compiles only for a struct that is `Copy`.
pub const fn must_be_copy<T: Copy>() {}
