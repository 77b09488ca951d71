//! Work for a GPU as a value: launches, their steps and their scratch memory.
//!
//! A [`Plan`] names no memory. Its steps refer to its arguments and to its scratch tables by number,
//! so it is built once and replayed on any tables of the right records and lengths. No step waits
//! for the host. [`Plan::launch`] adds the steps of one kernel, and a plan may have any number of those.

mod accumulators;
mod block;
mod call;
mod conversion;
mod indexed;
mod launch;
mod lengths;
mod look_back;
mod recent;
mod same_length;
mod scan;
#[cfg(any(feature = "cuda", feature = "inspect"))]
pub(crate) mod sources;
mod streamed;
mod term;
mod value;

pub(crate) use call::{Call, Given};
pub(crate) use conversion::{conversion, placement};
pub(crate) use recent::RecentPlans;
pub(crate) use scan::{Ends, Phase, Scan};
pub(crate) use term::Term;
pub(crate) use value::{Operand, Plan, Step};
