//! Tests of the `soa-bench` program, as its users run it.

mod apply;
mod bad_usage;
mod check;
mod inspect;
mod listing;
mod occupancy;
mod own_kernels;
mod run;
mod support;
mod tune;
mod tutorial;
