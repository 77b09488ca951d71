//! `propagate`: moves a track along its helix to another plane. Nearly all fields, and branches.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::each_row;
use crate::track::{
    CURVATURE_PER_FIELD, MAX_SNP, NEGLIGIBLE, PI, SMALL_TURN, Tolerance, Track, cosine,
    random_field, random_track, tri,
};

/// Where a track is to go, and whether it got there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Step<R: Real = f32> {
    /// The plane to go to.
    pub to_x: R,
    /// The field along the beam.
    pub bz: R,
    /// The result: false if the helix turns back first.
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
struct Jacobian<R: Real> {
    y_snp: R,
    y_q2pt: R,
    z_snp: R,
    z_tgl: R,
    z_q2pt: R,
    snp_q2pt: R,
}

#[kernel_fn]
impl<R: Real> Jacobian<R> {
    #[inline]
    fn times(&self, [y, z, snp, tgl, q2pt]: [R; 5]) -> [R; 5] {
        [
            y + self.y_snp * snp + self.y_q2pt * q2pt,
            z + self.z_snp * snp + self.z_tgl * tgl + self.z_q2pt * q2pt,
            snp + self.snp_q2pt * q2pt,
            tgl,
            q2pt,
        ]
    }

    /// `F C Fᵀ`.
    #[inline]
    fn transport(&self, c: &mut [R; 15]) {
        let mut columns = [[R::ZERO; 5]; 5];
        for j in 0..5 {
            columns[j] =
                self.times([c[tri(0, j)], c[tri(1, j)], c[tri(2, j)], c[tri(3, j)], c[tri(4, j)]]);
        }
        for i in 0..5 {
            let row = self.times([
                columns[0][i],
                columns[1][i],
                columns[2][i],
                columns[3][i],
                columns[4][i],
            ]);
            for j in 0..=i {
                c[tri(i, j)] = row[j];
            }
        }
    }
}

#[kernel_fn]
impl<R: Real> Track<R> {
    /// Moves to the plane `to_x` in the field `bz`, or returns false if the helix turns back first.
    #[inline]
    pub fn propagate_to(&mut self, to_x: R, bz: R) -> bool {
        let dx = to_x - self.x;
        if dx.abs() < R::lit(NEGLIGIBLE) {
            return true;
        }
        let field = R::lit(CURVATURE_PER_FIELD) * bz;
        let curvature = field * self.q2pt;
        let turn = curvature * dx;
        let (sin0, sin1) = (self.snp, self.snp + turn);
        if sin0.abs() > R::lit(MAX_SNP) || sin1.abs() > R::lit(MAX_SNP) {
            return false;
        }
        let (cos0, cos1) = (cosine(sin0), cosine(sin1));
        let slope = (sin0 + sin1) / (cos0 + cos1);

        let mut path = dx * (cos1 + slope * sin1);
        if turn.abs() > R::lit(SMALL_TURN) {
            let sin_angle = cos0 * sin1 - cos1 * sin0;
            if sin_angle.abs() > R::lit(MAX_SNP) {
                return false;
            }
            let mut angle = sin_angle.asin();
            let past_right_angle = (sin0 * sin1 < R::ZERO) & (sin0 * sin0 + sin1 * sin1 > R::ONE);
            if past_right_angle {
                angle = R::lit(PI).copysign(sin1) - angle;
            }
            path = angle / curvature;
        }

        // The derivatives are those of a short step, taken at its start.
        let secant = R::ONE / cos0;
        let (z_tgl, snp_q2pt) = (dx * secant, field * dx);
        let y_snp = z_tgl * secant * secant;
        let y_q2pt = R::lit(0.5) * snp_q2pt * y_snp;
        let dip = self.tgl * sin0;
        let jacobian =
            Jacobian { y_snp, y_q2pt, z_snp: dip * y_snp, z_tgl, z_q2pt: dip * y_q2pt, snp_q2pt };

        self.x = to_x;
        self.y += slope * dx;
        self.z += self.tgl * path;
        self.snp = sin1;
        jacobian.transport(&mut self.c);
        self.limit_covariance();
        true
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
