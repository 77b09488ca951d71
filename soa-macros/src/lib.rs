//! The macros of `soa-core`.
