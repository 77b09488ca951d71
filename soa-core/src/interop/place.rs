//! The byte offset of a field whose array indices are known only at run time.

use super::fields::Field;
use crate::compiler::print::Address;
use crate::layout::Mapping;

/// Expressions that C++ and WGSL both read, in `row`, `column_len` and the field's indices.
pub(super) enum Place {
    /// The elements are evenly spaced.
    Formula(String),
    /// Groups have split the array. `element` counts through `cases`.
    Cases { element: String, cases: Vec<String> },
}

impl Place {
    /// `suffix` makes a literal unsigned and wide enough.
    pub(super) fn of(field: &Field, mapping: &Mapping, suffix: &str) -> Self {
        let address = Address { mapping, scale: "column_len", suffix };
        let offset = |leaf: usize| address.offset(leaf, "row", 1);
        let times = |factor: String, by: usize| match by {
            0 => None,
            1 => Some(factor),
            _ => Some(format!("{factor} * {by}{suffix}")),
        };
        let growth = strides(field, |leaf| mapping.split_base(leaf).0);
        let fixed = strides(field, |leaf| mapping.split_base(leaf).1);
        let block = |&leaf: &usize| mapping.strides()[leaf].block;
        if let (Some(growth), Some(fixed)) = (growth, fixed)
            && field.leaves.iter().all(|leaf| block(leaf) == block(&field.leaves[0]))
        {
            let growth = field.indices().map(|index| index + " * column_len").zip(growth);
            let terms = growth.chain(field.indices().zip(fixed)).filter_map(|(i, by)| times(i, by));
            Self::Formula(terms.fold(offset(field.leaves[0]), |sum, term| sum + " + " + &term))
        } else {
            let terms = field.indices().zip(field.steps()).filter_map(|(i, by)| times(i, by));
            let element = terms.collect::<Vec<_>>().join(" + ");
            Self::Cases { element, cases: field.leaves.iter().copied().map(offset).collect() }
        }
    }
}

/// What a step of each index adds to a leaf's `number`, if that is the same for all elements.
fn strides(field: &Field, number: impl Fn(usize) -> usize) -> Option<Vec<usize>> {
    let number = |element: usize| number(field.leaves[element]);
    let arrays = || field.steps().zip(&field.lengths);
    let strides = arrays().map(|(step, &length)| match length {
        1 => Some(0),
        _ => number(step).checked_sub(number(0)),
    });
    let strides: Vec<usize> = strides.collect::<Option<_>>()?;
    let is_even = (0..field.leaves.len()).all(|element| {
        let indices = arrays().map(|(step, length)| element / step % length);
        let distance: usize = indices.zip(&strides).map(|(index, stride)| index * stride).sum();
        number(element) == number(0) + distance
    });
    is_even.then_some(strides)
}
