//! What may be asked of wgpu on a real GPU, where WGSL promises less than Rust does.
//!
//! Every other device is held to the CPU's bits.

use soa_core::prelude::*;
use soa_core::{Backend, DeviceKind, Error};

/// Whether `device` is such a GPU, or [acts as one](crate::all_devices_and_rough_wgpu).
pub fn is_wgpu_hardware(device: &Device) -> bool {
    (device.info().backend, device.info().kind) == (Backend::Wgpu, DeviceKind::Gpu)
}

/// Whether `error` is such a GPU's refusal, by name, of a 64-bit type that it lacks.
pub fn lacks_a_type(error: &Error, device: &Device) -> bool {
    let Error::Unsupported { reason, .. } = error else { return false };
    let names_a_type = reason.contains("needs f64") || reason.contains("needs 64-bit integers");
    names_a_type && reason.contains(&device.info().name) && is_wgpu_hardware(device)
}

/// The value of `result`, or `None` if the device [lacks a type](lacks_a_type).
///
/// # Panics
///
/// On any other error.
#[track_caller]
pub fn unless_refused<T>(result: Result<T, Error>, device: &Device) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(error) if lacks_a_type(&error, device) => None,
        Err(error) => panic!("{device:?}: {error}"),
    }
}

#[derive(Clone, Copy, Default, Record)]
struct Wide {
    float: f64,
    integer: u64,
}

#[kernel]
fn use_f64(wide: &mut Wide) {
    wide.float += 1.0;
}

#[kernel]
fn use_u64(wide: &mut Wide) {
    wide.integer += 1;
}

/// Whether `device` runs kernels with `f64`, and so with 64-bit integers too.
pub fn has_f64(device: &Device) -> bool {
    runs(device, use_f64::launch)
}

/// Whether `device` runs kernels with 64-bit integers.
pub fn has_u64(device: &Device) -> bool {
    runs(device, use_u64::launch)
}

fn runs(device: &Device, launch: fn(&Device, &mut DeviceTable<Wide>) -> Result<(), Error>) -> bool {
    let upload = || device.upload(&Table::from_iter([Wide::default()]));
    !is_wgpu_hardware(device)
        || unless_refused(upload().and_then(|mut row| launch(device, &mut row)), device).is_some()
}

/// Whether `x` is zero or a normal number. WGSL may flush a subnormal one, and promises nothing of
/// an infinity or a NaN.
pub fn is_ordinary<R: Real>(x: R) -> bool {
    x == R::ZERO || (x.is_finite() && x.abs() >= R::MIN_POSITIVE)
}

/// Whether WGSL allows `found` for `a / b`: 2.5 ULP, if the divisor is from 2⁻¹²⁶ to 2¹²⁶.
pub fn allows_quotient<R: Real>(found: R, a: R, b: R) -> bool {
    let is_promised =
        is_ordinary(a) && (2f64.powi(-126)..=2f64.powi(126)).contains(&b.abs().to_f64());
    !is_promised || !is_ordinary(a / b) || is_within(2.5, found, a.to_f64() / b.to_f64())
}

/// Whether WGSL allows `found` for the root of `a`: 2 ULP for its inverse, and then a division.
pub fn allows_root<R: Real>(found: R, a: R) -> bool {
    !is_ordinary(a) || a < R::ZERO || is_within(4.5, found, a.to_f64().sqrt())
}

/// An ULP is at most `f32::EPSILON` of its number. Vulkan asks no more of `f64` than of `f32`.
fn is_within<R: Real>(ulps: f64, found: R, exact: f64) -> bool {
    (found.to_f64() - exact).abs() <= ulps * f64::from(f32::EPSILON) * exact.abs()
}

#[test]
fn a_few_ulp_are_allowed_and_no_more() {
    let off = |x: f32, ulps: u32| f32::from_bits(x.to_bits() + ulps);
    assert!(allows_quotient(off(1.0, 2), 3.0, 3.0) && !allows_quotient(off(1.0, 3), 3.0, 3.0));
    assert!(allows_root(off(2.0, 4), 4.0) && !allows_root(off(2.0, 5), 4.0));
    assert!(allows_quotient(0.0, f32::MAX, f32::MAX) && !allows_quotient(f32::NAN, 0.0, 1.0));
}
