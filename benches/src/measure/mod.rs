//! Checking and timing one kernel in several layouts. Nothing here prints.

mod arithmetic;
mod bandwidth_probe;
mod caches;
mod in_flight;
pub(crate) mod layouts;
mod memory;
mod pairing;
mod repeatable;
mod rotation;
mod rounds;
mod sizes;
mod steps;
mod stopping;
mod trial;

pub(crate) use bandwidth_probe::BandwidthProbes;
pub(crate) use caches::last_cache;
pub(crate) use in_flight::usual_queues;
pub(crate) use layouts::Entrant;
pub(crate) use memory::HostMemory;
pub(crate) use repeatable::Solo;
pub(crate) use rounds::nanoseconds;
pub(crate) use sizes::{Size, Sizing, has_room};
pub(crate) use stopping::Budget;
pub(crate) use trial::{PipelineWork, Trial, check_unless_known, result_of};

/// Built-in data is the same in every run, so that runs can be compared.
pub(crate) const SEED: u64 = 1;
