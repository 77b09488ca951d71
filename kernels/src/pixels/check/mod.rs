//! The chain's checks, in `f64`. Each starts from what the stage before has really given, so that
//! a decision that rounding could take either way does not spoil the next.

mod clusters;
mod seeds;
#[cfg(test)]
mod tests;
mod tracks;

pub(super) use clusters::clusters;
pub(super) use seeds::seeds;
pub(super) use tracks::{candidates, tracks};
