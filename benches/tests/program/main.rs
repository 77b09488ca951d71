//! Tests of the `soa-bench` program, as its users run it.

mod advise;
mod apply;
mod bad_usage;
#[cfg(unix)]
mod builds;
mod campaigns;
mod check;
mod compare;
mod conversions;
#[cfg(unix)]
mod drafts;
#[cfg(feature = "cuda")]
mod gpus;
#[cfg(feature = "hip")]
mod hip;
#[cfg(feature = "hip")]
mod hiprtc;
mod indices;
mod inspect;
#[cfg(target_os = "linux")]
mod large_inputs;
mod listing;
mod lists;
mod occupancy;
mod options;
#[cfg(unix)]
mod output;
mod own_kernels;
mod partners;
mod pipelines;
mod reports;
mod restarts;
mod roofline;
#[cfg(feature = "root")]
mod root_files;
mod run;
mod shards;
#[cfg(feature = "parquet")]
mod shares;
mod steps;
mod streaming;
mod support;
mod table_layouts;
mod totals;
mod tune;
mod tutorial;
