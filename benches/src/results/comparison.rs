//! What was found for one kernel, input and device.

use std::fmt;

use soa_core::Error;

use super::{Estimate, InFlight, Setting, Step};

/// The uncertainty of a median, as a share of it, from which times count as scattered.
const SCATTERED: f64 = 0.1;

/// Layouts that were measured in turns.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Comparison {
    pub setting: Setting,
    pub cells: Vec<Cell>,
}

/// One layout of a [`Comparison`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cell {
    pub layout: String,
    pub outcome: Outcome,
    /// The launch shapes, unless they are the default.
    pub shapes: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    /// The result is right, and this is how long it takes.
    Timed(Box<Times>),
    /// The result is right, on a device whose times mean nothing.
    Checked,
    Wrong(String),
    Unsupported(String),
    OutOfMemory(String),
    Failed(String),
    /// Another layout has cost the device, so this one is left for another process.
    NotMeasured(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Times {
    /// Of one launch.
    pub ns: Estimate,
    pub samples: usize,
    /// The least sample, as a share of the median.
    pub quickest: Option<f64>,
    /// How many times as fast as AoS it is, if that was timed.
    pub vs_aos: Option<Estimate>,
    /// Its time over that of the best layout, within rounds. Older files lack it.
    pub over_best: Option<Estimate>,
    /// The least time of the reference on all threads, in the same rounds.
    pub reference_ns: Option<f64>,
    /// Of the rows for which the CPU chose between SIMD lanes and one lane, the share that took SIMD.
    pub simd_share: Option<f64>,
    /// On one thread of the CPU.
    pub solo: Option<SoloTimes>,
    pub transfers: Transfers,
    /// Of a pipeline, in the order in which they first ran.
    pub steps: Vec<Step>,
    pub in_flight: Option<InFlight>,
}

/// Launches on one thread, on the quietest core that was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SoloTimes {
    pub least_ns: f64,
    pub median_ns: f64,
    /// Of the fixed work that tells the state of that core.
    pub reference_ns: f64,
}

/// Medians for all tables together, where they could be measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Transfers {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upload_ns: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download_ns: Option<f64>,
    /// From AoS, on the device.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub convert_ns: Option<f64>,
}

impl Outcome {
    /// For work that another's failure has left no device for.
    pub(crate) fn lost() -> Self {
        Self::NotMeasured("the device was lost before its turn".into())
    }

    /// Whether something is broken, as opposed to beyond the device.
    pub(crate) fn is_bad(&self) -> bool {
        matches!(self, Self::Wrong(_) | Self::Failed(_))
    }

    /// Whether it is still to be measured.
    pub(crate) fn is_left(&self) -> bool {
        matches!(self, Self::NotMeasured(_))
    }

    pub(crate) fn times(&self) -> Option<&Times> {
        if let Self::Timed(times) = self { Some(times) } else { None }
    }

    /// The status, and the reason for any but `ok`.
    pub(crate) fn status(&self) -> (&'static str, Option<&str>) {
        match self {
            Self::Timed(_) | Self::Checked => ("ok", None),
            Self::Wrong(reason) => ("wrong", Some(reason)),
            Self::Unsupported(reason) => ("unsupported", Some(reason)),
            Self::OutOfMemory(reason) => ("out_of_memory", Some(reason)),
            Self::Failed(reason) => ("failed", Some(reason)),
            Self::NotMeasured(reason) => ("not_measured", Some(reason)),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status() {
            (status, None) => write!(f, "{status}"),
            (status, Some(reason)) => write!(f, "{status}: {reason}"),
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
    pub(crate) fn timed(&self) -> impl Iterator<Item = (&str, &Times)> + Clone {
        self.cells.iter().filter_map(|cell| Some((cell.layout.as_str(), cell.outcome.times()?)))
    }

    /// The times of the first cell that has `layout`.
    pub(crate) fn times_of(&self, layout: &str) -> Option<&Times> {
        self.timed().find(|(name, _)| *name == layout).map(|(_, times)| times)
    }

    /// Whether a median is so uncertain that a reader should be told.
    pub(crate) fn is_scattered(&self) -> bool {
        self.timed().any(|(_, times)| times.ns.uncertainty() > SCATTERED)
    }

    /// Whether no layout is left to be measured.
    pub(crate) fn is_finished(&self) -> bool {
        !self.cells.iter().any(|cell| cell.outcome.is_left())
    }

    pub(crate) fn bad_cells(&self) -> usize {
        self.cells.iter().filter(|cell| cell.outcome.is_bad()).count()
    }
}

impl Times {
    pub(crate) fn rows_per_s(&self, setting: &Setting) -> f64 {
        1e9 * setting.rows as f64 / self.ns.median
    }

    pub(crate) fn gb_per_s(&self, setting: &Setting) -> f64 {
        setting.bytes as f64 / self.ns.median
    }

    /// Of the device's measured bandwidth.
    pub(crate) fn bandwidth_share(&self, setting: &Setting) -> Option<f64> {
        Some(self.gb_per_s(setting) / setting.device_gb_per_s?)
    }
}
