//! The steps of a fit. They keep the covariance factorised, and move the rest of a [`Track`].

use std::array::from_fn;

use soa_core::prelude::*;

use super::{
    Cluster, LEAST_VARIANCE, MAX_SNP, MAX_VARIANCE, NEGLIGIBLE, ORDINARY_CHI2, SOUND_DIFFERENCE,
    SOUND_SIGMA, Track, factors, tri,
};

/// A track's covariance during a fit. A step that fails changes neither this nor the track.
#[derive(Clone, Copy, Record)]
pub(crate) struct Filter<R: Real> {
    /// Its [`factors`].
    ud: [R; 15],
    /// The sum of the clusters' χ².
    pub chi2: R,
    /// The variances of the seed.
    seed: [R; 5],
    /// The [`factors::condition`] of the seed.
    condition: R,
    /// Whether a cluster had a variance of 0.
    has_exact: bool,
    /// Whether the σ of y, z and `snp` were above their rounding after the last propagation.
    is_resolved: bool,
}

#[kernel_fn]
impl<R: Real> Filter<R> {
    /// `c` must be within the limits.
    #[inline]
    pub(crate) fn of(c: [R; 15]) -> Self {
        let ud = factors::of(c);
        let seed = [c[0], c[2], c[5], c[9], c[14]];
        let condition = factors::condition(ud, seed);
        Self { ud, chi2: R::ZERO, seed, condition, has_exact: false, is_resolved: false }
    }

    /// False if the seed had no covariance, but a matrix with a negative direction.
    #[inline]
    pub(crate) fn is_positive(&self) -> bool {
        factors::is_positive(self.ud)
    }

    #[inline]
    pub(crate) fn covariance(&self) -> [R; 15] {
        factors::covariance(self.ud)
    }

    /// As [`Track::rotate_to`].
    #[inline]
    pub(crate) fn rotate(&mut self, track: &mut Track<R>, to_alpha: R) -> bool {
        let turned = track.turned(to_alpha);
        if turned.exists {
            (track.x, track.alpha) = (turned.x, turned.alpha);
            (track.y, track.snp) = (turned.y, turned.snp);
            let of_snp = factors::snp_variance(self.ud);
            let mut scale = turned.snp_scale;
            if of_snp * scale * scale > R::lit(MAX_VARIANCE[2]) {
                scale = (R::lit(MAX_VARIANCE[2]) / of_snp).sqrt();
            }
            self.ud = factors::scaled(self.ud, turned.y_scale, scale);
        }
        turned.exists
    }

    /// As [`Track::propagate_to`].
    #[inline]
    pub(crate) fn propagate(&mut self, track: &mut Track<R>, to_x: R, bz: R) -> bool {
        let crossing = track.crossing(to_x, bz);
        let ud = factors::transported(self.ud, crossing.jacobian);
        let [of_y, of_z, of_snp, _, _] = factors::variances(ud);
        let ok = crossing.exists & (crossing.y + crossing.z + of_y + of_z).is_finite();
        if ok {
            (track.x, track.y, track.z, track.snp) = (to_x, crossing.y, crossing.z, crossing.snp);
            self.ud = ud;
            // No step widens the last two parameters.
            let [most_y, most_z, most_snp] =
                [R::lit(MAX_VARIANCE[0]), R::lit(MAX_VARIANCE[1]), R::lit(MAX_VARIANCE[2])];
            if (of_y > most_y) | (of_z > most_z) | (of_snp > most_snp) {
                let limited = factors::scaled(ud, down_to(most_y, of_y), down_to(most_snp, of_snp));
                self.ud = factors::scaled_in_z(limited, down_to(most_z, of_z));
            }
            let (y_size, z_size) = track.sizes();
            self.is_resolved =
                resolves(of_y, y_size) & resolves(of_z, z_size) & resolves(of_snp, R::ONE);
        }
        ok
    }

    /// As [`Track::update_with`], after a propagation.
    #[inline]
    pub(crate) fn update(&mut self, track: &mut Track<R>, cluster: Cluster<R>) -> bool {
        // The errors of z and of y − slant · z are independent, so they are taken in one at a time.
        let z_variance = cluster.sigma_z2 + R::lit(LEAST_VARIANCE);
        let slant = cluster.sigma_yz / z_variance;
        let y_variance = cluster.sigma_y2 - slant * cluster.sigma_yz;
        let row = [R::ZERO, R::ONE, self.ud[tri(1, 2)], self.ud[tri(1, 3)], self.ud[tri(1, 4)]];
        let (ud, with_z, s_z) = factors::measured(self.ud, row, z_variance);
        let rest: [R; 3] = from_fn(|j| ud[tri(0, j + 2)] - slant * ud[tri(1, j + 2)]);
        let row = [R::ONE, ud[tri(0, 1)] - slant, rest[0], rest[1], rest[2]];
        let (ud, with_y, s_y) = factors::measured(ud, row, y_variance + R::lit(LEAST_VARIANCE));

        let dz = cluster.z - track.z;
        let pull_z = dz * (R::ONE / s_z);
        let dy = cluster.y - track.y - slant * dz - (with_z[0] - slant * with_z[1]) * pull_z;
        let pull_y = dy * (R::ONE / s_y);
        let chi2 = self.chi2 + (dz * pull_z + dy * pull_y);
        let before = [track.y, track.z, track.snp, track.tgl, track.q2pt];
        let p: [R; 5] = from_fn(|i| before[i] + (with_z[i] * pull_z + with_y[i] * pull_y));

        let determinant = s_z * s_y;
        let mut ok = (determinant >= R::lit(NEGLIGIBLE))
            & (p[2].abs() <= R::lit(MAX_SNP))
            & (determinant + p[0] + p[1] + p[3] + p[4]).is_finite();

        // Rounding must not be what decides the result. Two exact clusters would fix a slope to
        // within it, and the χ² is the square of how many σ a relative error is applied to.
        let (y_size, z_size) = track.sizes();
        let is_exact = (cluster.sigma_z2 == R::ZERO) | (y_variance == R::ZERO);
        ok &= self.is_resolved
            & resolves(cluster.sigma_z2, z_size)
            & resolves(y_variance, y_size + slant.abs() * z_size)
            & (y_variance >= R::lit(SOUND_DIFFERENCE) * R::EPSILON * cluster.sigma_y2)
            & !(is_exact & self.has_exact)
            & (chi2 * R::EPSILON <= R::ONE);
        // The narrowest direction of a seed that is all but singular is lost in the rounding of its
        // variances. That shows once they have shrunk.
        let strain = (R::ONE + chi2 * R::lit(1.0 / ORDINARY_CHI2)).sqrt();
        let least = R::lit(SOUND_DIFFERENCE) * R::EPSILON * strain;
        if least * self.condition > R::ONE {
            let variances = factors::variances(ud);
            for i in 0..5 {
                ok &= variances[i] >= least * self.seed[i];
            }
        }

        if ok {
            (track.y, track.z, track.snp, track.tgl, track.q2pt) = (p[0], p[1], p[2], p[3], p[4]);
            (self.ud, self.chi2) = (ud, chi2);
            self.has_exact |= is_exact;
        }
        ok
    }
}

#[kernel_fn]
impl<R: Real> Track<R> {
    /// The lengths to which the rounding of y and of z is in proportion. A rotation mixes x and y, and
    /// the next step carries that into z.
    #[inline]
    fn sizes(&self) -> (R, R) {
        let across = self.x.abs() + self.y.abs();
        (across, self.z.abs() + self.tgl.abs() * across)
    }
}

/// The factor by which a σ is brought within its limit.
#[kernel_fn]
#[inline]
fn down_to<R: Real>(limit: R, variance: R) -> R {
    if variance > limit { (limit / variance).sqrt() } else { R::ONE }
}

/// Whether a value of this size can be kept to well within its σ. One without a σ is merely rounded.
#[kernel_fn]
#[inline]
fn resolves<R: Real>(variance: R, size: R) -> bool {
    let sigma = R::lit(SOUND_SIGMA) * R::EPSILON * size;
    (variance >= sigma * sigma) | (variance == R::ZERO)
}
