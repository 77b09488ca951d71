//! Explicit SIMD, in the widest registers, on aligned columns that start in different cache sets.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use soa_kernels::{Measurement, Step, Track};

use crate::lanes::Register;
use crate::physics::{self, State, each};
use crate::{Contender, OnTracks, Peer};

/// A track's x, five parameters and covariance come first, and then the columns of its job.
const TRACK_COLUMNS: usize = 21;
const COLUMNS: usize = TRACK_COLUMNS + 6;

/// What is to be done with a track.
pub trait Job: Copy + 'static {
    fn to_floats(self) -> ([f32; 6], bool);
    fn from_floats(floats: [f32; 6], ok: bool) -> Self;
    /// Does it for a register of rows, and returns `ok`.
    fn run<S: Simd>(rows: &mut Rows<'_, S>) -> S::mask32s;
}

impl Job for Step {
    fn to_floats(self) -> ([f32; 6], bool) {
        ([self.to_x, self.bz, 0.0, 0.0, 0.0, 0.0], self.ok)
    }

    fn from_floats([to_x, bz, ..]: [f32; 6], ok: bool) -> Self {
        Self { to_x, bz, ok }
    }

    #[inline(always)]
    fn run<S: Simd>(rows: &mut Rows<'_, S>) -> S::mask32s {
        let mut track = rows.track();
        let step = [rows.job(0), rows.job(1)];
        let ok = physics::propagate(Register(rows.simd), &mut track, step, rows.is_neutral());
        rows.store(0, track.x);
        each!(i in [0 1 2] { rows.store(1 + i, track.p[i]) });
        rows.store_covariance(&track);
        ok
    }
}

impl Job for Measurement {
    fn to_floats(self) -> ([f32; 6], bool) {
        ([self.m_y, self.m_z, self.sigma_y2, self.sigma_yz, self.sigma_z2, self.chi2], self.ok)
    }

    fn from_floats([m_y, m_z, sigma_y2, sigma_yz, sigma_z2, chi2]: [f32; 6], ok: bool) -> Self {
        Self { m_y, m_z, sigma_y2, sigma_yz, sigma_z2, ok, chi2 }
    }

    #[inline(always)]
    fn run<S: Simd>(rows: &mut Rows<'_, S>) -> S::mask32s {
        let mut track = rows.track();
        let point = [rows.job(0), rows.job(1), rows.job(2), rows.job(3), rows.job(4)];
        let (ok, chi2) = physics::update(Register(rows.simd), &mut track, point);
        each!(i in [0 1 2 3 4] { rows.store(1 + i, track.p[i]) });
        rows.store_covariance(&track);
        rows.store(TRACK_COLUMNS + 5, chi2);
        ok
    }
}

/// A register of rows. `floats` starts at the first, and has `COLUMNS` columns `stride` apart.
pub struct Rows<'a, S> {
    simd: S,
    floats: &'a mut [f32],
    stride: usize,
    /// The `abs_charge` of each.
    charges: &'a [u8],
}

impl<S: Simd> Rows<'_, S> {
    #[inline(always)]
    fn column(&mut self, column: usize) -> &mut [f32] {
        assert!(column < COLUMNS);
        let start = column * self.stride;
        // SAFETY: `walk` makes `floats` reach to the end of the register in the last column.
        unsafe { self.floats.get_unchecked_mut(start..start + S::f32s::LEN) }
    }

    #[inline(always)]
    fn load(&mut self, column: usize) -> S::f32s {
        S::f32s::from_slice(self.simd, self.column(column))
    }

    #[inline(always)]
    fn store(&mut self, column: usize, value: S::f32s) {
        value.store_slice(self.column(column));
    }

    #[inline(always)]
    fn job(&mut self, column: usize) -> S::f32s {
        self.load(TRACK_COLUMNS + column)
    }

    #[inline(always)]
    fn is_neutral(&self) -> S::mask32s {
        let charges = S::u32s::from_fn(self.simd, |lane| self.charges[lane].into());
        charges.simd_eq(S::u32s::splat(self.simd, 0))
    }

    #[inline(always)]
    fn track(&mut self) -> State<S::f32s> {
        let x = self.load(0);
        let mut track = State { x, p: [x; 5], c: [x; 15] };
        each!(i in [0 1 2 3 4] { track.p[i] = self.load(1 + i) });
        each!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14] { track.c[i] = self.load(6 + i) });
        track
    }

    #[inline(always)]
    fn store_covariance(&mut self, track: &State<S::f32s>) {
        each!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14] { self.store(6 + i, track.c[i]) });
    }
}

#[inline(always)]
fn walk<S: Simd, X: Job>(
    simd: S,
    floats: &mut [f32],
    stride: usize,
    charges: &[u8],
    ok: &mut [u8],
) {
    // With nothing aligned in its frame, LLVM spills registers across cache lines.
    std::hint::black_box(&S::f32s::splat(simd, 0.0));
    assert!(ok.len() <= stride && floats.len() / COLUMNS >= stride);
    let registers = charges.chunks_exact(S::f32s::LEN).zip(ok.chunks_exact_mut(S::f32s::LEN));
    for (nth, (charges, ok)) in registers.enumerate() {
        let floats = &mut floats[nth * S::f32s::LEN..];
        let mask = X::run(&mut Rows { simd, floats, stride, charges });
        let ones = mask.select(S::u32s::splat(simd, 1), S::u32s::splat(simd, 0));
        ok.iter_mut().zip(ones.as_slice()).for_each(|(ok, &one)| *ok = one as u8);
    }
}

struct Columns<X> {
    input: Vec<(Track, X)>,
    stride: usize,
    charges: Vec<u8>,
    /// The floats and `ok`, as they start and as they are. The floats have room to be aligned.
    start: (Vec<f32>, Vec<u8>),
    now: (Vec<f32>, Vec<u8>),
    skipped: usize,
}

pub fn peer<X: Job>() -> Peer<X> {
    Peer { library: "by hand", style: "explicit SIMD", new: |rows| Box::new(Columns::new(rows)) }
}

impl<X: Job> Columns<X> {
    fn new(input: &[(Track, X)]) -> Self {
        let padded = input.len().next_multiple_of(16);
        // Neighbouring columns start 320 bytes apart within a page.
        let stride = padded.next_multiple_of(1024) + 80;
        let mut start = (vec![0.0; COLUMNS * stride], vec![0; padded]);
        let mut charges = Vec::new();
        for row in 0..padded {
            let (t, job) = input[row.min(input.len() - 1)];
            let (job, ok) = job.to_floats();
            let floats = [t.x, t.y, t.z, t.snp, t.tgl, t.q2pt].into_iter().chain(t.c).chain(job);
            floats.enumerate().for_each(|(column, value)| start.0[column * stride + row] = value);
            start.1[row] = ok.into();
            charges.push(t.abs_charge);
        }
        let now = (vec![0.0; start.0.len() + 16], start.1.clone());
        let skipped = now.0.as_ptr().align_offset(64);
        let mut columns = Self { input: input.to_vec(), stride, charges, start, now, skipped };
        columns.restore();
        columns
    }
}

impl<X: Job> Contender for Columns<X> {
    fn restore(&mut self) {
        let columns = self.now.0[self.skipped..].chunks_mut(self.stride);
        let rows = self.start.1.len();
        for (now, start) in columns.zip(self.start.0.chunks(self.stride)) {
            now[..rows].copy_from_slice(&start[..rows]);
        }
        self.now.1.copy_from_slice(&self.start.1);
    }

    fn run(&mut self) {
        let (floats, ok) = (&mut self.now.0[self.skipped..], &mut self.now.1);
        dispatch!(Level::new(), simd => walk::<_, X>(simd, floats, self.stride, &self.charges, ok));
    }
}

impl<X: Job> OnTracks<X> for Columns<X> {
    fn rows(&self) -> Vec<(Track, X)> {
        let row = |(row, (track, _)): (usize, &(Track, X))| {
            let at = |column: usize| self.now.0[self.skipped + column * self.stride + row];
            let [x, y, z, snp, tgl, q2pt, c @ ..] = std::array::from_fn::<_, TRACK_COLUMNS, _>(at);
            let job = std::array::from_fn(|column| at(TRACK_COLUMNS + column));
            let track = Track { x, y, z, snp, tgl, q2pt, c, ..*track };
            (track, X::from_floats(job, self.now.1[row] == 1))
        };
        self.input.iter().enumerate().map(row).collect()
    }
}
