//! The functions through which a test steers and watches the stand-in of its [`backend`](crate::isolation::backend).

use std::ffi::{CStr, c_char, c_int, c_long};

use libloading::Library;

use crate::isolation::either;

/// The stand-in's function `name`, whose type `F` must be.
pub fn control<F: Copy>(name: &str) -> F {
    let file = either("libcuda.so.1", "libamdhip64-stand-in.so");
    // SAFETY: the library stays loaded, and each caller gives the function's type.
    unsafe { *Box::leak(Box::new(Library::new(file).unwrap())).get(name).unwrap() }
}

/// Makes the `nth` call from now fail with `code`, and with `loses_device` all later ones too.
/// Returns how many calls the previous countdown had left.
pub fn fail_call(nth: c_long, code: c_int, loses_device: bool) -> c_long {
    control::<extern "C" fn(c_long, c_int, bool) -> c_long>("stand_in_fail_call")(
        nth,
        code,
        loses_device,
    )
}

/// How often the host has waited for the device.
pub fn waits() -> c_long {
    control::<extern "C" fn() -> c_long>("stand_in_waits")()
}

/// The bytes that have crossed between the host and the device.
pub fn bytes_copied() -> c_long {
    control::<extern "C" fn() -> c_long>("stand_in_bytes_copied")()
}

/// The bytes of device memory that kernels have loaded or stored.
pub fn bytes_accessed() -> c_long {
    control::<extern "C" fn() -> c_long>("stand_in_bytes_accessed")()
}

/// How often the driver's `function` has been called.
pub fn calls_of(function: &CStr) -> c_long {
    control::<extern "C" fn(*const c_char) -> c_long>("stand_in_calls_of")(function.as_ptr())
}

/// This thread's profiler ranges since the last call, as in `(outer(inner))`.
pub fn ranges() -> String {
    let text = control::<extern "C" fn() -> *const c_char>("stand_in_ranges")();
    // SAFETY: it is a string, which stays until this thread's next call.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// The host's calls between the two events of each reading so far.
pub fn calls_timed() -> c_long {
    control::<extern "C" fn() -> c_long>("stand_in_calls_timed")()
}

/// How many streams a copy on the default stream waits for.
#[cfg(feature = "stream")]
pub fn blocking_streams() -> c_long {
    control::<extern "C" fn() -> c_long>("stand_in_blocking_streams")()
}

/// How many streams have been given a copy.
#[cfg(feature = "stream")]
pub fn copying_streams() -> c_long {
    control::<extern "C" fn() -> c_long>("stand_in_copying_streams")()
}

/// Whether anything still holds the first device's context, or under HIP is still on that device.
pub fn context_is_active() -> bool {
    control::<extern "C" fn() -> bool>("stand_in_is_in_use")()
}

/// Empties a lost device for the next round of a test. CUDA does that with the context's last user.
pub fn recover() {
    if either(false, true) {
        assert_eq!(control::<extern "C" fn() -> c_int>("hipDeviceReset")(), 0);
    }
}
