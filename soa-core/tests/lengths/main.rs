//! Lengths that only the device knows, views, and housekeeping that does not wait.

#![forbid(unsafe_code)]

mod housekeeping;
mod lists;
mod misuse;
mod overflow;
mod random;
mod support;
mod views;
