//! Which columns an `Option` or an enum with data has, and which of them a file may lack.
//!
//! A *tag* says which leaves are present: it is an enum's variant, or the *flag* of an `Option`.

use super::{Need, value};
use crate::record::{Leaf, Schema};
use crate::scalar::ScalarType;

/// For each leaf, whether it is a flag that needs no column, because `Some` always fills another.
pub(super) fn implied_flags(schema: &Schema) -> Vec<bool> {
    let leaves = schema.leaves();
    let mut is_implied = vec![false; leaves.len()];
    for (index, leaf) in leaves.iter().enumerate().rev() {
        if let Some(flag) = flag_of(leaf, schema).filter(|_| !is_implied[index]) {
            is_implied[flag] = true;
        }
    }
    is_implied
}

/// The innermost tag of `leaf`, if that is a flag.
fn flag_of(leaf: &Leaf, schema: &Schema) -> Option<usize> {
    let (tag, _) = leaf.present_if?;
    (schema.leaves()[tag].ty() == ScalarType::Bool).then_some(tag)
}

/// What gives a leaf its value where it is present.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Column,
    /// It is a flag, which is set if any cell of its `Option` has a value.
    Cells,
    /// Its default, or a blank.
    Initial,
    /// The caller, later. If it is a tag, the leaves that depend on it are read as any others.
    Caller,
}

/// That of each leaf.
pub(super) fn sources(schema: &Schema, needs: &[Need], has_column: &[bool]) -> Vec<Source> {
    let mut has_cells = has_column.to_vec();
    for (index, leaf) in schema.leaves().iter().enumerate().rev() {
        if let Some((tag, _)) = leaf.present_if {
            has_cells[tag] |= has_cells[index];
        }
    }
    let source = |(index, is_implied): (usize, bool)| match needs[index] {
        Need::Ignored => Source::Caller,
        _ if has_column[index] => Source::Column,
        _ if is_implied && has_cells[index] => Source::Cells,
        _ => Source::Initial,
    };
    implied_flags(schema).into_iter().enumerate().map(source).collect()
}

/// The leaves that need a column and have none.
pub(super) fn missing(schema: &Schema, needs: &[Need], sources: &[Source]) -> Vec<usize> {
    let (leaves, is_implied) = (schema.leaves(), implied_flags(schema));
    let mut is_missing = vec![false; leaves.len()];
    // The tag that makes a leaf absent in all rows.
    let mut excluded_by = vec![None; leaves.len()];
    for (index, leaf) in leaves.iter().enumerate() {
        excluded_by[index] = leaf.present_if.and_then(|(tag, bits)| {
            let is_fixed = sources[tag] == Source::Initial && !is_missing[tag];
            excluded_by[tag].or((is_fixed && leaves[tag].initial() != bits).then_some(tag))
        });
        let is_required = needs[index] != Need::Optional;
        match (sources[index], excluded_by[index]) {
            // The default `None` gives no value to a leaf of `Some`.
            (Source::Initial, None) => {
                is_missing[index] =
                    is_required || (leaf.is_absent_by_default && leaf.default.is_none());
            }
            // The tag's default would hide the column's values.
            (Source::Column, Some(tag)) if is_required || leaves[tag].default.is_some() => {
                is_missing[tag] = true;
            }
            _ => {}
        }
    }
    // In place of an implied flag, the file lacks a column that would imply it.
    for flag in (0..leaves.len()).filter(|&flag| is_implied[flag]) {
        if !is_missing[flag] {
            continue;
        }
        let witnesses = (flag..leaves.len()).filter(|&index| {
            flag_of(&leaves[index], schema) == Some(flag)
                && !is_implied[index]
                && sources[index] == Source::Initial
        });
        let witnesses = Vec::from_iter(witnesses);
        if let Some(&first) = witnesses.first() {
            is_missing[flag] = false;
            is_missing[first] |= !witnesses.iter().any(|&index| is_missing[index]);
        }
    }
    (0..leaves.len()).filter(|&index| is_missing[index]).collect()
}

/// Each leaf that changes, with its bits, if `leaf` is given `text` as in a CSV file. A value makes
/// the `Option` around it `Some`, and a missing one makes it `None`. Leaves that go absent go blank.
///
/// # Errors
///
/// Why `text` is no value of the leaf.
pub fn parse_field(text: &str, schema: &Schema, leaf: usize) -> Result<Vec<(usize, u64)>, String> {
    let leaves = schema.leaves();
    let (set, bits) = match (value::parse(text, &leaves[leaf]), flag_of(&leaves[leaf], schema)) {
        (Ok(bits), _) => (leaf, bits),
        (Err(_), Some(flag)) if value::is_missing(text) => (flag, 0),
        (Err(refusal), _) => return Err(refusal.explain(text, &leaves[leaf])),
    };
    let around =
        schema.conditions(set).take_while(|&(tag, _)| leaves[tag].ty() == ScalarType::Bool);
    let absent = (set..leaves.len())
        .filter(|&index| schema.conditions(index).any(|(tag, own)| tag == set && own != bits));
    let blanks = absent.map(|index| (index, leaves[index].blank));
    Ok([(set, bits)].into_iter().chain(around).chain(blanks).collect())
}
