//! The barrel track model of the ALICE experiment, in a uniform field along the beam.
//!
//! Units are cm, GeV/c, kilogauss and radians. There is no material. An operation that fails leaves
//! the track exactly as it was. It also fails if a value that it reads is not finite, or if rounding
//! would spoil its result.

mod check;
mod factors;
mod filter;
mod generate;
mod model;

pub(crate) use check::{Outcome, Tolerance};
pub(crate) use filter::Filter;
pub(crate) use generate::{random_field, random_track};
pub(crate) use model::{Model, exact_pt};
use soa_core::prelude::*;

/// The curvature, in 1/cm, for each kilogauss and each unit of [`Track::q2pt`].
///
/// It is rounded to `f32` in either precision, as ALICE's is.
pub const CURVATURE_PER_FIELD: f64 = -0.299_792_46e-3_f32 as f64;

/// The largest size of [`Track::snp`] at which a track still crosses its plane. A step beyond it fails.
///
/// It is rounded to `f32` in either precision, as ALICE's is.
pub const MAX_SNP: f64 = 0.999_999_f32 as f64;

/// The π by which the steps wrap an angle.
///
/// It is rounded to `f32` in either precision, as ALICE's is.
pub const PI: f64 = std::f32::consts::PI as f64;

/// The largest variances of `y`, `z`, `snp`, `tgl` and `q2pt`. Each step scales a larger one down to
/// its limit, and keeps the correlations.
pub const MAX_VARIANCE: [f64; 5] = [1e4, 1e4, 1.0, 1.0, 1e4];

/// Up to this change of `snp`, a path is not worth an arcsine. Rounded to `f32`, as ALICE's is.
pub(crate) const SMALL_TURN: f64 = 0.05_f32 as f64;

/// A step or a determinant below this is none.
pub(crate) const NEGLIGIBLE: f64 = f32::MIN_POSITIVE as f64;

/// The χ² of a measurement for which none can be worked out.
pub(crate) const SINGULAR_CHI2: f64 = 1.0 / NEGLIGIBLE;

/// A difference must keep this many machine epsilons of its terms. It is then sound to a few percent.
pub(crate) const SOUND_DIFFERENCE: f64 = 128.0;

/// A variance must be this many times the square of the rounding in its parameter's shift.
pub(crate) const SOUND_SHIFT: f64 = 16.0;

/// The usual form of the Kalman step serves if it leaves this share of every variance.
pub(crate) const ORDINARY_SHARE: f64 = 1.0 / 256.0;

/// A σ in a fit must be this many machine epsilons of its coordinate, or rounding moves the track by
/// a good part of it.
pub(crate) const SOUND_SIGMA: f64 = 8.0;

/// Up to this χ², an error of a few percent in a covariance moves a track by only a part of its σ.
pub(crate) const ORDINARY_CHI2: f64 = 256.0;

/// The machine epsilons by which a fit widens its seed's variances. A covariance that is all but
/// singular is then positive definite, however it was rounded.
pub(crate) const WIDENING: f64 = 4.0;

/// What a fit adds to a cluster's variances, so that it can divide by those of an exact one.
pub(crate) const LEAST_VARIANCE: f64 = 1e-30;

/// A helix where it crosses the plane of fixed `x`, in the frame turned by `alpha` about the beam.
///
/// The group `hot` has what a selection reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Track<R: Real = f32> {
    /// The plane's distance from the beam. It has no variance.
    pub x: R,
    /// The angle by which the frame is turned. It has no variance.
    pub alpha: R,
    /// The local y on the plane.
    pub y: R,
    /// The position along the beam.
    pub z: R,
    /// The sine of the angle from the local x axis to the transverse momentum.
    pub snp: R,
    /// p_z / p_T.
    #[soa(group = "hot")]
    pub tgl: R,
    /// Charge / p_T.
    #[soa(group = "hot")]
    pub q2pt: R,
    /// The covariance of (`y`, `z`, `snp`, `tgl`, `q2pt`): its lower triangle, indexed by [`tri`].
    pub c: [R; 15],
    /// The size of the charge, in elementary charges. With 0 the track is straight, and `q2pt` is
    /// 1 / p_T.
    #[soa(default = 1, group = "hot")]
    pub abs_charge: u8,
    /// The particle hypothesis. No kernel reads it.
    #[soa(default = 0)]
    pub pid: u8,
    /// Free for the user.
    #[soa(default = 0)]
    pub user: u16,
}

/// A measurement on the plane of fixed `x`, in the frame turned by `alpha` about the beam.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Cluster<R: Real = f32> {
    /// The angle by which the frame is turned.
    pub alpha: R,
    /// The plane's distance from the beam.
    pub x: R,
    /// The local y on the plane.
    pub y: R,
    /// The position along the beam.
    pub z: R,
    /// The variance of `y`.
    pub sigma_y2: R,
    /// The covariance of `y` and `z`.
    pub sigma_yz: R,
    /// The variance of `z`.
    pub sigma_z2: R,
}

/// Where [`Track::c`] keeps row `i` and column `j` of the symmetric covariance.
#[inline]
pub const fn tri(i: usize, j: usize) -> usize {
    if i >= j { i * (i + 1) / 2 + j } else { j * (j + 1) / 2 + i }
}

/// The cosine of an angle of at most a right angle, from its sine.
#[kernel_fn]
#[inline]
pub(crate) fn cosine<R: Real>(sine: R) -> R {
    ((R::ONE - sine) * (R::ONE + sine)).sqrt()
}

#[kernel_fn]
impl Track {
    /// The transverse momentum.
    #[inline]
    pub(crate) fn pt(&self) -> f32 {
        self.abs_charge.max(1) as f32 / self.q2pt.abs()
    }
}

#[kernel_fn]
impl<R: Real> Track<R> {
    /// Whether the five parameters and their covariance are finite.
    #[inline]
    pub(crate) fn is_finite(&self) -> bool {
        let c = self.c;
        // Each may be the greatest number, to say that nothing is known.
        let small = R::lit(0.125);
        let variances = small * c[0] + small * c[2] + small * c[5] + small * c[9] + small * c[14];
        let others = c[1] + c[3] + c[4] + c[6] + c[7] + c[8] + c[10] + c[11] + c[12] + c[13];
        (self.y + self.z + self.snp + self.tgl + self.q2pt + variances + others).is_finite()
    }

    /// False if a variance may be over its limit. Two tests do for five, since no variance is negative
    /// and the limits come in two sizes.
    #[inline]
    pub(crate) fn is_within_limits(&self) -> bool {
        (self.c[0] + self.c[2] + self.c[14] <= R::lit(MAX_VARIANCE[0]))
            & (self.c[5] + self.c[9] <= R::lit(MAX_VARIANCE[2]))
    }

    /// Scales any variance that is over its limit down to it, keeping the correlations.
    #[inline]
    pub(crate) fn limit_covariance(&mut self) {
        if self.is_within_limits() {
            return;
        }
        for i in 0..5 {
            let limit = R::lit(MAX_VARIANCE[i]);
            if self.c[tri(i, i)] > limit {
                let scale = (limit / self.c[tri(i, i)]).sqrt();
                for j in 0..5 {
                    self.c[tri(i, j)] *= scale;
                }
                self.c[tri(i, i)] = limit;
            }
        }
    }
}
