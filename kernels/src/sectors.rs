//! Equal sectors of azimuth, for kernels that bin hits in φ.

use std::f32::consts::{PI, TAU};

use soa_core::prelude::*;

/// The most bins along an axis, which keeps the rounding of a bin's number within the margin.
pub(crate) const MOST_BINS: u32 = 4096;

/// How much wider than the cuts a search is, in bins, so that rounding loses no hit at an edge.
pub(crate) const MARGIN: f32 = 0.01;

/// Which of so many `sectors` has `phi`. It may be up to a turn out of range. `shift` is in sectors.
#[kernel_fn]
#[inline]
pub(crate) fn sector_of(phi: f32, shift: f32, sectors: i32) -> i32 {
    ((phi + PI) * (sectors as f32 * (1.0 / TAU)) + shift).floor() as i32
}

/// Brings such a `sector` into range.
#[kernel_fn]
#[inline]
pub(crate) fn wrap_sector(sector: i32, sectors: i32) -> u32 {
    let wrapped = if sector < 0 {
        sector + sectors
    } else if sector >= sectors {
        sector - sectors
    } else {
        sector
    };
    wrapped as u32
}
