//! Small functions that keep the output of `#[derive(Record)]` short.

use std::fmt::{self, Debug};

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

/// Whether a table can hold a `T`. Compiles only for a field type.
pub const fn is_storable<T: Field>() -> bool {
    T::STORABLE
}

/// Compiles only for a struct that is `Copy`.
pub const fn must_be_copy<T: Copy>() {}

/// Prints as `#[derive(Debug)]` would. A tuple struct has no `labels`.
pub fn debug_fields(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    labels: &[&str],
    values: &[&dyn Debug],
) -> fmt::Result {
    if labels.is_empty() {
        values.iter().fold(&mut f.debug_tuple(name), |f, value| f.field(value)).finish()
    } else {
        let fields = labels.iter().zip(values);
        fields.fold(&mut f.debug_struct(name), |f, (label, value)| f.field(label, value)).finish()
    }
}

/// Whether each of `variants` is one byte, which is its position.
///
/// # Safety
///
/// `T` is a field-less enum, which has no padding.
pub const unsafe fn are_numbered_bytes<T>(variants: &[T]) -> bool {
    let mut position = 0;
    while size_of::<T>() == 1 && position < variants.len() {
        // SAFETY: the byte is the variant's tag.
        if unsafe { variants.as_ptr().add(position).cast::<u8>().read() } as usize != position {
            break;
        }
        position += 1;
    }
    position == variants.len()
}

/// A tuple struct that holds one integer, as those of `bitflags!` do.
pub trait OneInteger {}
