//! Numbers, enums and records, and some functions of them.

use std::cmp::Ordering;

use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Record)]
#[repr(i8)]
pub enum Kind {
    A = -3,
    B = 0,
    C = 7,
}

/// Its comparisons do not follow its discriminants.
#[derive(Clone, Copy, Debug, Eq, Record)]
#[repr(u16)]
pub enum Grade {
    A,
    B,
    C,
}

impl PartialEq for Grade {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl PartialOrd for Grade {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Grade {
    fn cmp(&self, other: &Self) -> Ordering {
        matches!(self, Self::A).cmp(&matches!(other, Self::A))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Record)]
pub struct Hit {
    pub x: f32,
    pub n: i32,
    pub ok: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Record)]
pub struct Pair(pub u16, pub i64);

#[derive(Clone, Copy, Debug, Record)]
pub struct Row {
    /// A hash of the locals that a kernel has made, in their order.
    pub trace: u32,
    pub u8: u8,
    pub i8: i8,
    pub u16: u16,
    pub i16: i16,
    pub u32: u32,
    pub i32: i32,
    pub u64: u64,
    pub i64: i64,
    pub f32: f32,
    pub f64: f64,
    pub flag: bool,
    pub kind: Kind,
    pub grade: Grade,
    pub ints: [i32; 5],
    pub floats: [f32; 3],
    pub grid: [[u8; 2]; 2],
    pub hit: Hit,
    pub pair: Pair,
}

/// The uniform of every kernel.
pub type Settings = (usize, isize, f32, bool);

pub const TABLE: [i32; 6] = [3, -1, 0, 7, 2, i32::MIN];
pub const THREE: usize = 3;
pub const ORIGIN: Hit = Hit { x: 0.5, n: -2, ok: true };

/// Is not lifted, so its arguments must be constants.
pub const fn tri(i: usize, j: usize) -> usize {
    (i % 4) * (i % 4 + 1) / 2 + j % 4
}

/// Likewise, and it may panic.
pub fn fussy(i: usize) -> usize {
    assert!(i % 8 != 3, "fussy");
    i % 8
}

#[kernel_fn]
pub fn see(trace: &mut u32, bits: u64) {
    *trace = (trace.wrapping_mul(31) ^ bits as u32).wrapping_add((bits >> 32) as u32);
}

/// Rust leaves the sign and the payload of a NaN open.
#[kernel_fn]
pub fn tame<R: Real>(x: R) -> R {
    if x.is_nan() { R::lit(0.25) } else { x }
}

#[kernel_fn]
pub fn ends<const N: usize>(values: &[i32; N]) -> i32 {
    values[0].wrapping_sub(values[N - 1])
}

#[kernel_fn]
pub fn next(state: &mut i32) -> i32 {
    *state = state.wrapping_add(1);
    *state
}

#[kernel_fn]
impl Hit {
    pub fn new(x: f32, n: i32) -> Self {
        Self { x, n, ok: n > 0 }
    }

    pub fn above(&self, least: f32) -> bool {
        self.x > least
    }

    pub fn shifted(mut self, by: f32) -> Self {
        self.x += by;
        self
    }

    pub fn count(&mut self, by: i32) -> i32 {
        if !self.ok {
            return -1;
        }
        self.n = self.n.wrapping_add(by);
        self.n
    }
}
