//! `propagate` and `update`, operation for operation as the kernels do them. The arcsine is the
//! same polynomial too, so no call keeps the compiler from vectorising a peer's loop.

use std::f64::consts::FRAC_PI_4;

use soa_kernels::track::{CURVATURE_PER_FIELD, MAX_SNP, MAX_VARIANCE, PI, tri};

use crate::lanes::Lanes;

const NEGLIGIBLE: f64 = f32::MIN_POSITIVE as f64;
const SMALL_TURN: f64 = 0.05;
const EPSILON: f64 = f32::EPSILON as f64;
const SOUND_DIFFERENCE: f64 = 128.0;
const SOUND_SHIFT: f64 = 16.0;
const ORDINARY_SHARE: f64 = 1.0 / 256.0;

/// The `chi2` of a row that [`update`] has left for a second pass.
pub const DEFERRED: f32 = f32::NEG_INFINITY;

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

/// Makes `c` the track's covariance where `ok` holds.
#[inline(always)]
fn accept<L: Lanes>(l: L, ok: L::Mask, track: &mut State<L::F>, c: [L::F; 15]) {
    each!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14] { track.c[i] = l.select(ok, c[i], track.c[i]) });
}

/// Limits the covariance `c` where `ok` holds.
#[inline(always)]
fn limit<L: Lanes>(l: L, ok: L::Mask, c: &mut [L::F; 15]) {
    let over = l.less(l.splat(MAX_VARIANCE[0]), c[0] + c[2] + c[14])
        | l.less(l.splat(MAX_VARIANCE[2]), c[5] + c[9]);
    if l.any(over & ok) {
        each!(i in [0 1 2 3 4] {
            let (limit, variance) = (l.splat(MAX_VARIANCE[i]), c[tri(i, i)]);
            let over = ok & l.less(limit, variance);
            if l.any(over) {
                let scale = l.select(over, l.sqrt(limit / variance), l.splat(1.0));
                each!(j in [0 1 2 3 4] { c[tri(i, j)] = c[tri(i, j)] * scale });
                c[tri(i, i)] = l.select(over, limit, variance);
            }
        });
    }
}

#[inline(always)]
fn times<L: Lanes>(jacobian: &[L::F; 5], [y, z, snp, tgl, q2pt]: [L::F; 5]) -> [L::F; 5] {
    let [y_snp, y_q2pt, dip, z_tgl, snp_q2pt] = *jacobian;
    let across = y_snp * snp + y_q2pt * q2pt;
    [y + across, z + (dip * across + z_tgl * tgl), snp + snp_q2pt * q2pt, tgl, q2pt]
}

#[inline(always)]
fn dot<L: Lanes>(a: [L::F; 2], b: [L::F; 2]) -> L::F {
    a[0] * b[0] + a[1] * b[1]
}

/// Returns `ok`.
#[inline(always)]
pub fn propagate<L: Lanes>(
    l: L,
    track: &mut State<L::F>,
    [to_x, bz]: [L::F; 2],
    is_neutral: L::Mask,
) -> L::Mask {
    let State { x, p: [y, z, sin0, tgl, q2pt], c } = *track;
    let (dx, one) = (to_x - x, l.splat(1.0));
    let is_there = l.less(l.abs(dx), l.splat(NEGLIGIBLE));
    let field = l.select(is_neutral, l.splat(0.0), l.splat(CURVATURE_PER_FIELD)) * bz;
    let curvature = field * q2pt;
    let turn = curvature * dx;
    let sin1 = sin0 + turn;
    let starts = l.is_within(sin0, MAX_SNP);
    let mut moves = !is_there & starts & l.is_within(sin1, MAX_SNP);
    if L::RETURNS_EARLY && !l.any(moves | is_there) {
        return moves;
    }
    let secant2 = l.select(starts, one / ((one - sin0) * (one + sin0)), l.splat(0.0));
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

    let (z_tgl, snp_q2pt) = (dx * (cos0 * secant2), field * dx);
    let y_snp = z_tgl * secant2;
    let jacobian = [y_snp, l.splat(0.5) * snp_q2pt * y_snp, tgl * sin0, z_tgl, snp_q2pt];

    let (mut half, mut moved) = ([[one; 5]; 5], c);
    each!(j in [0 1 2 3 4] {
        let column = [c[tri(0, j)], c[tri(1, j)], c[tri(2, j)], c[tri(3, j)], c[tri(4, j)]];
        half[j] = times::<L>(&jacobian, column);
    });
    each!(i in [0 1 2 3 4] {
        let row = times::<L>(&jacobian, [half[0][i], half[1][i], half[2][i], half[3][i], half[4][i]]);
        moved[tri(i, i)] = l.abs(row[i]);
        each!(j in [1 2 3 4] { if j > i { moved[tri(i, j)] = row[j] } });
    });
    let is_finite = l.is_finite(y + z + sin1 + moved[0] + moved[1] - moved[2]);
    moves = moves & is_finite;
    let least = l.splat(SOUND_DIFFERENCE * EPSILON);
    each!(i in [0 1 2] { moves = moves & l.at_most(least * c[tri(i, i)], moved[tri(i, i)]) });

    track.x = l.select(moves, to_x, x);
    track.p[0] = l.select(moves, y + slope * dx, y);
    track.p[1] = l.select(moves, z + tgl * path, z);
    track.p[2] = l.select(moves, sin1, sin0);
    accept(l, moves, track, moved);
    limit(l, moves, &mut track.c);
    moves | (is_there & is_finite)
}

/// Returns `ok` and `chi2`.
#[inline(always)]
pub fn update<L: Lanes>(l: L, track: &mut State<L::F>, point: [L::F; 5]) -> (L::Mask, L::F) {
    let (c, [_, _, v_yy, v_yz, v_zz]) = (track.c, point);
    let (product, s_yz) = ((c[0] + v_yy) * (c[2] + v_zz), c[1] + v_yz);
    let is_ordinary = l.less(l.splat(ORDINARY_SHARE) * product, v_yy * v_zz - v_yz * v_yz)
        & l.at_most(l.splat(NEGLIGIBLE), product - s_yz * s_yz)
        & l.less(l.splat(0.0), v_yy)
        & l.at_most(c[0] + c[2] + c[14], l.splat(MAX_VARIANCE[0]))
        & l.at_most(c[5] + c[9], l.splat(MAX_VARIANCE[2]));
    let (mut ok, mut chi2) = (is_ordinary & !is_ordinary, l.splat(DEFERRED.into()));
    if !L::DEFERS && l.any(!is_ordinary) {
        (ok, chi2) = update_carefully(l, !is_ordinary, track, point);
        limit(l, ok, &mut track.c);
    }
    if l.any(is_ordinary) {
        let plain = update_plainly(l, is_ordinary, track, point);
        (ok, chi2) = (ok | plain.0, l.select(is_ordinary, plain.1, chi2));
    }
    (ok, chi2)
}

#[inline(always)]
fn is_acceptable<L: Lanes>(l: L, p: &[L::F; 5], c: &[L::F; 15]) -> L::Mask {
    let terms = ((p[3] + p[4]) + (c[5] + c[8])) + ((c[12] - c[9]) + (c[13] + c[14]));
    l.is_within(p[2], MAX_SNP) & l.is_finite(terms)
}

#[inline(always)]
fn update_plainly<L: Lanes>(
    l: L,
    live: L::Mask,
    track: &mut State<L::F>,
    [m_y, m_z, v_yy, v_yz, v_zz]: [L::F; 5],
) -> (L::Mask, L::F) {
    let State { p, c, .. } = *track;
    let (s_yy, s_yz, s_zz) = (c[0] + v_yy, c[1] + v_yz, c[2] + v_zz);
    let weights = [l.splat(1.0) / s_yy, s_yy / (s_yy * s_zz - s_yz * s_yz)];
    let (slant, dy) = (s_yz * weights[0], m_y - p[0]);
    let residual = [dy, m_z - p[1] - slant * dy];
    let pull = [weights[0] * residual[0], weights[1] * residual[1]];
    let chi2 = dot::<L>(residual, pull);
    let has_chi2 = l.at_most(chi2, l.splat(ORDINARY_SHARE / SOUND_SHIFT / (EPSILON * EPSILON)));
    let chi2 = l.select(has_chi2, chi2, l.splat(1.0 / NEGLIGIBLE));

    let (mut moved, mut shrunk, mut rows) = (p, c, [pull; 5]);
    each!(i in [0 1 2 3 4] {
        rows[i] = [c[tri(i, 0)], c[tri(i, 1)] - slant * c[tri(i, 0)]];
        moved[i] = p[i] + dot::<L>(rows[i], pull);
    });
    let ok = live & has_chi2 & is_acceptable(l, &moved, &c);
    if L::RETURNS_EARLY && !l.any(ok) {
        return (ok, chi2);
    }
    each!(i in [0 1 2 3 4] {
        track.p[i] = l.select(ok, moved[i], p[i]);
        let gain = [rows[i][0] * weights[0], rows[i][1] * weights[1]];
        each!(j in [0 1 2 3 4] {
            if j <= i {
                shrunk[tri(i, j)] = c[tri(i, j)] - dot::<L>(gain, rows[j]);
            }
        });
        shrunk[tri(i, i)] = l.abs(shrunk[tri(i, i)]);
    });
    accept(l, ok, track, shrunk);
    (ok, chi2)
}

#[inline(always)]
fn update_carefully<L: Lanes>(
    l: L,
    live: L::Mask,
    track: &mut State<L::F>,
    [m_y, m_z, v_yy, v_yz, v_zz]: [L::F; 5],
) -> (L::Mask, L::F) {
    let State { p, c, .. } = *track;
    let (s_yy, s_yz, s_zz) = (c[0] + v_yy, c[1] + v_yz, c[2] + v_zz);
    let determinant = s_yy * s_zz - s_yz * s_yz;
    let inverse = l.splat(1.0) / determinant;
    let w_yz = -s_yz * inverse;
    let (w_y, w_z) = ([s_zz * inverse, w_yz], [w_yz, s_yy * inverse]);
    let residual = [m_y - p[0], m_z - p[1]];
    let pull = [dot::<L>(w_y, residual), dot::<L>(w_z, residual)];
    let chi2 = dot::<L>(residual, pull);
    let error = l.splat(EPSILON) * (s_yy * w_y[0]);
    let least = error * (l.splat(SOUND_DIFFERENCE) + l.splat(SOUND_SHIFT) * error * chi2);
    let has_chi2 = l.at_most(l.splat(NEGLIGIBLE), determinant)
        & l.less(least, l.splat(1.0))
        & l.at_most(l.splat(0.0), chi2);
    let chi2 = l.select(has_chi2, chi2, l.splat(1.0 / NEGLIGIBLE));

    let (mut moved, mut shrunk) = (p, c);
    each!(i in [2 3 4] { moved[i] = p[i] + dot::<L>([c[tri(i, 0)], c[tri(i, 1)]], pull) });
    let mut ok = live & has_chi2 & is_acceptable(l, &moved, &c);
    if L::RETURNS_EARLY && !l.any(ok) {
        return (ok, chi2);
    }
    let (from_y, from_z) = (l.less(v_yy, c[0]), l.less(v_zz, c[2]));
    let of_y = [l.select(from_y, v_yy, c[0]), l.select(from_y, v_yz, c[1])];
    let of_z = [l.select(from_z, v_yz, c[1]), l.select(from_z, v_zz, c[2])];
    let (shift_y, shift_z) = (dot::<L>(of_y, pull), dot::<L>(of_z, pull));
    moved[0] = l.select(from_y, m_y - shift_y, p[0] + shift_y);
    moved[1] = l.select(from_z, m_z - shift_z, p[1] + shift_z);

    let of_track = c[0] * c[2] - c[1] * c[1];
    let (share, variance) = ((v_yy * v_zz - v_yz * v_yz) * inverse, [v_yy, v_yz, v_zz]);
    each!(i in [0 1 2] { shrunk[i] = of_track * (variance[i] * inverse) + share * c[i] });
    ok = ok & l.at_most(least * of_y[0], shrunk[0]) & l.at_most(least * of_z[1], shrunk[2]);
    each!(i in [2 3 4] {
        let row = [c[tri(i, 0)], c[tri(i, 1)]];
        let gain = [dot::<L>(row, w_y), dot::<L>(row, w_z)];
        let (with_y, with_z) = (dot::<L>(gain, of_y), dot::<L>(gain, of_z));
        shrunk[tri(i, 0)] = l.select(from_y, with_y, row[0] - with_y);
        shrunk[tri(i, 1)] = l.select(from_z, with_z, row[1] - with_z);
        each!(j in [2 3 4] {
            if j <= i {
                shrunk[tri(i, j)] = c[tri(i, j)] - dot::<L>(gain, [c[tri(j, 0)], c[tri(j, 1)]]);
            }
        });
        ok = ok & l.at_most(least * c[tri(i, i)], shrunk[tri(i, i)]);
    });

    each!(i in [0 1 2 3 4] { track.p[i] = l.select(ok, moved[i], p[i]) });
    accept(l, ok, track, shrunk);
    (ok, chi2)
}
