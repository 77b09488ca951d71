//! Our reduce, scan, select and sort beside CUB's. Both sides are checked against plain Rust.

use rayon::prelude::*;
use soa_core::Error;
use soa_core::prelude::*;
use soa_core::workload::Rng;

use crate::cub::{Cub, Prepared};
use crate::turns::{Goal, is_real, print_line, race};

/// A generous count of what the sort needs for each row, on both sides and with scratch memory.
const ROW_BYTES: usize = 128;

#[derive(Clone, Copy, Record)]
struct Sample {
    value: f32,
}

#[derive(Clone, Copy, Record)]
struct Count {
    count: u32,
}

#[derive(Clone, Copy, Record)]
struct Pair {
    key: u32,
    value: u32,
}

#[kernel]
fn add_up(sample: &Sample, total: &mut Sum<f32>) {
    total.add(sample.value);
}

#[kernel]
fn keep_positive(sample: &Sample, kept: &mut Append<Sample>) {
    if sample.value > 0.0 {
        kept.push(*sample);
    }
}

pub fn measure(device: &Device, cub: &Cub) -> Result<(), Error> {
    let sizes: &[usize] = if is_real(device) { &[1_000_000, 32_000_000] } else { &[5000] };
    for rows in sizes {
        let case =
            Case { device, cub, rows: (*rows).min(device.memory_budget() as usize / ROW_BYTES) };
        case.reduce()?;
        case.scan()?;
        case.select()?;
        case.sort()?;
    }
    Ok(())
}

struct Case<'a> {
    device: &'a Device,
    cub: &'a Cub,
    rows: usize,
}

impl Case<'_> {
    fn column(&self, value: impl Fn(&mut Rng) -> u32) -> Vec<u32> {
        let mut rng = Rng::new(1);
        (0..self.rows).map(|_| value(&mut rng)).collect()
    }

    fn samples(&self, bits: &[u32]) -> Result<DeviceTable<Sample>, Error> {
        let samples = bits.iter().map(|&bits| Sample { value: f32::from_bits(bits) });
        self.device.upload(&Table::from_iter(samples))
    }

    fn reduce(&self) -> Result<(), Error> {
        // Every sum of some of them is a whole number under 2²⁴, and so exact in any order.
        let values = self.column(|rng| f32::from(rng.chance(0.25)).to_bits());
        let sum = values.iter().filter(|&&bits| bits != 0).count() as f32;
        let samples = self.samples(&values)?;
        // SAFETY: it takes the values and a sum.
        let theirs = unsafe { self.cub.prepare(self.device, "cub_reduce", &[&values], &[1])? };
        let ours = |device: &Device| {
            let mut total = device.upload_total(&Sum::default())?;
            add_up::launch(device, &samples, &mut total).map(|()| total)
        };
        self.compare(["a `Sum<f32>`", "`DeviceReduce::Sum`"], ours, &theirs, |total| {
            Ok([total.download()?.value() == sum, theirs.column(1)? == [sum.to_bits()]])
        })
    }

    fn scan(&self) -> Result<(), Error> {
        let values = self.column(|rng| rng.below(100));
        let mut sum = 0u32;
        let sums = Vec::from_iter(values.iter().map(|&value| {
            sum = sum.wrapping_add(value);
            sum.wrapping_sub(value)
        }));
        let counts: Table<Count> = values.iter().map(|&count| Count { count }).collect();
        let counts = self.device.upload(&counts)?;
        // SAFETY: it takes the values and a sum for each.
        let theirs =
            unsafe { self.cub.prepare(self.device, "cub_scan", &[&values], &[self.rows])? };
        let ours = |_: &Device| counts.exclusive_sum::<u32>("count");
        self.compare(
            ["`exclusive_sum` of `u32`", "`DeviceScan::ExclusiveSum`"],
            ours,
            &theirs,
            |found| Ok([found.download()?.to_vec() == sums, theirs.column(1)? == sums]),
        )
    }

    fn select(&self) -> Result<(), Error> {
        let values = self.column(|rng| (rng.uniform(-1.0, 1.0) as f32).to_bits());
        let kept =
            Vec::from_iter(values.iter().copied().filter(|&bits| f32::from_bits(bits) > 0.0));
        let samples = self.samples(&values)?;
        // SAFETY: it takes the values, room for as many, and a count.
        let theirs =
            unsafe { self.cub.prepare(self.device, "cub_select", &[&values], &[self.rows, 1])? };
        let ours = |device: &Device| {
            let mut list = DeviceList::<Sample>::with_capacity(device, self.rows)?;
            keep_positive::launch(device, &samples, &mut list).map(|()| list)
        };
        self.compare(
            ["an `Append` of half the `f32`", "`DeviceSelect::If`"],
            ours,
            &theirs,
            |list| {
                let found = list.download()?;
                Ok([
                    found
                        .columns()
                        .value
                        .iter()
                        .map(|value| value.to_bits())
                        .eq(kept.iter().copied()),
                    theirs.column(2)? == [kept.len() as u32]
                        && theirs.column(1)?.starts_with(&kept),
                ])
            },
        )
    }

    fn sort(&self) -> Result<(), Error> {
        // All 32 bits vary, and each key occurs about twice, so that a sort that is not stable shows.
        let levels = (self.rows / 2).max(1) as u32;
        let keys = self.column(|rng| rng.below(levels).wrapping_mul(0x9e37_79b1));
        let values = Vec::from_iter(0..self.rows as u32);
        let mut pairs = Vec::from_iter(keys.iter().copied().zip(values.iter().copied()));
        let table: Table<Pair> = pairs.iter().map(|&(key, value)| Pair { key, value }).collect();
        let table = self.device.upload(&table)?;
        pairs.par_sort_unstable();
        let (sorted_keys, sorted_values): (Vec<u32>, Vec<u32>) = pairs.into_iter().unzip();
        let is_sorted =
            |keys: &[u32], values: &[u32]| keys == sorted_keys && values == sorted_values;
        // SAFETY: it takes the keys and the values, and room for both.
        let theirs = unsafe {
            self.cub.prepare(self.device, "cub_sort", &[&keys, &values], &[self.rows; 2])?
        };
        let ours = |_: &Device| table.sorted_by_fields(&["key"]);
        let names = ["`sorted_by_fields` of two `u32`", "`DeviceRadixSort::SortPairs`"];
        self.compare(names, ours, &theirs, |sorted| {
            let found = sorted.download()?;
            Ok([
                is_sorted(found.columns().key, found.columns().value),
                is_sorted(&theirs.column(2)?, &theirs.column(3)?),
            ])
        })
    }

    /// Times the two in turns, and prints their line if the last results of both `are_right`.
    /// Ours runs in a pipeline, so that neither allocates.
    fn compare<R>(
        &self,
        names: [&str; 2],
        ours: impl Fn(&Device) -> Result<R, Error>,
        theirs: &Prepared,
        are_right: impl FnOnce(R) -> Result<[bool; 2], Error>,
    ) -> Result<(), Error> {
        let mut state = (self.device.pipeline(), None);
        let times = race(
            self.device,
            &mut state,
            2,
            |_| Ok(()),
            |device, (pipeline, result), contender| {
                if contender == 1 {
                    return theirs.start(device).map(drop);
                }
                // The next result takes the memory of the last.
                *result = None;
                pipeline.run(&ours).map(|new| *result = Some(new))
            },
        )?;
        let verdicts = are_right(state.1.expect("ours has run"))?;
        if let Some((name, _)) = names.iter().zip(verdicts).find(|(_, is_right)| !is_right) {
            return Err(Error::other(format!(
                "{name} gives a wrong result for {} rows",
                self.rows
            )));
        }
        let pair = [(names[0], &times[0][..]), (names[1], &times[1])];
        print_line(self.device, self.rows, pair, Goal::Time(1.15));
        Ok(())
    }
}
