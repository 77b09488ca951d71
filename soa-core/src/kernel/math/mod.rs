//! Functions written in the kernel language itself, so that they vectorise and give the same bits
//! on every device.

#![allow(dead_code, reason = "only the lifted twins are called; plain functions use std")]

mod basic;
mod inverse_trig;

pub(super) use basic::{clamp, fract, is_finite, is_infinite, recip, round, signum};
pub(super) use inverse_trig::asin;
