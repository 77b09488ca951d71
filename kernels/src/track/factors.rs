//! A covariance as `U D Uᵀ`, with `U` unit upper triangular and `D` diagonal.
//!
//! Both factors are in one triangle `ud`, indexed by [`tri`]: `D` on the diagonal, and `U` off it.
//! A measurement multiplies each entry of `D` by a ratio of sums, and subtracts nothing from it. So a
//! variance keeps its digits however far it shrinks. See G. J. Bierman, *Factorization Methods for
//! Discrete Sequential Estimation* (1977).
//!
//! The sums are written out. Nested loops over a triangle are unrolled to a square or a cube, which in
//! an unoptimised build takes more stack than a thread has.

use soa_core::prelude::*;

use super::{WIDENING, tri};
use crate::propagation::Jacobian;

/// The factors of the covariance `c`.
#[kernel_fn]
#[inline]
pub(super) fn of<R: Real>(c: [R; 15]) -> [R; 15] {
    let [c00, c01, c11, c02, c12, c22, c03, c13, c23, c33, c04, c14, c24, c34, c44] = c;
    let wider = R::ONE + R::lit(WIDENING) * R::EPSILON;

    let d4 = wider * c44;
    let w = inverse_pivot(d4);
    let (u04, u14, u24, u34) = (c04 * w, c14 * w, c24 * w, c34 * w);

    let d3 = wider * c33 - u34 * c34;
    let (c03, c13, c23) = (c03 - u04 * c34, c13 - u14 * c34, c23 - u24 * c34);
    let w = inverse_pivot(d3);
    let (u03, u13, u23) = (c03 * w, c13 * w, c23 * w);

    let d2 = wider * c22 - u24 * c24 - u23 * c23;
    let (c02, c12) = (c02 - u04 * c24 - u03 * c23, c12 - u14 * c24 - u13 * c23);
    let w = inverse_pivot(d2);
    let (u02, u12) = (c02 * w, c12 * w);

    let d1 = wider * c11 - u14 * c14 - u13 * c13 - u12 * c12;
    let c01 = c01 - u04 * c14 - u03 * c13 - u02 * c12;
    let u01 = c01 * inverse_pivot(d1);

    let d0 = wider * c00 - u04 * c04 - u03 * c03 - u02 * c02 - u01 * c01;
    [d0, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4]
}

/// Whether what was factorised is positive semidefinite, as a covariance must be.
#[kernel_fn]
#[inline]
pub(super) fn is_positive<R: Real>(ud: [R; 15]) -> bool {
    let mut is_positive = true;
    for i in 0..5 {
        is_positive &= ud[tri(i, i)] >= R::ZERO;
    }
    is_positive
}

/// The trace of the inverse of the correlation matrix: by how much, at most, the rounding of the
/// covariance is magnified in the variance of any combination of the parameters.
#[kernel_fn]
#[inline]
pub(super) fn condition<R: Real>(ud: [R; 15], diagonal: [R; 5]) -> R {
    let [d0, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4] = ud;
    let [c0, c1, c2, c3, c4] = diagonal;
    // The entries of −U⁻¹ that differ from those of U.
    let (v02, v13, v24) = (u02 - u01 * u12, u13 - u12 * u23, u24 - u23 * u34);
    let (v03, v14) = (u03 - u01 * u13 - v02 * u23, u14 - u12 * u24 - v13 * u34);
    let v04 = u04 - u01 * u14 - v02 * u24 - v03 * u34;
    let first = c0 + u01 * c1 * u01 + v02 * c2 * v02 + v03 * c3 * v03 + v04 * c4 * v04;
    first * inverse_pivot(d0)
        + (c1 + u12 * c2 * u12 + v13 * c3 * v13 + v14 * c4 * v14) * inverse_pivot(d1)
        + (c2 + u23 * c3 * u23 + v24 * c4 * v24) * inverse_pivot(d2)
        + (c3 + u34 * c4 * u34) * inverse_pivot(d3)
        + c4 * inverse_pivot(d4)
}

/// The diagonal of the covariance.
#[kernel_fn]
#[inline]
pub(super) fn variances<R: Real>(ud: [R; 15]) -> [R; 5] {
    let [d0, u01, d1, u02, u12, d2, u03, u13, _, d3, u04, u14, _, u34, d4] = ud;
    [
        d0 + u01 * d1 * u01 + u02 * d2 * u02 + u03 * d3 * u03 + u04 * d4 * u04,
        d1 + u12 * d2 * u12 + u13 * d3 * u13 + u14 * d4 * u14,
        snp_variance(ud),
        d3 + u34 * d4 * u34,
        d4,
    ]
}

#[kernel_fn]
#[inline]
pub(super) fn snp_variance<R: Real>(ud: [R; 15]) -> R {
    let (u23, u24) = (ud[tri(2, 3)], ud[tri(2, 4)]);
    ud[tri(2, 2)] + u23 * ud[tri(3, 3)] * u23 + u24 * ud[tri(4, 4)] * u24
}

/// `U D Uᵀ`.
#[kernel_fn]
#[inline]
pub(super) fn covariance<R: Real>(ud: [R; 15]) -> [R; 15] {
    let [_, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4] = ud;
    let [c00, c11, c22, c33, c44] = variances(ud);
    let (c04, c14, c24, c34) = (u04 * d4, u14 * d4, u24 * d4, u34 * d4);
    let (w03, w13, w23) = (u03 * d3, u13 * d3, u23 * d3);
    let (c03, c13, c23) = (w03 + c04 * u34, w13 + c14 * u34, w23 + c24 * u34);
    let (c02, c12) = (u02 * d2 + w03 * u23 + c04 * u24, u12 * d2 + w13 * u23 + c14 * u24);
    let c01 = u01 * d1 + u02 * d2 * u12 + w03 * u13 + c04 * u14;
    [c00, c01, c11, c02, c12, c22, c03, c13, c23, c33, c04, c14, c24, c34, c44]
}

/// `F C Fᵀ`. `F` is unit upper triangular too, so `U` becomes `F U`.
#[kernel_fn]
#[inline]
pub(super) fn transported<R: Real>(ud: [R; 15], jacobian: Jacobian<R>) -> [R; 15] {
    let [d0, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4] = ud;
    let Jacobian { y_snp, y_q2pt, dip, z_tgl, snp_q2pt } = jacobian;
    let (by_tgl, by_q2pt) = (y_snp * u23, y_snp * u24 + y_q2pt);
    let (u02, u03, u04, u24) = (u02 + y_snp, u03 + by_tgl, u04 + by_q2pt, u24 + snp_q2pt);
    let (u12, u13) = (u12 + dip * y_snp, u13 + (dip * by_tgl + z_tgl));
    let u14 = u14 + (dip * by_q2pt + z_tgl * u34);
    [d0, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4]
}

/// Multiplies the σ of y by `y`, and that of `snp` by `snp`, which must not be 0.
#[kernel_fn]
#[inline]
pub(super) fn scaled<R: Real>(ud: [R; 15], y: R, snp: R) -> [R; 15] {
    let [d0, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4] = ud;
    let inverse = R::ONE / snp;
    let (d0, u01, u02, u03, u04) = (y * d0 * y, y * u01, y * u02 * inverse, y * u03, y * u04);
    let (u12, d2, u23, u24) = (u12 * inverse, snp * d2 * snp, snp * u23, snp * u24);
    [d0, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4]
}

/// Multiplies the σ of z by `z`, which must not be 0.
#[kernel_fn]
#[inline]
pub(super) fn scaled_in_z<R: Real>(ud: [R; 15], z: R) -> [R; 15] {
    let [d0, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4] = ud;
    let (u01, d1, u12, u13, u14) = (u01 / z, z * d1 * z, z * u12, z * u13, z * u14);
    [d0, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4]
}

/// Bierman's update, for a measurement with this `variance`. `row` is the same combination of the rows
/// of `U` as what is measured is of the parameters.
///
/// Gives the new factors, the covariance of what is measured with each parameter, and the variance of
/// the residual.
#[kernel_fn]
#[inline]
pub(super) fn measured<R: Real>(ud: [R; 15], row: [R; 5], variance: R) -> ([R; 15], [R; 5], R) {
    let [d0, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4] = ud;
    let [f0, f1, f2, f3, f4] = row;
    let (b0, b1, b2, b3, b4) = (d0 * f0, d1 * f1, d2 * f2, d3 * f3, d4 * f4);
    let s0 = variance + b0 * f0;
    let s1 = s0 + b1 * f1;
    let s2 = s1 + b2 * f2;
    let s3 = s2 + b3 * f3;
    let s4 = s3 + b4 * f4;
    let (w0, w1, w2, w3, w4) = (R::ONE / s0, R::ONE / s1, R::ONE / s2, R::ONE / s3, R::ONE / s4);
    let (d0, d1, d2) = (d0 * (variance * w0), d1 * (s0 * w1), d2 * (s1 * w2));
    let (d3, d4) = (d3 * (s2 * w3), d4 * (s3 * w4));
    let (p1, p2, p3, p4) = (f1 * w0, f2 * w1, f3 * w2, f4 * w3);

    let (u01, b0) = (u01 - b0 * p1, b0 + u01 * b1);
    let (u02, b0) = (u02 - b0 * p2, b0 + u02 * b2);
    let (u12, b1) = (u12 - b1 * p2, b1 + u12 * b2);
    let (u03, b0) = (u03 - b0 * p3, b0 + u03 * b3);
    let (u13, b1) = (u13 - b1 * p3, b1 + u13 * b3);
    let (u23, b2) = (u23 - b2 * p3, b2 + u23 * b3);
    let (u04, b0) = (u04 - b0 * p4, b0 + u04 * b4);
    let (u14, b1) = (u14 - b1 * p4, b1 + u14 * b4);
    let (u24, b2) = (u24 - b2 * p4, b2 + u24 * b4);
    let (u34, b3) = (u34 - b3 * p4, b3 + u34 * b4);
    let ud = [d0, u01, d1, u02, u12, d2, u03, u13, u23, d3, u04, u14, u24, u34, d4];
    (ud, [b0, b1, b2, b3, b4], s4)
}

/// A parameter that is fixed has a pivot of 0, and covariances of 0 that must stay so.
#[kernel_fn]
#[inline]
fn inverse_pivot<R: Real>(pivot: R) -> R {
    R::ONE / (pivot + R::MIN_POSITIVE)
}
