//! Lengths that only the device knows, views, and housekeeping that does not wait.

#![forbid(unsafe_code)]

mod lists;
mod overflow;
mod support;
mod views;
