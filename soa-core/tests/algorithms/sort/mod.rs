//! Sorting, binning, permuting and gathering, against the standard library's stable sort.

#[macro_use]
mod fixtures;

mod binning;
mod devices;
mod indices;
mod keys;
mod sizes;
