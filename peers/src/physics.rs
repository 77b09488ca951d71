//! `propagate` and `update`, operation for operation as the kernels do them. The arcsine is the
//! same polynomial too, so no call keeps the compiler from vectorising a peer's loop.

use std::f64::consts::FRAC_PI_4;

use soa_kernels::track::{CURVATURE_PER_FIELD, MAX_SNP, MAX_VARIANCE, PI, tri};

use crate::lanes::Lanes;

const NEGLIGIBLE: f64 = f32::MIN_POSITIVE as f64;
const SMALL_TURN: f64 = 0.05;

/// The fields of a track that either kernel uses.
#[derive(Clone, Copy)]
pub struct State<F> {
    pub x: F,
    /// y, z, snp, tgl and q2pt.
    pub p: [F; 5],
    pub c: [F; 15],
}

/// A `for` that is unrolled whatever the optimiser thinks.
macro_rules! each {
    ($i:ident in [$($value:literal)*] $body:block) => {
        $({
            let $i: usize = $value;
            $body
        })*
    };
}
pub(crate) use each;

#[inline(always)]
fn asin<L: Lanes>(l: L, x: L::F) -> L::F {
    let (size, half) = (l.abs(x), l.splat(0.5));
    let reflected = l.less(half, size);
    let z = l.select(reflected, (l.splat(1.0) - size) * half, size * size);
    let s = if l.any(reflected) { l.select(reflected, l.sqrt(z), size) } else { size };
    let mut series = l.splat(0.033690847);
    for term in [0.017149238, 0.031100662, 0.044599403, 0.07500094, 0.16666666] {
        series = series * z + l.splat(term);
    }
    let (excess, eighth) = (s * z * series, l.splat(FRAC_PI_4));
    let steep = eighth + ((eighth - (s + s)) - ((excess + excess) - l.splat(-4.371139e-8)));
    l.copysign(l.select(reflected, steep, s + excess), x)
}

#[inline(always)]
fn cosine<L: Lanes>(l: L, sine: L::F) -> L::F {
    l.sqrt((l.splat(1.0) - sine) * (l.splat(1.0) + sine))
}

/// Limits the covariance `c`, and makes it the track's where `ok` holds.
#[inline(always)]
fn accept<L: Lanes>(l: L, ok: L::Mask, track: &mut State<L::F>, mut c: [L::F; 15]) {
    let mut over = ok & !ok;
    each!(i in [0 1 2 3 4] {
        c[tri(i, i)] = l.abs(c[tri(i, i)]);
        over = over | l.less(l.splat(MAX_VARIANCE[i]), c[tri(i, i)]);
    });
    if l.any(over & ok) {
        each!(i in [0 1 2 3 4] {
            let (limit, variance) = (l.splat(MAX_VARIANCE[i]), c[tri(i, i)]);
            let over = l.less(limit, variance);
            if l.any(over) {
                let scale = l.select(over, l.sqrt(limit / variance), l.splat(1.0));
                each!(j in [0 1 2 3 4] { c[tri(i, j)] = c[tri(i, j)] * scale });
                c[tri(i, i)] = l.select(over, limit, variance);
            }
        });
    }
    each!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14] { track.c[i] = l.select(ok, c[i], track.c[i]) });
}

#[inline(always)]
fn times<L: Lanes>(jacobian: &[L::F; 6], [y, z, snp, tgl, q2pt]: [L::F; 5]) -> [L::F; 5] {
    let [y_snp, y_q2pt, z_snp, z_tgl, z_q2pt, snp_q2pt] = *jacobian;
    let z = z + z_snp * snp + z_tgl * tgl + z_q2pt * q2pt;
    [y + y_snp * snp + y_q2pt * q2pt, z, snp + snp_q2pt * q2pt, tgl, q2pt]
}

/// Returns `ok`.
#[inline(always)]
pub fn propagate<L: Lanes>(l: L, track: &mut State<L::F>, [to_x, bz]: [L::F; 2]) -> L::Mask {
    let State { x, p: [y, z, sin0, tgl, q2pt], mut c } = *track;
    let (dx, field, one) = (to_x - x, l.splat(CURVATURE_PER_FIELD) * bz, l.splat(1.0));
    let is_there = l.less(l.abs(dx), l.splat(NEGLIGIBLE));
    let curvature = field * q2pt;
    let turn = curvature * dx;
    let sin1 = sin0 + turn;
    let mut moves = !(is_there | l.exceeds(sin0, MAX_SNP) | l.exceeds(sin1, MAX_SNP));
    if L::RETURNS_EARLY && !l.any(moves) {
        return is_there;
    }
    let (cos0, cos1) = (cosine(l, sin0), cosine(l, sin1));
    let slope = (sin0 + sin1) / (cos0 + cos1);

    let mut path = dx * (cos1 + slope * sin1);
    let is_curved = moves & l.exceeds(turn, SMALL_TURN);
    if l.any(is_curved) {
        let sin_angle = cos0 * sin1 - cos1 * sin0;
        moves = moves & !(is_curved & l.exceeds(sin_angle, MAX_SNP));
        if L::RETURNS_EARLY && !l.any(moves) {
            return moves;
        }
        let angle = asin(l, sin_angle);
        let is_past = l.less(sin0 * sin1, l.splat(0.0)) & l.less(one, sin0 * sin0 + sin1 * sin1);
        let angle = l.select(is_past, l.copysign(l.splat(PI), sin1) - angle, angle);
        path = l.select(is_curved, angle / curvature, path);
    }

    let secant = one / cos0;
    let (z_tgl, snp_q2pt) = (dx * secant, field * dx);
    let y_snp = z_tgl * secant * secant;
    let (y_q2pt, dip) = (l.splat(0.5) * snp_q2pt * y_snp, tgl * sin0);
    let jacobian = [y_snp, y_q2pt, dip * y_snp, z_tgl, dip * y_q2pt, snp_q2pt];

    track.x = l.select(moves, to_x, x);
    track.p[0] = l.select(moves, y + slope * dx, y);
    track.p[1] = l.select(moves, z + tgl * path, z);
    track.p[2] = l.select(moves, sin1, sin0);
    let mut half = [[one; 5]; 5];
    each!(j in [0 1 2 3 4] {
        let column = [c[tri(0, j)], c[tri(1, j)], c[tri(2, j)], c[tri(3, j)], c[tri(4, j)]];
        half[j] = times::<L>(&jacobian, column);
    });
    each!(i in [0 1 2 3 4] {
        let row = times::<L>(&jacobian, [half[0][i], half[1][i], half[2][i], half[3][i], half[4][i]]);
        each!(j in [0 1 2 3 4] { if j <= i { c[tri(i, j)] = row[j] } });
    });
    accept(l, moves, track, c);
    moves | is_there
}

/// Returns `ok` and `chi2`.
#[inline(always)]
pub fn update<L: Lanes>(
    l: L,
    track: &mut State<L::F>,
    [m_y, m_z, v_yy, v_yz, v_zz]: [L::F; 5],
) -> (L::Mask, L::F) {
    let State { p, c, .. } = *track;
    let (s_yy, s_yz, s_zz) = (c[0] + v_yy, c[1] + v_yz, c[2] + v_zz);
    let determinant = s_yy * s_zz - s_yz * s_yz;
    let regular = !l.less(l.abs(determinant), l.splat(NEGLIGIBLE));
    if L::RETURNS_EARLY && !l.any(regular) {
        return (regular, l.splat(1.0 / NEGLIGIBLE));
    }
    let inverse = l.splat(1.0) / determinant;
    let (w_yy, w_yz, w_zz) = (s_zz * inverse, -s_yz * inverse, s_yy * inverse);
    let (dy, dz) = (m_y - p[0], m_z - p[1]);
    let (pull_y, pull_z) = (w_yy * dy + w_yz * dz, w_yz * dy + w_zz * dz);
    let chi2 = l.select(regular, dy * pull_y + dz * pull_z, l.splat(1.0 / NEGLIGIBLE));

    let mut moved = p;
    each!(i in [0 1 2 3 4] { moved[i] = p[i] + (c[tri(i, 0)] * pull_y + c[tri(i, 1)] * pull_z) });
    let ok = regular & !l.exceeds(moved[2], MAX_SNP);
    if L::RETURNS_EARLY && !l.any(ok) {
        return (ok, chi2);
    }
    let mut shrunk = c;
    each!(i in [0 1 2 3 4] {
        track.p[i] = l.select(ok, moved[i], p[i]);
        let gain_y = c[tri(i, 0)] * w_yy + c[tri(i, 1)] * w_yz;
        let gain_z = c[tri(i, 0)] * w_yz + c[tri(i, 1)] * w_zz;
        each!(j in [0 1 2 3 4] {
            if j <= i {
                shrunk[tri(i, j)] = c[tri(i, j)] - (gain_y * c[tri(j, 0)] + gain_z * c[tri(j, 1)]);
            }
        });
    });
    accept(l, ok, track, shrunk);
    (ok, chi2)
}
