//! Track records and reconstruction kernels, each with its input generator and check.
//!
//! A kernel's file is named differently from the kernel, since `#[kernel]` takes the function's
//! name for a type too.

mod dimuon;
mod motion;
mod propagation;
pub mod track;

pub use dimuon::{Mass, Pair, pair_mass};
pub use motion::{Particle, pos_vel};
pub use propagation::{Step, generate as propagation_input, propagate};
use soa_core::workload::Workload;
pub use track::Track;

/// Every kernel, in the order in which `soa-bench` lists them.
pub fn workloads() -> Vec<Workload> {
    vec![
        propagation::workload::<f32>("propagate"),
        propagation::workload::<f64>("propagate_f64"),
        dimuon::workload::<f64>("pair_mass"),
        dimuon::workload::<f32>("pair_mass_f32"),
        motion::workload(),
    ]
}

/// The name of `R`, for a kernel's description.
fn precision<R: soa_core::Real>() -> &'static str {
    std::any::type_name::<R>()
}

/// Whether `found` is within `allowed` of `expected`. A NaN or an infinity agrees only with itself.
fn is_close(found: impl soa_core::Real, expected: f64, allowed: f64) -> bool {
    let found = found.to_f64();
    found == expected
        || (found.is_nan() && expected.is_nan())
        || (expected.is_finite() && approx::abs_diff_eq!(found, expected, epsilon = allowed))
}
