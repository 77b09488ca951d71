//! comgr, the library in which hiprtc has its Clang and LLVM.

use std::ffi::{CString, c_char, c_int};
use std::path::{Path, PathBuf};

use libloading::Library;

use super::library::{self, functions};

functions! {
    struct Api {
        isa_metadata = "get_isa_metadata": fn(*const c_char, *mut Handle) -> c_int;
        destroy_metadata = "destroy_metadata": fn(Handle) -> c_int;
    }
}

/// Any of comgr's objects.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Handle(u64);

const PREFIX: &str = "amd_comgr_";

pub(super) struct Comgr {
    library: &'static Library,
    api: Api,
}

impl Comgr {
    /// The one that `hiprtc` is linked to, or else the one that it will load from its `folder` or
    /// the system's path. ROCm 6.4 went from version 2 to version 3.
    pub(super) fn of(
        hiprtc: &'static Library,
        folder: &Path,
        rocm: Option<(i32, i32)>,
    ) -> Result<Self, String> {
        if let Ok(linked) = Self::within(hiprtc) {
            return Ok(linked);
        }
        let majors = if rocm.is_some_and(|rocm| rocm < (6, 4)) { [2, 3] } else { [3, 2] };
        let names = majors.map(|major| PathBuf::from(format!("libamd_comgr.so.{major}")));
        let beside = names.iter().map(|name| folder.join(name)).find(|path| path.is_file());
        // SAFETY: it has comgr's name.
        let load = |path: &PathBuf| Self::within(unsafe { library::load(path) }?);
        match beside {
            Some(path) => load(&path),
            None => load(&names[0]).or_else(|cause| load(&names[1]).map_err(|_| cause)),
        }
    }

    fn within(library: &'static Library) -> Result<Self, String> {
        // SAFETY: the signatures are those of `amd_comgr.h`.
        let api = unsafe { Api::of(library, PREFIX) }.map_err(|name| format!("it lacks {name}"))?;
        Ok(Self { library, api })
    }

    /// Whether it compiles for a processor with these features, such as `gfx90a:xnack-`.
    pub(super) fn knows(&self, target: &str) -> bool {
        let Ok(isa) = CString::new(["amdgcn-amd-amdhsa--", target].concat()) else { return false };
        let mut metadata = Handle::default();
        // SAFETY: the pointers are valid, and only what was made is destroyed.
        unsafe {
            let is_known = (self.api.isa_metadata)(isa.as_ptr(), &raw mut metadata) == 0;
            if is_known {
                (self.api.destroy_metadata)(metadata);
            }
            is_known
        }
    }

    /// Its own file, and that of LLVM where that is a library of its own.
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let symbols = ["amd_comgr_get_isa_metadata", "LLVMContextCreate"];
        symbols.into_iter().filter_map(|symbol| library::file_with(self.library, symbol))
    }
}
