//! Functions written in the kernel language itself, so that they vectorise and give the same bits
//! on every device. `docs/maths.md` has their errors.
//!
//! They call each other by name, never as methods, whose plain forms are the system's. A plain
//! function here therefore gives the same bits as its lifted function. `&` and `|` join tests,
//! because `&&` and `||` may become branches.

#![allow(dead_code, reason = "only the lifted functions are called; plain functions use std")]

mod basic;
mod exponential;
pub(super) mod halves;
mod integers;
mod inverse_trig;
mod large_angles;
mod logarithm;
mod parts;
mod power;
mod primitives;
mod series;
#[cfg(test)]
mod tests;
mod trig;

pub(super) use basic::*;
pub(super) use exponential::{cosh, exp, exp2, sinh, tanh};
pub(super) use integers::*;
pub(super) use inverse_trig::{acos, asin, atan, atan2};
pub(super) use logarithm::{asinh, atanh, ln, log2, log10};
pub(super) use power::{hypot, powf, powi};
pub(super) use trig::{cos, sin, sin_cos, tan};
