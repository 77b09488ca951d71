//! What every device offers beside launches: transfers, conversion, a budget, timing and tuning.

// Not under valgrind: most of these are about GPU drivers, whose own code is not under test.

#![forbid(unsafe_code)]

mod budget;
mod faults;
mod shapes;
mod support;
mod timing;
mod transfers;
#[cfg(feature = "tuning")]
mod tuning_files;
