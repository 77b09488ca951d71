//! Tests of the `soa-bench` program, as its users run it.

mod advise;
mod apply;
mod bad_usage;
mod campaigns;
mod check;
mod compare;
mod inspect;
mod listing;
mod occupancy;
mod own_kernels;
mod reports;
mod restarts;
mod run;
mod shards;
mod streaming;
mod support;
mod tune;
mod tutorial;
