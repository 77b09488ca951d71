//! Tests of the `soa-bench` program, as its users run it.

mod apply;
mod bad_usage;
mod listing;
mod own_kernels;
mod run;
mod support;
mod tutorial;
