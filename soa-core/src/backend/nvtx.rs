//! Attaching Nsight and other profilers, through version 3 of NVTX.
//!
//! NVTX has no library of its own. A profiler names its library in the environment, and that fills
//! in the program's tables of functions. NVIDIA's crate needs libclang to build, so this is the
//! handshake of `nvtxInit.h` and `nvtxImpl.h`, for the two functions that are used.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::mem::transmute;
use std::ptr::{from_ref, null, null_mut};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use libloading::Library;

pub(super) type Push = unsafe extern "system" fn(*const c_char) -> c_int;
pub(super) type Pop = unsafe extern "system" fn() -> c_int;

/// The length of the table of each `NvtxCallbackModule`, from 1 on. Entry 0 is unused.
const LENGTHS: [usize; 6] = [16, 9, 15, 7, 16, 7];
const MOST: usize = 16;
/// Places in the first module.
const RANGE_PUSH_A: usize = 9;
const RANGE_POP: usize = 11;

type Slot = AtomicPtr<c_void>;

/// Where the profiler leaves its functions.
static FUNCTIONS: [[Slot; MOST]; 6] = [const { [const { Slot::new(null_mut()) }; MOST] }; 6];

/// For each module, the address of each of its slots, and then a null.
static TABLES: LazyLock<[[Option<&Slot>; MOST + 1]; 6]> = LazyLock::new(|| {
    std::array::from_fn(|module| {
        std::array::from_fn(|id| (1..LENGTHS[module]).contains(&id).then(|| &FUNCTIONS[module][id]))
    })
});

#[repr(C)]
struct Callbacks {
    size: usize,
    module_table: unsafe extern "system" fn(c_uint, *mut *const c_void, *mut c_uint) -> c_int,
}

#[repr(C)]
struct VersionInfo {
    size: usize,
    version: u32,
    reserved: u32,
    set_version: extern "system" fn(u32),
}

/// # Safety
///
/// Each pointer is valid or null.
unsafe extern "system" fn module_table(
    module: c_uint,
    table: *mut *const c_void,
    len: *mut c_uint,
) -> c_int {
    let index = module.wrapping_sub(1) as usize;
    let Some(slots) = TABLES.get(index) else { return 0 };
    // SAFETY: the caller's promise.
    let (table, len) = unsafe { (table.as_mut(), len.as_mut()) };
    if let Some(table) = table {
        *table = slots.as_ptr().cast();
    }
    if let Some(len) = len {
        *len = LENGTHS[index] as c_uint;
    }
    1
}

extern "system" fn export_table(id: u32) -> *const c_void {
    extern "system" fn set_version(_: u32) {}
    static CALLBACKS: Callbacks = Callbacks { size: size_of::<Callbacks>(), module_table };
    static VERSION: VersionInfo =
        VersionInfo { size: size_of::<VersionInfo>(), version: 3, reserved: 0, set_version };
    match id {
        1 => from_ref(&CALLBACKS).cast(),
        3 => from_ref(&VERSION).cast(),
        _ => null(),
    }
}

/// The functions of the profiler that the environment names.
pub(super) fn attach() -> Option<(Push, Pop)> {
    type Initialize = unsafe extern "system" fn(extern "system" fn(u32) -> *const c_void) -> c_int;
    let path = std::env::var_os(format!("NVTX_INJECTION{}_PATH", usize::BITS))?;
    // SAFETY: whoever sets the variable asks for this library, which has that function and stays
    // loaded. What it leaves in a slot has that slot's type.
    unsafe {
        let library = Box::leak(Box::new(Library::new(&*path).ok()?));
        if library.get::<Initialize>("InitializeInjectionNvtx2").ok()?(export_table) == 0 {
            return None;
        }
        let [push, pop] =
            [RANGE_PUSH_A, RANGE_POP].map(|id| FUNCTIONS[0][id].load(Ordering::Acquire));
        transmute::<*mut c_void, Option<Push>>(push).zip(transmute::<*mut c_void, Option<Pop>>(pop))
    }
}
