//! The name that the user has given to the work that this thread is starting.

use std::cell::Cell;

thread_local! {
    static STEP: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// The innermost name.
pub(crate) fn current() -> Option<&'static str> {
    STEP.get()
}

/// Runs `work` under the name `step`.
pub(crate) fn named<R>(step: &'static str, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<&'static str>);

    impl Drop for Restore {
        fn drop(&mut self) {
            STEP.set(self.0);
        }
    }

    let _outer = Restore(STEP.replace(Some(step)));
    #[cfg(any(feature = "cuda", feature = "hip"))]
    let _range = super::ranges::Range::push(step);
    work()
}
