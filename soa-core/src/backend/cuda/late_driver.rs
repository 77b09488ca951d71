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
/// `usize` stands for any pointer, handle or size, and `u64` for an address on the device.
#[doc(hidden)]
#[macro_export]
macro_rules! __forward_to_cuda {
    () => {
        $crate::__forward_to_cuda! {
            cuCtxGetCurrent(a: usize);
            cuCtxSetCurrent(a: usize);
            cuDeviceGet(a: usize, b: i32);
            cuDeviceGetAttribute(a: usize, b: i32, c: i32);
            cuDeviceGetCount(a: usize);
            cuDeviceGetName(a: usize, b: i32, c: i32);
            cuDevicePrimaryCtxRelease_v2(a: i32);
            cuDevicePrimaryCtxRetain(a: usize, b: i32);
            cuDeviceTotalMem_v2(a: usize, b: i32);
            cuDriverGetVersion(a: usize);
            cuEventCreate(a: usize, b: u32);
            cuEventDestroy_v2(a: usize);
            cuEventElapsedTime(a: usize, b: usize, c: usize);
            cuEventRecord(a: usize, b: usize);
            cuEventSynchronize(a: usize);
            cuGetErrorName(a: i32, b: usize);
            cuInit(a: u32);
            cuLaunchKernel(a: usize, b: u32, c: u32, d: u32, e: u32, f: u32, g: u32, h: u32, i: usize, j: usize, k: usize);
            cuMemAllocHost_v2(a: usize, b: usize);
            cuMemAlloc_v2(a: usize, b: usize);
            cuMemFreeHost(a: usize);
            cuMemFree_v2(a: u64);
            cuMemGetInfo_v2(a: usize, b: usize);
            cuMemcpyDtoDAsync_v2(a: u64, b: u64, c: usize, d: usize);
            cuMemcpyDtoHAsync_v2(a: usize, b: u64, c: usize, d: usize);
            cuMemcpyDtoH_v2(a: usize, b: u64, c: usize);
            cuMemcpyHtoDAsync_v2(a: u64, b: usize, c: usize, d: usize);
            cuMemsetD8Async(a: u64, b: u8, c: usize, d: usize);
            cuModuleGetFunction(a: usize, b: usize, c: usize);
            cuModuleLoadDataEx(a: usize, b: usize, c: u32, d: usize, e: usize);
            cuModuleUnload(a: usize);
            cuStreamCreateWithPriority(a: usize, b: u32, c: i32);
            cuStreamDestroy_v2(a: usize);
            cuStreamSynchronize(a: usize);
        }
    };
    ($($name:ident($($argument:ident: $type:ty),*);)+) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> i32 {
            type Function = unsafe extern "C" fn($($type),*) -> i32;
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
