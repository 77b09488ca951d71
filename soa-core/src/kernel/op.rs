//! How a [`Scatter`](crate::Scatter) combines what rows send to one index: `Scatter<T, op::Add>`.

/// Adds. An integer wraps. The terms of a float are added exactly, and their sum is rounded once.
#[derive(Clone, Copy, Debug)]
pub enum Add {}

/// Keeps the least. A NaN loses to any number, and −0 is below +0.
#[derive(Clone, Copy, Debug)]
pub enum Min {}

/// Keeps the greatest. A NaN loses to any number, and +0 is above −0.
#[derive(Clone, Copy, Debug)]
pub enum Max {}

/// Sets the bits of an integer that any row sets.
#[derive(Clone, Copy, Debug)]
pub enum Or {}
