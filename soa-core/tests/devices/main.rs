//! What every device offers beside launches: transfers, conversion, a budget, timing and tuning.

#![forbid(unsafe_code)]

mod budget;
mod faults;
mod shapes;
mod support;
mod timing;
mod transfers;
#[cfg(feature = "tuning")]
mod tuning_files;
