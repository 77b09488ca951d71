//! Track records and reconstruction kernels, each with its input generator and check.
//!
//! To add a kernel, write a file with a `pub(crate) fn workloads() -> Vec<Workload>`, and add its
//! line to the list below. Name the file differently from the kernel, since `#[kernel]` takes the
//! function's name for a type too.

mod check;
mod packing;
pub mod track;

pub use packing::PackedCluster;
use soa_core::workload::Workload;
pub use track::{Cluster, Track};

/// Declares each module, exports what is public in it, and lists its workloads.
///
/// `cargo fmt` finds modules inside a macro only if it has this name and this shape.
macro_rules! cfg_if {
    (if #[cfg(true)] { $(mod $file:ident;)* }) => {
        $(mod $file; pub use $file::*;)*

        /// Every kernel, in the order in which `soa-bench` lists them.
        pub fn workloads() -> Vec<Workload> {
            [$($file::workloads()),*].into_iter().flatten().collect()
        }
    };
}

cfg_if! {
    if #[cfg(true)] {
        mod propagation;
        mod rotation;
        mod kalman;
        mod fitting;
        mod selection;
        mod spectrum;
        mod unpacking;
        mod clustering;
        mod network;
        mod tracklets;
        mod dimuon;

        mod streaming;
        mod motion;
        mod wide;
        mod sparse;
        mod mixed;
        mod strided;
        mod poisson;
        mod gravity;
        mod disc;
        mod largest;
    }
}

/// The name of `R`, for a kernel's description.
fn precision<R: soa_core::Real>() -> &'static str {
    std::any::type_name::<R>()
}
