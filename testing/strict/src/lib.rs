//! A demanding user of the macros. The test is that this compiles, and passes clippy.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, clippy::pedantic)]
#![deny(missing_copy_implementations, missing_debug_implementations, unreachable_pub)]
#![deny(rust_2018_idioms, trivial_casts, trivial_numeric_casts, unused_qualifications)]

pub mod ordinary;
pub mod shadowed;
