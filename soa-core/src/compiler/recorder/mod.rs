//! The domain that computes nothing, and writes down what one row would do.

mod accumulators;
mod domain;
mod identities;
mod operand;

pub(crate) use accumulators::Pass;
pub(crate) use domain::Recorder;
