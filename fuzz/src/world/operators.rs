//! Types that have operators or conversions of their own.
#![allow(clippy::suspicious_arithmetic_impl, clippy::suspicious_op_assign_impl)]

use std::num::Wrapping;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Not, Shl, Sub, SubAssign};

use half::{bf16, f16};
use soa_core::prelude::*;

/// No two of its operators do the same, and none commutes.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Record)]
pub struct Spin {
    pub turns: i32,
    pub phase: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Flags(u8);

bitflags::bitflags! {
    impl Flags: u8 {
        const A = 1;
        const B = 4;
        const C = 0x82;
    }
}

#[derive(Clone, Copy, Debug, Record)]
pub struct Own {
    pub spin: Spin,
    pub state: Wrapping<u64>,
    pub small: Wrapping<i8>,
    pub flags: Flags,
    pub half: f16,
    pub brain: bf16,
}

macro_rules! operators {
    ($(impl $trait:ident<$right:ty> for $left:ty, $method:ident($a:ident, $b:ident) -> $output:ty $body:block)*) => {$(
        #[kernel_fn]
        impl $trait<$right> for $left {
            type Output = $output;

            fn $method($a, $b: $right) -> $output $body
        }
    )*};
}

operators! {
    impl Add<Spin> for Spin, add(self, other) -> Spin {
        Spin { turns: self.turns.wrapping_sub(other.turns), phase: self.phase + 2.0 * other.phase }
    }
    impl Add<&Spin> for Spin, add(self, other) -> Spin { Spin { turns: other.turns, ..self } }
    impl Sub<&Spin> for &Spin, sub(self, other) -> f32 { self.phase - other.turns as f32 }
    impl Mul<f32> for Spin, mul(self, factor) -> Spin { Spin { phase: self.phase * factor, ..self } }
    impl Mul<Spin> for f32, mul(self, spin) -> Spin { -spin * self }
    impl Div<i32> for Spin, div(self, divisor) -> i32 { self.turns / divisor }
    impl Shl<u8> for Spin, shl(self, count) -> Spin { Spin { turns: self.turns << (count % 8), ..self } }
}

#[kernel_fn]
impl Neg for Spin {
    type Output = Self;

    fn neg(self) -> Self {
        Self { turns: !self.turns, phase: -self.phase }
    }
}

#[kernel_fn]
impl Not for Spin {
    type Output = bool;

    fn not(self) -> bool {
        self.turns < 2
    }
}

#[kernel_fn]
impl AddAssign for Spin {
    fn add_assign(&mut self, other: Self) {
        if other.turns < 0 {
            return;
        }
        self.turns ^= other.turns;
    }
}

#[kernel_fn]
impl MulAssign<f32> for Spin {
    fn mul_assign(&mut self, factor: f32) {
        *self = factor * *self;
    }
}

#[kernel_fn]
impl SubAssign<Spin> for i32 {
    fn sub_assign(&mut self, spin: Spin) {
        *self = self.wrapping_sub(spin.turns);
    }
}
