//! The model's Kalman step: alone, on the covariance, and within a fit, on its root.

use std::array::from_fn;

use super::root::{Root, dot};
use super::{Model, Vector, symmetric};
use crate::track::{
    LEAST_VARIANCE, MAX_SNP, NEGLIGIBLE, ORDINARY_SHARE, SINGULAR_CHI2, SOUND_SHIFT,
};

impl Model {
    /// Also gives the χ².
    pub(crate) fn update(&mut self, measured: [f64; 2], variance: [f64; 3]) -> (bool, f64) {
        match self.root {
            Some(root) => self.update_root(root, measured, variance),
            None => self.update_covariance(measured, variance),
        }
    }

    fn update_covariance(&mut self, measured: [f64; 2], variance: [f64; 3]) -> (bool, f64) {
        let (p, c, rounding) = (self.parameters, self.covariance, &self.rounding);
        let v = [[variance[0], variance[1]], [variance[1], variance[2]]];
        let [yy, yz, zz] =
            [c[0][0] + v[0][0], c[1][0] + v[1][0], c[1][1] + v[1][1]].map(|s| rounding.round(s));
        let determinant = rounding.dot([yy, yz], [zz, -yz]);
        let weights =
            [[zz, -yz], [-yz, yy]].map(|row| row.map(|s| rounding.round(s / determinant)));
        let residual = from_fn(|k| rounding.round(measured[k] - p[k]));
        let chi2 = rounding.dot(residual, weights.map(|row| rounding.dot(row, residual)));
        let condition = yy * zz / determinant;
        let least = condition * rounding.least_share()
            + SOUND_SHIFT * (condition * rounding.margin).powi(2) * chi2;
        let is_ordinary =
            v[0][0] > 0.0 && v[0][0] * v[1][1] - v[0][1] * v[0][1] > ORDINARY_SHARE * yy * zz;
        let is_sound = if is_ordinary {
            SOUND_SHIFT * rounding.margin.powi(2) * chi2 <= ORDINARY_SHARE
        } else {
            least < 1.0 && chi2 >= 0.0
        };
        if !(determinant >= NEGLIGIBLE && is_sound && rounding.holds(&[yy * zz])) {
            return (false, SINGULAR_CHI2);
        }

        let gain = c.map(|row| weights.map(|column| rounding.dot([row[0], row[1]], column)));
        let parameters: Vector =
            from_fn(|i| rounding.round(p[i] + rounding.dot(gain[i], residual)));
        // The first two columns of `C − K Gᵀ` are also `K V`, which cancels less for a fine point.
        let shrunk = symmetric(|i, j| {
            let entry = match j {
                0 | 1 if !is_ordinary && v[j][j] < c[j][j] => rounding.dot(gain[i], v[j]),
                _ => c[i][j] - rounding.dot(gain[i], [c[0][j], c[1][j]]),
            };
            // The kernel may have the first three as ratios of determinants.
            let size = if i < 2 { 2.0 * condition * entry } else { 0.0 };
            let entry = rounding.round(entry) + rounding.error(size);
            if is_ordinary && i == j { entry.abs() } else { entry }
        });
        let terms = |i: usize| if i < 2 { c[i][i].min(v[i][i]) } else { c[i][i] };
        let ok = parameters[2].abs() <= MAX_SNP
            && (is_ordinary || (0..5).all(|i| shrunk[i][i] >= least * terms(i)))
            && self.accept(parameters, shrunk);
        (ok, chi2)
    }

    fn update_root(&mut self, mut root: Root, [y, z]: [f64; 2], variance: [f64; 3]) -> (bool, f64) {
        let (mut p, c, rounding) = (self.parameters, self.covariance, &self.rounding);
        let [yy, yz, zz] = variance;
        let slant = rounding.round(yz / (zz + LEAST_VARIANCE));
        let across = yy - rounding.round(slant * yz);
        let y_size = self.x.abs() + p[0].abs();
        let z_size = p[1].abs() + p[3].abs() * y_size;
        let sized = [
            (c[0][0], y_size),
            (c[1][1], z_size),
            (c[2][2], 1.0),
            (across, y_size + slant.abs() * z_size),
            (zz, z_size),
        ];
        let is_resolved = sized.iter().all(|&(variance, size)| rounding.resolves(variance, size));

        // Two measurements with independent errors.
        let (mut chi2, mut determinant) = (0.0, 1.0);
        let residuals = [y - p[0], z - p[1], 0.0, 0.0, 0.0].map(|r| rounding.round(r));
        let mut shift = [0.0; 5];
        for (weights, variance) in
            [([0.0, 1.0, 0.0, 0.0, 0.0], zz), ([1.0, -slant, 0.0, 0.0, 0.0], across)]
        {
            let (gain, total) = root.measure(&weights, variance, rounding);
            let left = from_fn(|i| rounding.round(residuals[i]) - rounding.round(shift[i]));
            let residual = dot(&weights, &left);
            shift = from_fn(|i| shift[i] + rounding.round(gain[i] * residual));
            (chi2, determinant) = (chi2 + residual * residual / total, determinant * total);
        }
        p = from_fn(|i| rounding.round(p[i] + shift[i]));
        root.chi2 += chi2;
        root.exact_clusters += u32::from(zz == 0.0 || across == 0.0);
        let ok = is_resolved
            && across >= rounding.least_share() * yy
            && determinant >= NEGLIGIBLE
            && rounding.holds(&[determinant])
            && root.is_sound(rounding)
            && p[2].abs() <= MAX_SNP
            && self.accept_root(p, root);
        (ok, chi2)
    }
}
