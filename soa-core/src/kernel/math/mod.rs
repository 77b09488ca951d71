//! Functions written in the kernel language itself, so that they vectorise and give the same bits
//! on every device.

mod basic;
mod inverse_trig;

pub(super) use basic::{clamp, fract, is_finite, is_infinite, recip, round, signum};
pub(super) use inverse_trig::asin;
