//! Named ranges for profilers: NVIDIA's through NVTX, and AMD's through ROCTx.

use std::ffi::CString;
use std::marker::PhantomData;
use std::sync::LazyLock;

use super::nvtx::{self, Pop, Push};

/// A range on this thread, which ends when it is dropped.
pub(crate) struct Range(Pop, PhantomData<*const ()>);

impl Range {
    /// Nothing without a profiler.
    #[inline]
    pub(crate) fn push(name: &str) -> Option<Self> {
        static PROFILER: LazyLock<Option<(Push, Pop)>> =
            LazyLock::new(|| nvtx::attach().or_else(roctx));
        let (push, pop) = (*PROFILER)?;
        let name = CString::new(name.replace('\0', " ")).ok()?;
        // SAFETY: it takes a string, which it copies.
        unsafe { push(name.as_ptr()) };
        Some(Self(pop, PhantomData))
    }
}

impl Drop for Range {
    fn drop(&mut self) {
        // SAFETY: this thread has pushed a range.
        unsafe { self.0() };
    }
}

/// The ROCTx that the process has, as it does under `rocprofv3 --marker-trace`.
#[cfg(unix)]
fn roctx() -> Option<(Push, Pop)> {
    let process = libloading::os::unix::Library::this();
    // SAFETY: these are their types in `roctx.h`, and what a program starts with stays loaded.
    unsafe { Some((*process.get("roctxRangePushA").ok()?, *process.get("roctxRangePop").ok()?)) }
}

#[cfg(not(unix))]
fn roctx() -> Option<(Push, Pop)> {
    None
}
