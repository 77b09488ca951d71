//! Where the compilers are installed.

mod cuda;
mod folders;
mod rocm;

pub(super) use cuda::{find_nvrtc, nvrtc_at};
pub(crate) use rocm::rocm_folders;
pub(super) use rocm::{find_hiprtc, hiprtc_at};
