//! The records, kernels and devices that these tests share.

use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};

use soa_core::prelude::*;
use soa_core::stream::write_row_file;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(u8)]
pub enum Side {
    A = 1,
    C = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Channel {
    pub side: Side,
    pub gain: u32,
    pub pedestal: i16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Digit {
    pub first: u32,
    pub count: u8,
    /// Negative for none.
    pub other: i32,
    pub charge: u32,
}

/// Faults on a charge of zero.
#[kernel]
pub fn invert(digit: &mut Digit) {
    digit.charge = 1_000_000 / digit.charge;
}

#[kernel]
pub fn add(from: &Digit, to: &mut Channel) {
    to.gain += from.charge;
}

/// The result depends on every field of every row that it reads, and on their order.
#[kernel]
pub fn gather(digit: &mut Digit, channels: Rows<Channel>) {
    for nth in 0..digit.count as u32 {
        let channel = channels.get(digit.first + nth);
        let mixed = channel.gain ^ channel.pedestal as u32 ^ (channel.side as u32) << 20;
        digit.charge = digit.charge.wrapping_mul(31).wrapping_add(mixed);
    }
    if digit.other >= 0 {
        digit.charge ^= channels.get(digit.other as u32).gain;
    }
}

pub fn channel(id: u32) -> Channel {
    let side = if id.is_multiple_of(3) { Side::A } else { Side::C };
    Channel { side, gain: id.wrapping_mul(2_654_435_761), pedestal: -(id as i16) }
}

/// Their charges count up from `first`.
pub fn digits<L: Layout + Default>(first: u32, count: u32) -> Table<Digit, L> {
    (first..first + count).map(|charge| Digit { charge, other: -1, ..Digit::default() }).collect()
}

/// A file of [`channel`]s for each of the ranges between `ids`.
pub fn shards(folder: &Path, ids: &[u32]) -> Vec<PathBuf> {
    let write = |(nth, ids): (usize, &[u32])| {
        let path = folder.join(format!("{nth}.rows"));
        let table = Table::<Channel>::from_iter((ids[0]..ids[1]).map(channel));
        assert_eq!(
            write_row_file(&path, ids[0].into(), [Ok(table)]).unwrap(),
            u64::from(ids[1] - ids[0])
        );
        path
    };
    ids.windows(2).enumerate().map(write).collect()
}

pub fn cpu() -> Device {
    Device::open("cpu").unwrap()
}

/// One for each backend, opened anew, since a stream takes any fault and counts all memory.
pub fn devices() -> Vec<Device> {
    soa_testing::best_devices().iter().map(soa_testing::reopen).collect()
}

#[track_caller]
pub fn assert_fails<T: Debug>(outcome: Result<T, impl Display>, words: &[&str]) {
    let message = outcome.map_err(|error| error.to_string()).unwrap_err();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}
