//! `rotate`: describes a track in another frame. Some fields, a sine and a cosine.

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::each_row;
use crate::track::{MAX_SNP, PI, Tolerance, Track, cosine, random_track, tri};

/// The frame that a track is to be in, and whether it could be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Turn<R: Real = f32> {
    /// The frame to go to. It is wrapped once into ±π.
    pub to_alpha: R,
    /// The result: false if the track would point backwards there, or a value is not finite.
    pub ok: bool,
}

/// Turns each track's frame to `to_alpha`.
#[kernel]
#[inline]
pub fn rotate<R: Real>(track: &mut Track<R>, turn: &mut Turn<R>) {
    turn.ok = track.rotate_to(turn.to_alpha);
}

/// A track as another frame sees it. The model ignores that the plane tilts, so the Jacobian is diagonal.
#[derive(Clone, Copy, Record)]
pub(crate) struct Turned<R: Real> {
    /// False if the track would point backwards.
    pub exists: bool,
    pub x: R,
    pub alpha: R,
    pub y: R,
    pub snp: R,
    /// The derivative of the new `y` by the old.
    pub y_scale: R,
    /// The same for `snp`.
    pub snp_scale: R,
}

#[kernel_fn]
impl<R: Real> Track<R> {
    /// Turns the frame to `to_alpha`. The point stays where it is in space, so `x` changes. Returns
    /// [`ok`](Turn::ok).
    #[inline]
    pub fn rotate_to(&mut self, to_alpha: R) -> bool {
        self.is_finite() && self.rotate_finite(to_alpha)
    }

    /// The same for a track that [is finite](Self::is_finite).
    #[inline]
    pub(crate) fn rotate_finite(&mut self, to_alpha: R) -> bool {
        let Turned { exists, x, alpha, y, snp, y_scale, snp_scale } = self.turned(to_alpha);
        let ok = exists & (self.c[5] * snp_scale * snp_scale).is_finite();
        if ok {
            (self.x, self.alpha, self.y, self.snp) = (x, alpha, y, snp);
            for i in 0..5 {
                self.c[tri(i, 0)] *= y_scale;
                self.c[tri(i, 2)] *= snp_scale;
            }
            self.c[tri(0, 0)] *= y_scale;
            self.c[tri(2, 2)] *= snp_scale;
            for i in 0..5 {
                self.c[tri(i, i)] = self.c[tri(i, i)].abs();
            }
            self.limit_covariance();
        }
        ok
    }

    #[inline]
    pub(crate) fn turned(&self, to_alpha: R) -> Turned<R> {
        let mut alpha = to_alpha;
        if to_alpha.abs() > R::lit(PI) {
            alpha -= R::lit(2.0 * PI).copysign(to_alpha);
        }
        let (sin, cos) = (alpha - self.alpha).sin_cos();
        let (sin0, cos0) = (self.snp, cosine(self.snp));
        let (sin1, cos1) = (sin0 * cos - cos0 * sin, cos0 * cos + sin0 * sin);
        let (x, y) = (self.x * cos + self.y * sin, self.y * cos - self.x * sin);
        let crosses = (sin0.abs() <= R::lit(MAX_SNP)) & (sin1.abs() <= R::lit(MAX_SNP));
        let exists = crosses & (cos1 >= R::ZERO) & (x + y).is_finite();
        Turned { exists, x, alpha, y, snp: sin1, y_scale: cos, snp_scale: cos1 / cos0 }
    }
}

type Tables<R> = (Vec<Track<R>>, Vec<Turn<R>>);

pub(crate) fn workloads() -> Vec<Workload> {
    vec![workload::<f32>("rotate"), workload::<f64>("rotate_f64")]
}

fn workload<R: Real>(name: &str) -> Workload {
    Workload::new(name, rotate::kernel::<R>(), generate, check)
        .about(format!("turns tracks to another frame ({})", crate::precision::<R>()))
        .results(&["ok"])
}

/// Most turns are within a neighbouring sector. One in six goes anywhere, and half of those fail.
fn generate<R: Real>(rows: usize, rng: &mut Rng) -> Tables<R> {
    let row = |_| {
        let track = random_track::<R>(rng);
        let most = if rng.chance(1.0 / 6.0) { PI } else { PI / 9.0 };
        let to_alpha = R::lit(track.alpha.to_f64() + rng.uniform(-most, most));
        (track, Turn { to_alpha, ok: false })
    };
    (0..rows).map(row).unzip()
}

fn check<R: Real>(before: &Tables<R>, after: &Tables<R>) -> Result<(), Mismatch> {
    each_row(before.0.len(), |row| {
        let (tracks, to_alpha) = ((&before.0[row], &after.0[row]), before.1[row].to_alpha);
        Tolerance::STEP.check(row, tracks, after.1[row].ok.into(), |model| {
            model.rotate(to_alpha.to_f64()).into()
        })
    })
}

#[test]
fn the_check_rejects_small_errors() {
    let mut input = generate::<f32>(50, &mut Rng::new(1));
    (input.0[0].alpha, input.1[0].to_alpha) = (3.0, 3.3);
    crate::check::assert_rejects(
        input,
        |(tracks, turns)| tracks.iter_mut().zip(turns).for_each(|(t, turn)| rotate(t, turn)),
        check,
        &[
            |(tracks, _)| tracks[0].alpha = 3.3,
            |(tracks, _)| tracks[0].x *= 1.00001,
            |(tracks, _)| tracks[0].snp += 0.04 * tracks[0].c[5].sqrt(),
            |(tracks, _)| tracks[0].c[5] *= 1.00002,
            |(_, turns)| turns[0].ok = false,
        ],
    );
}
