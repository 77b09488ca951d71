//! Calling a reader that may panic on a damaged file.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `read`, and gives the message of its panic as the error. What it was using must then be dropped.
///
/// Such a panic prints nothing: the first call wraps the program's panic hook, which still gets all others.
pub(super) fn guarded<T>(read: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    // With `panic = "abort"`, the message is all that the user gets. A hook cannot be set during a panic.
    if cfg!(panic = "unwind") && !std::thread::panicking() {
        HOOK.call_once(|| {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if !IS_GUARDED.get() {
                    earlier(info);
                }
            }));
        });
    }
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(was_guarded);
    outcome.map_err(|payload| {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        text.unwrap_or("no cause given").to_owned()
    })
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
