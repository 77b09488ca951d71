//! Functions written in the kernel language itself, so that they vectorise and give the same bits
//! on every device. `docs/maths.md` has their errors.
//!
//! They call each other by name, never as methods, whose plain forms are the system's. A plain
//! function here therefore gives the same bits as its lifted function. `&` and `|` join tests,
//! because `&&` and `||` may become branches.

#![allow(dead_code, reason = "only the lifted functions are called; plain functions use std")]

mod basic;
mod bits;
mod checked;
mod cube_root;
mod exponential;
pub(super) mod half_floats;
pub(super) mod halves;
mod integers;
mod inverse_trig;
mod large_angles;
mod logarithm;
mod order;
mod overflow;
mod parts;
mod power;
mod primitives;
mod series;
#[cfg(test)]
mod tests;
mod trig;

pub(super) use basic::*;
pub(super) use bits::*;
pub(super) use checked::*;
pub(super) use cube_root::cbrt;
pub(super) use exponential::{cosh, exp, exp_m1, exp2, sinh, tanh};
pub(super) use integers::*;
pub(super) use inverse_trig::{acos, asin, atan, atan2};
pub(super) use logarithm::{acosh, asinh, atanh, ln, ln_1p, log2, log10};
pub(super) use order::*;
pub(super) use overflow::*;
pub(super) use power::{hypot, powf, powi};
pub(super) use trig::{cos, sin, sin_cos, tan};
