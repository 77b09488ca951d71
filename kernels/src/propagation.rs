//! `propagate`: moves a track along its helix to another plane. Nearly all fields, and branches.

use std::array::from_fn;

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::each_row;
use crate::track::{
    CURVATURE_PER_FIELD, MAX_SNP, NEGLIGIBLE, PI, SMALL_TURN, SOUND_DIFFERENCE, Tolerance, Track,
    cosine, random_field, random_track, tri,
};

/// Where a track is to go, and whether it got there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Step<R: Real = f32> {
    /// The plane to go to.
    pub to_x: R,
    /// The field along the beam.
    pub bz: R,
    /// The result: false if the helix turns back first, a value is not finite, or a variance
    /// cancels to within rounding.
    pub ok: bool,
}

/// Moves each track to the plane `to_x` in the field `bz`.
#[kernel]
#[inline]
pub fn propagate<R: Real>(track: &mut Track<R>, step: &mut Step<R>) {
    step.ok = track.propagate_to(step.to_x, step.bz);
}

/// How the parameters after a step depend on those before: the entries off the unit diagonal.
#[derive(Clone, Copy, Record)]
pub(crate) struct Jacobian<R: Real> {
    pub y_snp: R,
    pub y_q2pt: R,
    /// By `snp` and `q2pt`, `z` moves this many times as far as `y` does.
    pub dip: R,
    pub z_tgl: R,
    pub snp_q2pt: R,
}

#[kernel_fn]
impl<R: Real> Jacobian<R> {
    #[inline]
    fn times(&self, [y, z, snp, tgl, q2pt]: [R; 5]) -> [R; 5] {
        let across = self.y_snp * snp + self.y_q2pt * q2pt;
        let along = self.dip * across + self.z_tgl * tgl;
        [y + across, z + along, snp + self.snp_q2pt * q2pt, tgl, q2pt]
    }

    /// `F C Fᵀ`, with positive variances. Its upper triangle takes fewer operations than its lower.
    #[inline]
    fn transport(&self, c: [R; 15]) -> [R; 15] {
        let half: [[R; 5]; 5] = from_fn(|j| {
            self.times([c[tri(0, j)], c[tri(1, j)], c[tri(2, j)], c[tri(3, j)], c[tri(4, j)]])
        });
        let [c00, c01, c02, c03, c04] = self.times(from_fn(|j| half[j][0]));
        let [_, c11, c12, c13, c14] = self.times(from_fn(|j| half[j][1]));
        let [_, _, c22, c23, c24] = self.times(from_fn(|j| half[j][2]));
        let (c00, c11, c22, c33, c44) = (c00.abs(), c11.abs(), c22.abs(), c[9].abs(), c[14].abs());
        [c00, c01, c11, c02, c12, c22, c03, c13, c23, c33, c04, c14, c24, c[13], c44]
    }
}

/// Where a track's helix meets another plane.
#[derive(Clone, Copy, Record)]
pub(crate) struct Crossing<R: Real> {
    /// False if it turns back first.
    pub exists: bool,
    pub y: R,
    pub z: R,
    pub snp: R,
    pub jacobian: Jacobian<R>,
}

#[kernel_fn]
impl<R: Real> Track<R> {
    /// Moves to the plane `to_x` in the field `bz`. Returns [`ok`](Step::ok).
    #[inline]
    pub fn propagate_to(&mut self, to_x: R, bz: R) -> bool {
        let Crossing { exists, y, z, snp, jacobian } = self.crossing(to_x, bz);
        let is_there = (to_x - self.x).abs() < R::lit(NEGLIGIBLE);
        if !(exists | is_there) {
            return false;
        }
        let c = jacobian.transport(self.c);

        // Every input reaches one of these terms, so one test serves for all.
        let is_finite = (self.y + self.z + snp + c[0] + c[1] - c[2]).is_finite();
        let least = R::lit(SOUND_DIFFERENCE) * R::EPSILON;
        let is_sound =
            (c[0] >= least * self.c[0]) & (c[2] >= least * self.c[2]) & (c[5] >= least * self.c[5]);
        let moves = is_finite & is_sound & !is_there;
        if moves {
            (self.x, self.y, self.z, self.snp) = (to_x, y, z, snp);
            self.c = c;
            self.limit_covariance();
        }
        moves | (is_there & is_finite)
    }

    #[inline]
    pub(crate) fn crossing(&self, to_x: R, bz: R) -> Crossing<R> {
        let dx = to_x - self.x;
        let per_field = if self.abs_charge == 0 { R::ZERO } else { R::lit(CURVATURE_PER_FIELD) };
        let field = per_field * bz;
        let curvature = field * self.q2pt;
        let turn = curvature * dx;
        let (sin0, sin1) = (self.snp, self.snp + turn);
        let starts = sin0.abs() <= R::lit(MAX_SNP);
        let mut exists = starts & (sin1.abs() <= R::lit(MAX_SNP));
        // This division need not wait for a square root. A step of no length stays finite even if
        // the track lies in its plane.
        let steepness = R::ONE / ((R::ONE - sin0) * (R::ONE + sin0));
        let secant2 = if starts { steepness } else { R::ZERO };
        let (cos0, cos1) = (cosine(sin0), cosine(sin1));
        let slope = (sin0 + sin1) / (cos0 + cos1);

        let mut path = dx * (cos1 + slope * sin1);
        if exists & (turn.abs() > R::lit(SMALL_TURN)) {
            let sin_angle = cos0 * sin1 - cos1 * sin0;
            exists = sin_angle.abs() <= R::lit(MAX_SNP);
            let mut angle = sin_angle.asin();
            let past_right_angle = (sin0 * sin1 < R::ZERO) & (sin0 * sin0 + sin1 * sin1 > R::ONE);
            if past_right_angle {
                angle = R::lit(PI).copysign(sin1) - angle;
            }
            path = angle / curvature;
        }

        // The derivatives are those of a short step, taken at its start.
        let (z_tgl, snp_q2pt) = (dx * (cos0 * secant2), field * dx);
        let y_snp = z_tgl * secant2;
        let y_q2pt = R::lit(0.5) * snp_q2pt * y_snp;
        let jacobian = Jacobian { y_snp, y_q2pt, dip: self.tgl * sin0, z_tgl, snp_q2pt };
        let (y, z) = (self.y + slope * dx, self.z + self.tgl * path);
        Crossing { exists, y, z, snp: sin1, jacobian }
    }
}

type Tables<R> = (Vec<Track<R>>, Vec<Step<R>>);

pub(crate) fn workloads() -> Vec<Workload> {
    vec![workload::<f32>("propagate"), workload::<f64>("propagate_f64")]
}

fn workload<R: Real>(name: &str) -> Workload {
    Workload::new(name, propagate::kernel::<R>(), propagation_input, check)
        .about(format!(
            "moves tracks and their covariances to another plane ({})",
            crate::precision::<R>()
        ))
        .results(&["ok"])
}

/// Seeded input for [`propagate()`]. Two steps in three go to a neighbouring layer, and the others
/// anywhere in the barrel, which some slow tracks do not reach.
pub fn propagation_input<R: Real>(rows: usize, rng: &mut Rng) -> (Vec<Track<R>>, Vec<Step<R>>) {
    let row = |_| {
        let track = random_track::<R>(rng);
        let near = rng.chance(2.0 / 3.0);
        let to_x =
            if near { track.x.to_f64() + rng.uniform(-8.0, 8.0) } else { rng.uniform(2.3, 246.0) };
        let bz = random_field(rng);
        (track, Step { to_x: R::lit(to_x), bz: R::lit(bz), ok: false })
    };
    (0..rows).map(row).unzip()
}

fn check<R: Real>(before: &Tables<R>, after: &Tables<R>) -> Result<(), Mismatch> {
    each_row(before.0.len(), |row| {
        let (tracks, step) = ((&before.0[row], &after.0[row]), before.1[row]);
        Tolerance::STEP.check(row, tracks, after.1[row].ok.into(), |model| {
            model.propagate(step.to_x.to_f64(), step.bz.to_f64()).into()
        })
    })
}

#[test]
fn the_check_rejects_small_errors() {
    let mut input = propagation_input::<f32>(50, &mut Rng::new(1));
    (input.1[0].to_x, input.1[1].to_x, input.0[1].q2pt) = (input.0[0].x + 3.0, 1e3, 9.0);
    crate::check::assert_rejects(
        input,
        |(tracks, steps)| tracks.iter_mut().zip(steps).for_each(|(t, step)| propagate(t, step)),
        check,
        &[
            |(tracks, _)| tracks[0].z += 0.04 * tracks[0].c[2].sqrt(),
            |(tracks, _)| tracks[0].c[0] *= 1.00002,
            |(tracks, _)| tracks[0].y = f32::NAN,
            |(tracks, _)| tracks[1].y = tracks[1].y.next_up(),
            |(_, steps)| steps[1].ok = true,
        ],
    );
}

#[test]
fn the_check_rejects_any_success_of_a_track_that_is_not_finite() {
    let mut input = propagation_input::<f32>(1, &mut Rng::new(1));
    (input.0[0].q2pt, input.1[0].to_x) = (f32::NAN, input.0[0].x + 3.0);
    crate::check::assert_rejects(
        input,
        |(tracks, steps)| propagate(&mut tracks[0], &mut steps[0]),
        check,
        &[|(_, steps)| steps[0].ok = true, |(tracks, _)| tracks[0].y = f32::NAN],
    );
}

#[test]
fn the_check_accepts_steps_that_end_on_a_threshold() {
    let mut before = propagation_input::<f32>(2000, &mut Rng::new(1));
    for (row, (track, step)) in before.0.iter_mut().zip(&mut before.1).enumerate() {
        let turn = if row % 2 == 0 { SMALL_TURN } else { MAX_SNP - f64::from(track.snp) };
        let curvature = CURVATURE_PER_FIELD * f64::from(step.bz) * f64::from(track.q2pt);
        (track.x, step.to_x) = (0.0, (turn / curvature) as f32);
    }
    let mut after = before.clone();
    after.0.iter_mut().zip(&mut after.1).for_each(|(track, step)| propagate(track, step));
    assert_eq!(check(&before, &after), Ok(()));
}
