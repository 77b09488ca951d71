//! Panics that are expected: of a reader on a damaged file, and of a kernel's constants.

use std::any::Any;
use std::cell::Cell;
use std::panic;
use std::sync::Once;

thread_local! {
    static IS_EXPECTED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, whose panics are caught. They print nothing once [`silence_expected`] has been called.
#[inline]
pub(crate) fn expecting<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            IS_EXPECTED.set(self.0);
        }
    }
    let _restore = Restore(IS_EXPECTED.replace(true));
    work()
}

/// The first call wraps the program's panic hook, which still gets all other panics.
pub(crate) fn silence_expected() {
    static HOOK: Once = Once::new();
    // With `panic = "abort"`, the message is all that the user gets. A hook cannot be set during a panic.
    if cfg!(panic = "unwind") && !std::thread::panicking() {
        HOOK.call_once(|| {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if !IS_EXPECTED.get() {
                    earlier(info);
                }
            }));
        });
    }
}

pub(crate) fn message_of(payload: &(dyn Any + Send)) -> Option<&str> {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied())
}
