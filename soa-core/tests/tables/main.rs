//! Layouts and tables in host memory.

#![forbid(unsafe_code)]

mod capacity;
mod conversion;
mod kernels;
mod like_vec;
mod lists;
mod order;
mod records;
mod schema;
#[cfg(feature = "serde")]
mod serialising;
mod soa_derive_parity;
mod std_traits;
mod views;
