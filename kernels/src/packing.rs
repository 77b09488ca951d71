//! The TPC's cluster in 12 bytes, as ALICE stores it.

use soa_core::prelude::*;

/// The steps of a packed time or pad to a whole one.
pub(crate) const POSITION_STEPS: f32 = 64.0;

/// The steps of a packed width to a whole time bin or pad.
pub(crate) const WIDTH_STEPS: f32 = 32.0;

/// The bits of [`PackedCluster::time_flags`] that hold the time.
pub(crate) const TIME_BITS: u32 = 24;

/// A cluster of charge on a pad row, in fixed point. Packing adds 0.5 and truncates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Record)]
#[repr(C)]
pub struct PackedCluster {
    /// Bits 0 to 23 are the time bin × 64, and bits 24 to 31 are flags.
    pub time_flags: u32,
    /// The pad × 64.
    pub pad: u16,
    /// The width in time bins × 32, saturating.
    pub sigma_time: u8,
    /// The width in pads × 32, saturating.
    pub sigma_pad: u8,
    /// The charge of the peak.
    pub q_max: u16,
    /// The total charge.
    pub q_tot: u16,
}
