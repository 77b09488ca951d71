//! What this crate uses of `hip_runtime_api.h`, and the calls into the loaded runtime.
//!
//! All of it has the same binary form in ROCm 6 and 7. `header_tests.rs` holds the table to AMD's headers.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals, reason = "as in the header")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::backend::runtime::{Code, Status};

/// Gives the macro `$with` all declarations. A field that starts with `_` stands for unused ones.
macro_rules! declarations {
    ($with:ident) => {
        $with! {
            opaque { ihipEvent_t, ihipModule_t, ihipModuleSymbol_t, ihipStream_t }
            enums { hipError_t, hipMemcpyKind }
            structs {
                hipDeviceProp_tR0600 {
                    name: [c_char; 256], _a: [u8; 32], totalGlobalMem: usize, _b: [u8; 12], warpSize: c_int,
                    _c: [u8; 304], l2CacheSize: c_int, _d: [u8; 540], gcnArchName: [c_char; 256], _e: [u8; 56]
                }
            }
            constants {
                hipErrorOutOfMemory: c_int = 2;
                hipErrorDeinitialized: c_int = 4;
                hipErrorNoDevice: c_int = 100;
                hipErrorInvalidImage: c_int = 200;
                hipErrorNoBinaryForGpu: c_int = 209;
                hipErrorECCNotCorrectable: c_int = 214;
                hipErrorInvalidKernelFile: c_int = 218;
                hipErrorSharedObjectInitFailed: c_int = 303;
                hipErrorIllegalAddress: c_int = 700;
                hipErrorLaunchTimeOut: c_int = 702;
                hipErrorContextIsDestroyed: c_int = 709;
                hipErrorAssert: c_int = 710;
                hipErrorLaunchFailure: c_int = 719;
                hipErrorUnknown: c_int = 999;
                hipEventDefault: u32 = 0;
                hipEventDisableTiming: u32 = 2;
                hipHostMallocCoherent: u32 = 0x4000_0000;
                hipMemcpyHostToDevice: c_int = 1;
                hipMemcpyDeviceToHost: c_int = 2;
                hipMemcpyDeviceToDevice: c_int = 3;
                hipStreamDefault: u32 = 0;
                hipStreamNonBlocking: u32 = 1;
            }
            // Every release has these, and they work without a GPU. All the others give a `hipError_t`.
            queries {
                hipRuntimeGetVersion(*mut c_int) -> hipError_t;
                hipGetErrorName(hipError_t) -> *const c_char;
                hipGetLastError() -> hipError_t;
            }
            functions {
                hipEventCreateWithFlags(event: *mut *mut ihipEvent_t, flags: u32);
                hipEventDestroy(event: *mut ihipEvent_t);
                hipEventElapsedTime(milliseconds: *mut f32, start: *mut ihipEvent_t, end: *mut ihipEvent_t);
                hipEventRecord(event: *mut ihipEvent_t, stream: *mut ihipStream_t);
                hipEventSynchronize(event: *mut ihipEvent_t);
                hipFree(start: *mut c_void);
                hipGetDevice(device: *mut c_int);
                hipGetDeviceCount(count: *mut c_int);
                hipGetDevicePropertiesR0600(properties: *mut hipDeviceProp_tR0600, device: c_int);
                hipHostFree(start: *mut c_void);
                hipHostMalloc(start: *mut *mut c_void, bytes: usize, flags: u32);
                hipMalloc(start: *mut *mut c_void, bytes: usize);
                hipMemGetInfo(free: *mut usize, all: *mut usize);
                hipMemcpyAsync(
                    to: *mut c_void, from: *const c_void, bytes: usize, kind: hipMemcpyKind, stream: *mut ihipStream_t
                );
                hipMemsetAsync(start: *mut c_void, byte: c_int, bytes: usize, stream: *mut ihipStream_t);
                hipModuleGetFunction(function: *mut *mut ihipModuleSymbol_t, module: *mut ihipModule_t, name: *const c_char);
                hipModuleLaunchKernel(
                    function: *mut ihipModuleSymbol_t, grid_x: u32, grid_y: u32, grid_z: u32,
                    block_x: u32, block_y: u32, block_z: u32, shared_bytes: u32, stream: *mut ihipStream_t,
                    values: *mut *mut c_void, extra: *mut *mut c_void
                );
                hipModuleLoadData(module: *mut *mut ihipModule_t, image: *const c_void);
                hipModuleUnload(module: *mut ihipModule_t);
                hipSetDevice(device: c_int);
                hipStreamCreateWithFlags(stream: *mut *mut ihipStream_t, flags: u32);
                hipStreamDestroy(stream: *mut ihipStream_t);
                hipStreamSynchronize(stream: *mut ihipStream_t);
            }
        }
    };
}
#[cfg(test)]
pub(super) use declarations;

macro_rules! define {
    (
        opaque { $($opaque:ident),* }
        enums { $($enum:ident),* }
        structs { $($struct:ident { $($field:ident: $field_type:ty),* })* }
        constants { $($constant:ident: $constant_type:ty = $value:literal;)* }
        queries { $($query:ident($($input:ty),*) -> $output:ty;)* }
        functions { $($function:ident($($argument:ident: $type:ty),*);)* }
    ) => {
        $(#[repr(C)] pub(super) struct $opaque([u8; 0]);)*
        $(#[repr(transparent)] pub(super) struct $enum(pub c_int);)*
        $(#[repr(C)] pub(super) struct $struct { $(pub $field: $field_type),* })*
        $(pub(super) const $constant: $constant_type = $value;)*

        pub(super) struct Queries {
            $($query: unsafe extern "C" fn($($input),*) -> $output,)*
        }

        struct Functions {
            queries: Queries,
            $($function: unsafe extern "C" fn($($type),*) -> hipError_t,)*
        }

        impl Queries {
            /// Fails with the name of a function that `library` lacks.
            ///
            /// # Safety
            ///
            /// It is a HIP runtime of any release, if it has these.
            pub(super) unsafe fn of(library: &'static Library) -> Result<Self, &'static str> {
                // SAFETY: the caller's promise.
                unsafe { Ok(Self { $($query: find(library, stringify!($query))?),* }) }
            }
        }

        /// Makes `library` the one that is called. Fails with the name of a function that it lacks.
        ///
        /// # Safety
        ///
        /// It is the runtime of ROCm 6 or 7.
        pub(super) unsafe fn bind(library: &'static Library, queries: Queries) -> Result<(), &'static str> {
            // SAFETY: the caller's promise.
            let found = unsafe { Functions { queries, $($function: find(library, stringify!($function))?),* } };
            FUNCTIONS.get_or_init(|| found);
            Ok(())
        }

        $(
            #[allow(clippy::too_many_arguments, reason = "as in the header")]
            pub(super) unsafe fn $function($($argument: $type),*) -> Status {
                // SAFETY: the caller's promise.
                checked(unsafe { (functions().$function)($($argument),*) })
            }
        )*
    };
}

declarations!(define);

// The shared runtime knows these by their numbers.
const _: () = assert!(
    hipErrorOutOfMemory == Code::OUT_OF_MEMORY.0
        && hipErrorLaunchTimeOut == Code::LAUNCH_TIMEOUT.0
        && hipErrorUnknown == Code::UNKNOWN.0
);

static FUNCTIONS: OnceLock<Functions> = OnceLock::new();

fn functions() -> &'static Functions {
    FUNCTIONS.get().expect("listing the devices has loaded the runtime")
}

/// # Safety
///
/// `F` is the type of the function `name`, if `library` has one.
unsafe fn find<F: Copy>(library: &'static Library, name: &'static str) -> Result<F, &'static str> {
    // SAFETY: the caller's promise.
    unsafe { library.get(name) }.map(|function| *function).map_err(|_| name)
}

fn checked(hipError_t(code): hipError_t) -> Status {
    if code == 0 {
        return Ok(());
    }
    // ROCm 7 keeps a failure until it is asked for, and the user's code would take it for its own.
    // SAFETY: it may be called at any time.
    unsafe { (functions().queries.hipGetLastError)() };
    Err(Code(code))
}

impl Queries {
    /// The major and the minor version.
    pub(super) fn version(&self) -> (i32, i32) {
        let mut version = 0;
        // SAFETY: the pointer is valid.
        unsafe { (self.hipRuntimeGetVersion)(&raw mut version) };
        (version / 10_000_000, version / 100_000 % 100)
    }
}

pub(super) fn describe(Code(code): Code) -> String {
    // SAFETY: it gives a static string for every number.
    let name = unsafe { CStr::from_ptr((functions().queries.hipGetErrorName)(hipError_t(code))) };
    format!("{} ({code})", name.to_string_lossy())
}
