//! Track records and reconstruction kernels, each with its input generator and check.
//!
//! [`workloads`] gives all of them to `soa-bench`. Each kernel that is no pipeline is also an ordinary
//! [`#[kernel]`](soa_core::kernel): a function for one row, and a type of the same name whose `run`
//! and `launch` take tables.
//!
//! ```
//! use soa_core::prelude::*;
//! use soa_kernels::{Step, Track, propagate};
//!
//! let mut track: Track = Track { x: 40.0, tgl: 0.5, ..Track::default() };
//! let mut step = Step { to_x: 44.0, bz: 5.0, ok: false };
//! propagate(&mut track, &mut step);
//! assert!(step.ok && track.z == 2.0);
//! ```
//!
//! | subject | kernels |
//! |---|---|
//! | [tracks](track) | [`propagate()`], [`rotate()`], [`update()`], [`fit()`] |
//! | analysis | [`select_tracks()`], [`pt_histogram()`], [`pair_mass()`], [`project_errors()`], [`project_errors_f16()`] |
//! | clusters | [`unpack_clusters()`], [`classify_clusters()`]; [`map_digits()`] and then [`cluster_peaks()`], which are the workload `find_clusters` |
//! | tracklets | [`find_tracklets()`]; the workload of that name is the pipeline [`bin_and_pair_hits()`] |
//! | [the pixel chain](pixels), as [pipelines](Workload::pipeline) | [`pixels::pixel_clusters()`], [`pixels::pixel_seeds()`], [`pixels::pixel_tracks()`] |
//! | access patterns | [`triad()`], [`pos_vel()`], [`wide_sums()`], [`one_of_many()`], [`mixed_add()`], [`strided_gather()`], [`stencil()`], [`nbody()`], [`count_inside()`], [`argmax()`] |
//! | the library's algorithms, as pipelines | [`sort_hits()`], [`bin_hits()`], [`prefix_sum()`] |
//!
//! # What is promised
//!
//! Later versions keep:
//!
//! - each kernel's name, its parameters, and what it computes, within the tolerance of its check;
//! - each record's public fields with their types and order, and so the columns of its files;
//! - each setting's `DEFAULT`, and each workload's name.
//!
//! They may add kernels, and may change:
//!
//! - the last digits of a result, and the speed;
//! - the rows that a seed generates, and the order of [`workloads`];
//! - what is inside [`MapShape`], [`Binning`], [`BinStart`] and [`BinnedHit`], which only pass
//!   from the function that makes them to its kernel;
//! - the wording of descriptions and of errors.
//!
//! The features `cuda` and `hip` turn on those of `soa-core`.

mod check;
mod packing;
pub mod pixels;
mod sectors;
mod settings;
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

        /// Every kernel with its generator and its check, in the order in which `soa-bench` lists
        /// them. One that is generic over its precision comes once for `f32` and once for `f64`.
        pub fn workloads() -> Vec<Workload> {
            [$($file::workloads(),)* pixels::workloads()].into_iter().flatten().collect()
        }
    };
}

// A kernel's file has a `pub(crate) fn workloads() -> Vec<Workload>`. It cannot have the kernel's
// name, which `#[kernel]` takes for a type too.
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
        mod covariance;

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

        mod ordering;
        mod scanning;
    }
}

/// The name of `R`, for a kernel's description.
fn precision<R: soa_core::Real>() -> &'static str {
    std::any::type_name::<R>()
}
