//! Rows with numbers of each kind, and exact comparisons of what is computed from them.

use std::fmt::Debug;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::Error;
use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, Default, Record)]
pub struct Sample {
    pub is_good: bool,
    pub step: i8,
    pub count: u32,
    pub time: i64,
    pub charge: f32,
    /// Has few values, among them NaN, both zeros and both infinities.
    pub odd: f32,
}

pub fn rng(seed: usize) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed as u64)
}

/// The charges have so many magnitudes that each order of additions has its own sum.
pub fn samples(len: usize) -> Vec<Sample> {
    const ODD: [f32; 6] = [f32::NAN, f32::NAN, 0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY];
    let rng = &mut rng(len);
    let sample = |_| {
        let bits: u64 = rng.random();
        Sample {
            is_good: bits & 256 == 0,
            step: bits as i8,
            count: (bits >> 32) as u32,
            time: bits as i64 >> (bits >> 9 & 63),
            charge: (bits >> 16) as i32 as f32 / (1u64 << (bits >> 48 & 31)) as f32,
            odd: ODD[(bits >> 53) as usize % ODD.len()],
        }
    };
    (0..len).map(sample).collect()
}

/// `rows`, in a list that has room for 5,000 more and once held others there.
pub fn partly_full(device: &Device, rows: &[Sample]) -> DeviceList<Sample> {
    let mut list = DeviceList::with_capacity(device, rows.len() + 5000).unwrap();
    list.copy_from(&Table::<_, Soa>::from_iter(samples(rows.len() + 5000))).unwrap();
    list.copy_from(&Table::<_, Soa>::from_iter(rows.iter().copied())).unwrap();
    list
}

/// A result that is compared by its bits, except that all NaNs are alike.
pub trait Exact: Record + Debug {
    fn bits(self) -> u64;
}

macro_rules! exact {
    ($($ty:ty: $bits:expr),*) => {$(
        impl Exact for $ty {
            fn bits(self) -> u64 {
                ($bits)(self)
            }
        }
    )*};
}
exact!(u32: u64::from, i32: |n| n as u64, u64: |n| n, i64: |n| n as u64);
exact!(f32: |x| f64::from(x).bits(), f64: |x: f64| if x.is_nan() { 1 } else { x.to_bits() });

#[track_caller]
pub fn assert_same<S: Exact>(found: Result<Table<S>, Error>, expected: &[S], context: &str) {
    let found = found.unwrap_or_else(|error| panic!("{context}: {error}")).to_vec();
    assert_eq!(found.len(), expected.len(), "{context}");
    if let Some(row) = (0..found.len()).find(|&row| found[row].bits() != expected[row].bits()) {
        panic!("{context}: row {row} is {:?}, not {:?}", found[row], expected[row]);
    }
}

/// The result of a device.
pub fn fetched<S: Record, N: soa_core::Length>(
    result: Result<DeviceTable<S, Soa, N>, Error>,
) -> Result<Table<S>, Error> {
    result?.download()
}

/// The text of a refusal.
#[track_caller]
pub fn refusal<T>(result: Result<T, Error>) -> String {
    match result.map(drop) {
        Err(Error::Usage { reason, .. }) => reason,
        other => panic!("expected a refusal, and got {other:?}"),
    }
}
