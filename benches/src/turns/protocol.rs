//! What `compare --builds` and the `turns` of a build say to each other: a line of JSON each way.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Starts each line, since a user's generator may print others. It changes whenever a message does.
const PREFIX: &str = "soa-turns-1 ";

/// The first line of a build.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub works: Vec<Work>,
    pub layouts: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    pub kernel: String,
    pub device: String,
    pub rows: usize,
}

/// Each gets an [`Answer`].
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Puts this on its device, and launches it once.
    Stage { work: Work, layout: String, is_checked: bool },
    /// Launches what has been staged, with warm caches.
    Time,
}

/// The nanoseconds of a launch.
pub(super) type Answer = Result<f64, Refusal>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Refusal {
    /// Whether something is broken, as opposed to beyond the device.
    pub is_bad: bool,
    pub text: String,
}

pub(crate) fn encode(message: &impl Serialize) -> String {
    format!("{PREFIX}{}\n", serde_json::to_string(message).expect("all keys are strings"))
}

/// Nothing if `line` is no such message.
pub(crate) fn decode<T: DeserializeOwned>(line: &str) -> Option<T> {
    serde_json::from_str(line.split_once(PREFIX)?.1).ok()
}
