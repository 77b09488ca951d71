//! The domain that computes nothing, and writes down what one row would do.

mod accumulators;
mod arithmetic;
mod arrays;
mod domain;
mod identities;
pub(crate) mod indexed;
mod operand;
mod pass;
mod tape;

pub(crate) use pass::Pass;
pub(crate) use tape::Recorder;
