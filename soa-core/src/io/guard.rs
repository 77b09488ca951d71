//! Calling a reader that may panic on a damaged file.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use crate::panics::{expecting, message_of, silence_expected};

/// Runs `read`, and gives the message of its panic as the error. What it was using must then be dropped.
///
/// Such a panic prints nothing.
pub(super) fn guarded<T>(read: impl FnOnce() -> T) -> Result<T, String> {
    silence_expected();
    let outcome = expecting(|| panic::catch_unwind(AssertUnwindSafe(read)));
    outcome.map_err(|payload| message_of(&*payload).unwrap_or("no cause given").to_owned())
}

/// As [`guarded`], where `read` may also give an error.
pub(super) fn attempt<T, E: Display>(read: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    guarded(|| read().map_err(|error| error.to_string())).flatten()
}

/// A reader's own words, on one short line.
pub(super) fn brief(cause: impl Display) -> String {
    let line = Vec::from_iter(cause.to_string().split_whitespace()).join(" ");
    line.chars().filter(|c| !c.is_control()).take(200).collect()
}
