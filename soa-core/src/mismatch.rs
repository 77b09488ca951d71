//! A wrong value in a kernel's result.

use std::fmt::Display;

/// The first wrong value that a check found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("row {row}, field `{field}`: found {found}, expected {expected}")]
pub struct Mismatch {
    row: usize,
    field: String,
    found: String,
    expected: String,
}

impl Mismatch {
    /// `field` of `row`, which counts from 0, holds `found` where it should hold `expected`.
    pub fn new(
        row: usize,
        field: impl Display,
        found: impl Display,
        expected: impl Display,
    ) -> Self {
        let (field, found, expected) = (field.to_string(), found.to_string(), expected.to_string());
        Self { row, field, found, expected }
    }

    /// The row, from 0.
    pub fn row(&self) -> usize {
        self.row
    }

    /// The field, as the check named it.
    pub fn field(&self) -> &str {
        &self.field
    }
}
