//! Loading the NVIDIA driver when it is first called, for programs that must start without it.

use std::error::Error as _;
use std::sync::OnceLock;

use libloading::Library;

const NO_DEVICE: i32 = 100;
const NOT_FOUND: i32 = 500;

static DRIVER: OnceLock<Result<Library, String>> = OnceLock::new();

/// The driver's function `name`, or else the `CUresult` to return in its place.
///
/// # Safety
///
/// `F` is that function's type.
pub unsafe fn driver_function<F: Copy>(name: &str) -> Result<F, i32> {
    let driver = DRIVER.get_or_init(|| {
        // SAFETY: the system's loader would have run the same initialisers before `main`.
        let loaded = unsafe { Library::new("libcuda.so.1") };
        loaded.map_err(|error| error.source().unwrap_or(&error).to_string())
    });
    // SAFETY: the caller's promise, and the library is never unloaded.
    let function = unsafe { driver.as_ref().map_err(|_| NO_DEVICE)?.get::<F>(name) };
    function.map(|function| *function).map_err(|_| NOT_FOUND)
}

/// Why the driver was not loaded, if that has been tried and has failed.
pub(super) fn absence() -> Option<String> {
    let cause = DRIVER.get()?.as_ref().err()?;
    Some(format!(
        "the NVIDIA driver is not installed ({cause}); install it, or in a container or a batch \
         job, ask for a GPU"
    ))
}

/// Defines each function of the driver that this crate calls, as one that passes the call on.
///
/// Arguments are `MaybeUninit`, since the user's own calls may pass values that cust's enums lack.
#[doc(hidden)]
#[macro_export]
macro_rules! __forward_to_cuda {
    () => {
        use ::std::ffi::{c_char, c_int, c_void};
        use $crate::__private::cuda_sys::{
            self as sys, CUcontext, CUdevice, CUevent, CUfunction, CUmodule, CUstream,
        };

        $crate::__cuda_functions!($crate::__forward_to_cuda);
        $crate::__forward_to_cuda! { cuGetErrorName(code: c_int, name: *mut *const c_char); }
    };
    ($($name:ident($($argument:ident: $type:ty),*);)+) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: ::std::mem::MaybeUninit<$type>),*) -> i32 {
            type Function = unsafe extern "C" fn($(::std::mem::MaybeUninit<$type>),*) -> i32;
            static FUNCTION: ::std::sync::LazyLock<::std::result::Result<Function, i32>> =
                // SAFETY: the types are passed as those of `cuda.h` are.
                ::std::sync::LazyLock::new(|| unsafe {
                    $crate::__private::driver_function(::std::stringify!($name))
                });
            // SAFETY: the caller's promise to the driver.
            FUNCTION.map_or_else(|code| code, |function| unsafe { function($($argument),*) })
        }
    )+};
}
