//! Where the compilers are installed.

mod cuda;
mod folders;
mod rocm;

pub(super) use cuda::{find_nvrtc, nvrtc_at};
pub(super) use rocm::{find_hiprtc, hiprtc_at};
#[cfg(feature = "hip")]
pub(crate) use {folders::variable, rocm::rocm_folders};
