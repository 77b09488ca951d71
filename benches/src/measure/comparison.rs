//! What was found for one kernel, input and device.

use std::fmt;

use soa_core::{AnyLayout, DeviceInfo, Error, Math};

use super::Timing;

pub(crate) struct Comparison {
    pub kernel: String,
    pub device: DeviceInfo,
    pub math: Math,
    pub rows: usize,
    /// What one launch reads and writes.
    pub bytes: u64,
    pub cells: Vec<Cell>,
}

/// One layout of a [`Comparison`].
pub(crate) struct Cell {
    pub layout: AnyLayout,
    pub outcome: Outcome,
    /// The launch shapes, unless they are the default.
    pub shapes: String,
}

#[derive(Clone)]
pub(crate) enum Outcome {
    /// The result is right, and this is how long it takes.
    Timed(Timing),
    /// The result is right, on a device whose times mean nothing.
    Checked,
    Wrong(String),
    Unsupported(String),
    OutOfMemory(String),
    Failed(String),
}

impl Outcome {
    /// Whether something is broken, as opposed to beyond the device.
    pub(crate) fn is_bad(&self) -> bool {
        matches!(self, Self::Wrong(_) | Self::Failed(_))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Timed(_) | Self::Checked => write!(f, "ok"),
            Self::Wrong(reason) => write!(f, "wrong: {reason}"),
            Self::Unsupported(reason) => write!(f, "unsupported: {reason}"),
            Self::OutOfMemory(reason) => write!(f, "out_of_memory: {reason}"),
            Self::Failed(reason) => write!(f, "failed: {reason}"),
        }
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        match error {
            Error::Wrong { mismatch, .. } => Self::Wrong(mismatch.to_string()),
            Error::Unsupported { reason, .. } => Self::Unsupported(reason),
            Error::OutOfMemory { device, reason, .. } => {
                Self::OutOfMemory(format!("on {device}, {reason}"))
            }
            other => Self::Failed(other.to_string()),
        }
    }
}

impl Comparison {
    pub(crate) fn timed(&self) -> impl Iterator<Item = (&AnyLayout, &Timing)> {
        self.cells.iter().filter_map(|cell| match &cell.outcome {
            Outcome::Timed(timing) => Some((&cell.layout, timing)),
            _ => None,
        })
    }

    /// The layout with the least median, then all that cannot be told apart from it.
    pub(crate) fn fastest(&self) -> Vec<(&AnyLayout, &Timing)> {
        let mut ranked: Vec<_> = self.timed().collect();
        ranked.sort_by(|(_, a), (_, b)| a.median_ns.total_cmp(&b.median_ns));
        if let Some(&(_, best)) = ranked.first() {
            ranked.retain(|(_, timing)| !best.beats(timing));
        }
        ranked
    }

    /// How many times as fast as AoS `timing` is, if AoS was timed.
    pub(crate) fn speedup(&self, timing: &Timing) -> Option<f64> {
        let (_, aos) = self.timed().find(|(layout, _)| **layout == AnyLayout::Aos)?;
        Some(aos.median_ns / timing.median_ns)
    }
}
