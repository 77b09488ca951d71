//! Sums, minima, maxima and histograms.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault};
use soa_testing::hardware::has_f64;

use crate::{MANY, SIZES, fault, layouts, table, with_threads};

const BINS: u32 = 11;

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Sample {
    /// Of very different sizes, so that any other order of a sum gives other bits.
    energy: f32,
    /// Few values, so that there are ties; some are NaN.
    score: f32,
    level: i32,
    rounds: u32,
    bin: u32,
    weight: u32,
    id: u32,
}

#[kernel_fn]
fn add_twice<R: Real>(sum: &mut Sum<R>, term: R) {
    sum.add(term);
    sum.add(term);
}

#[kernel]
fn tally(
    sample: &mut Sample,
    row: RowIndex,
    energy: &mut Sum<f32>,
    wide: &mut Sum<f64>,
    levels: &mut Sum<i64>,
    lowest: &mut Min<i32>,
    best: &mut Max<f32>,
    spectrum: &mut Histogram,
) {
    sample.id = row.get();
    best.offer(sample.score, row.get());
    if sample.level == 0 {
        return;
    }
    add_twice(wide, sample.energy as f64 * 0.3);
    for round in 0..sample.rounds {
        energy.add(sample.energy);
        levels.add(sample.level as i64 * 1_000_000_007);
        lowest.offer(sample.level - round as i32, row.get());
        spectrum.fill_weighted(sample.bin, sample.weight);
    }
    spectrum.fill(spectrum.len() - 1);
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Totals {
    energy: Sum<f32>,
    wide: Sum<f64>,
    levels: Sum<i64>,
    lowest: Min<i32>,
    best: Max<f32>,
    spectrum: Histogram,
}

impl Totals {
    fn new() -> Self {
        Self { spectrum: Histogram::new(BINS), ..Self::default() }
    }

    fn plain(&mut self, sample: &mut Sample, row: usize) {
        let Self { energy, wide, levels, lowest, best, spectrum } = self;
        tally(sample, (row as u32).into(), energy, wide, levels, lowest, best, spectrum);
    }

    fn run(
        &mut self,
        samples: &mut impl soa_core::HostRowsMut<Record = Sample>,
    ) -> Result<(), Error> {
        let Self { energy, wide, levels, lowest, best, spectrum } = self;
        tally::run(samples, energy, wide, levels, lowest, best, spectrum)
    }

    fn launch(
        &mut self,
        device: &Device,
        samples: &[Sample],
        layout: &AnyLayout,
    ) -> Result<(), Error> {
        let mut samples = device.upload(&table(samples, layout))?;
        let (mut energy, mut wide) =
            (device.upload_total(&self.energy)?, device.upload_total(&self.wide)?);
        let (mut levels, mut lowest) =
            (device.upload_total(&self.levels)?, device.upload_total(&self.lowest)?);
        let (mut best, mut spectrum) =
            (device.upload_total(&self.best)?, device.upload_total(&self.spectrum)?);
        tally::launch(
            device,
            &mut samples,
            &mut energy,
            &mut wide,
            &mut levels,
            &mut lowest,
            &mut best,
            &mut spectrum,
        )?;
        let ids = samples.download()?.to_vec().into_iter().map(|sample| sample.id);
        assert!(ids.eq(0..samples.len() as u32), "row indices on {device:?}");
        *self = Self {
            energy: energy.download()?,
            wide: wide.download()?,
            levels: levels.download()?,
            lowest: lowest.download()?,
            best: best.download()?,
            spectrum: spectrum.download()?,
        };
        Ok(())
    }

    /// What a launch on `samples` must make of these totals.
    fn after(&self, samples: &[Sample]) -> Self {
        let (mut expected, mut energies, mut wides) = (self.clone(), Vec::new(), Vec::new());
        for (row, &(mut sample)) in samples.iter().enumerate() {
            (expected.energy, expected.wide) = Default::default();
            expected.plain(&mut sample, row);
            energies.push(expected.energy.value());
            wides.push(expected.wide.value());
        }
        (expected.energy, expected.wide) = (self.energy, self.wide);
        expected.energy.add(pairwise(&energies));
        expected.wide.add(pairwise(&wides));
        expected
    }
}

/// The documented order, from the top: the first part is the largest power of two that leaves a rest.
pub(crate) fn pairwise<R: Real>(terms: &[R]) -> R {
    match terms {
        [] => R::ZERO,
        [only] => *only,
        _ => {
            let (first, rest) = terms.split_at(terms.len().next_power_of_two() / 2);
            pairwise(first) + pairwise(rest)
        }
    }
}

fn samples(rows: usize) -> Vec<Sample> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(rows as u64);
    let sample = |_| Sample {
        energy: rng.random_range(-1.0f32..1.0) * 10f32.powi(rng.random_range(-3..6)),
        score: if rng.random_bool(0.1) { f32::NAN } else { rng.random_range(-900..-1) as f32 },
        level: rng.random_range(-40..40) / 8,
        rounds: rng.random_range(0..4),
        bin: rng.random_range(0..BINS),
        // Large enough for a bin to outgrow 32 bits at once.
        weight: rng.random(),
        id: u32::MAX,
    };
    (0..rows).map(sample).collect()
}

#[test]
fn totals_have_the_same_bits_on_every_device_and_layout_and_add_up_over_launches() {
    for device in soa_testing::all_devices().into_iter().filter(has_f64) {
        for layout in layouts() {
            let mut totals = Totals::new();
            for samples in SIZES.map(samples) {
                let expected = totals.after(&samples);
                totals.launch(&device, &samples, &layout).unwrap();
                assert_eq!(totals, expected, "{} rows as {layout} on {device:?}", samples.len());
            }
        }
    }
}

#[test]
fn totals_do_not_depend_on_the_threads() {
    soa_testing::not_in!(Unoptimised | Valgrind, "it has many rows");
    let samples = samples(MANY);
    let expected = Totals::new().after(&samples);
    for threads in [1, 2, 5] {
        let (mut totals, mut rows) = (Totals::new(), table(&samples, &AnyLayout::Soa));
        with_threads(threads, || totals.run(&mut rows)).unwrap();
        assert_eq!(totals, expected, "{threads} threads");
    }
}

#[test]
fn the_rows_of_a_view_count_from_its_start() {
    let samples = samples(3001);
    let (mut totals, mut rows) = (Totals::new(), table(&samples, &"aosoa8".parse().unwrap()));
    totals.run(&mut rows.view_mut(5..2500)).unwrap();
    assert_eq!(totals, Totals::new().after(&samples[5..2500]));
    assert_eq!([4, 5, 2499, 2500].map(|row| rows.read(row).id), [u32::MAX, 0, 2494, u32::MAX]);
}

#[test]
fn an_extreme_is_the_lowest_row_of_equal_values_and_never_a_nan() {
    let cases: [(&[f32], _); 4] = [
        (&[f32::NAN, f32::NAN], None),
        (&[f32::NAN, f32::NEG_INFINITY, f32::NEG_INFINITY], Some((f32::NEG_INFINITY, 1))),
        (&[-1.0, -0.0, 0.0], Some((0.0, 1))),
        (&[3.0, 7.0, f32::NAN, 7.0], Some((7.0, 1))),
    ];
    for device in soa_testing::all_devices().into_iter().filter(has_f64) {
        for (scores, expected) in cases {
            let samples: Vec<_> =
                scores.iter().map(|&score| Sample { score, ..Sample::default() }).collect();
            let mut totals = Totals::new();
            totals.launch(&device, &samples, &AnyLayout::Soa).unwrap();
            assert_eq!((totals.best.get(), totals.lowest.get()), (expected, None), "{device:?}");
        }
    }
}

#[test]
fn a_bin_out_of_range_is_a_fault_of_its_lowest_live_row() {
    let mut samples = samples(3001);
    for (row, rounds) in [(17, 0), (1500, 2), (2900, 1)] {
        samples[row] = Sample { level: 1, rounds, bin: BINS + row as u32 * 1000, ..samples[row] };
    }
    for device in soa_testing::all_devices().into_iter().filter(has_f64) {
        let result = Totals::new().launch(&device, &samples, &AnyLayout::Soa);
        assert_eq!(fault(result), (1500, Fault::IndexOutOfRange), "{device:?}");
        let no_bins = Totals::default().launch(&device, &samples[17..18], &AnyLayout::Soa);
        assert_eq!(fault(no_bins), (0, Fault::IndexOutOfRange), "{device:?}");
    }
}

#[test]
fn a_pairwise_sum_keeps_what_a_plain_loop_loses() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    let one = Sample { energy: 0.1, level: 1, rounds: 1, ..Sample::default() };
    let mut totals = Totals::new();
    totals.run(&mut table(&vec![one; 1_000_000], &AnyLayout::Soa)).unwrap();
    // A loop gives 100,958.
    approx::assert_relative_eq!(totals.energy.value(), 100_000.0, max_relative = 1e-6);
}
