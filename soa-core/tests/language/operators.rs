//! A type's own operators mean in a kernel what they mean outside.
#![allow(clippy::assign_op_pattern, clippy::needless_lifetimes)]
#![allow(clippy::op_ref, clippy::suspicious_arithmetic_impl, clippy::suspicious_op_assign_impl)]

use std::ops::{
    Add, AddAssign, BitAnd, BitOr, BitOrAssign, BitXor, Div, Mul, MulAssign, Neg, Not, Rem, Shl,
    Shr, ShrAssign, Sub, SubAssign,
};

use soa_core::prelude::*;
use soa_core::{AnyLayout, Error, Fault};

use crate::support::{Case, Launch, agreeing_kernels, cases, table};

/// No two of its operators do the same, so a kernel that calls the wrong one is found out.
#[derive(Clone, Copy, Debug, Record)]
struct V {
    x: i32,
    y: i32,
}

#[kernel_fn]
impl V {
    fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    fn hash(self) -> i32 {
        self.x.wrapping_mul(31).wrapping_add(self.y)
    }

    fn turn(&mut self) -> Self {
        *self = Self { x: self.y, y: self.x + 1 };
        *self
    }

    fn with_chosen(&self, other: &Self, is_chosen: bool) -> Option<i32> {
        let chosen = is_chosen.then_some(other)?;
        debug_assert!(self.x < 100, "{self:?}");
        Some((self + chosen).hash() + i32::from(matches!((chosen + *self).x, 0..=5)))
    }
}

macro_rules! binary {
    ($($trait:ident $method:ident($left:ty, $right:ty) $tag:literal;)*) => {$(
        #[kernel_fn]
        impl $trait<$right> for $left {
            type Output = V;

            fn $method(self, other: $right) -> Self::Output {
                Self::Output { x: self.x - other.y + $tag, y: self.y + 2 * other.x }
            }
        }
    )*};
}
binary! {
    Add add(V, V) 1; Add add(V, &V) 2; Add add(&V, V) 3; Add add(&V, &V) 4;
    Sub sub(V, V) 5; Mul mul(V, V) 6; Rem rem(V, V) 7;
    BitAnd bitand(V, V) 8; BitOr bitor(V, V) 9; BitXor bitxor(V, V) 10; Shr shr(V, V) 11;
}

#[kernel_fn]
impl Mul<f32> for V {
    type Output = Self;

    fn mul(mut self, factor: f32) -> Self {
        self.x = (self.x as f32 * factor) as i32;
        self
    }
}

#[kernel_fn]
impl Mul<V> for f32 {
    type Output = V;

    fn mul(self, V { x, y }: V) -> V {
        V::new(y, x) * self
    }
}

#[kernel_fn]
impl Div<i32> for V {
    type Output = i32;

    fn div(self, divisor: i32) -> i32 {
        self.x / divisor
    }
}

#[kernel_fn]
impl Sub<i32> for V {
    type Output = i32;

    fn sub(self, divisor: i32) -> i32 {
        self.y % divisor
    }
}

#[kernel_fn]
impl Shl<u8> for V {
    type Output = Self;

    fn shl(self, count: u8) -> Self {
        Self::new(self.x << count, i32::from(!count))
    }
}

#[kernel_fn]
impl Neg for V {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.y, -self.x)
    }
}

#[kernel_fn]
impl<'a> Neg for &'a V {
    type Output = V;

    fn neg(self) -> V {
        let this: Self = self;
        V::new(-this.x, 7)
    }
}

#[kernel_fn]
impl Not for V {
    type Output = bool;

    fn not(self) -> bool {
        self.x < self.y
    }
}

#[kernel_fn]
impl AddAssign for V {
    fn add_assign(&mut self, other: Self) {
        if other.x < 0 {
            return;
        }
        self.x += other.y + 20;
    }
}

#[kernel_fn]
impl AddAssign<&V> for V {
    fn add_assign(&mut self, other: &V) {
        self.y += other.x + 30;
    }
}

#[kernel_fn]
impl MulAssign<f32> for V {
    fn mul_assign(&mut self, factor: f32) {
        *self = factor * *self;
    }
}

#[kernel_fn]
impl ShrAssign<u8> for V {
    fn shr_assign(&mut self, count: u8) {
        self.y >>= count;
    }
}

#[kernel_fn]
impl SubAssign<V> for i32 {
    fn sub_assign(&mut self, other: V) {
        *self -= other.hash();
    }
}

#[derive(Clone, Copy, Debug, Record)]
#[repr(i8)]
enum Sign {
    Minus = -1,
    Plus = 1,
}

#[kernel_fn]
impl Neg for Sign {
    type Output = Self;

    fn neg(self) -> Self {
        match self {
            Self::Minus => Self::Plus,
            Self::Plus => Self::Minus,
        }
    }
}

#[kernel_fn]
impl Mul for Sign {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if matches!(self, Self::Minus) { -other } else { other }
    }
}

#[kernel_fn]
impl Mul<Sign> for i32 {
    type Output = Self;

    fn mul(self, sign: Sign) -> Self {
        self * sign as i32
    }
}

#[kernel_fn]
impl BitOrAssign<bool> for Sign {
    fn bitor_assign(&mut self, is_plus: bool) {
        if is_plus {
            *self = Self::Plus;
        }
    }
}

#[derive(Clone, Copy, Record)]
struct Vector<R: Real, const N: usize>([R; N]);

#[derive(Clone, Copy, Record)]
struct Matrix<R: Real, const M: usize, const N: usize>([[R; N]; M]);

#[kernel_fn]
impl<R: Real, const M: usize, const N: usize> Mul<Vector<R, N>> for Matrix<R, M, N> {
    type Output = Vector<R, M>;

    fn mul(self, vector: Vector<R, N>) -> Self::Output {
        Vector(self.0.map(|row| row.iter().zip(vector.0).map(|(a, b)| *a * b).sum()))
    }
}

#[kernel_fn]
impl<R, const N: usize> Mul<R> for Vector<R, N>
where
    R: Real,
{
    type Output = Self;

    fn mul(self, factor: R) -> Self {
        Self(self.0.map(|x| x * factor))
    }
}

#[kernel_fn]
fn twice<R: Real, const N: usize>(m: Matrix<R, N, N>, v: Vector<R, N>) -> Vector<R, N> {
    m * (m * v) * R::lit(2.0)
}

#[kernel_fn]
fn next(n: &mut usize) -> usize {
    *n = (*n + 1) % 3;
    *n
}

/// Rust evaluates the right side first only where it sees numbers of a known type.
#[kernel_fn]
fn in_generic_order<R: Real>(bins: &mut [R; 3], counts: &mut [i32; 3], mut i: usize) {
    bins[next(&mut i)] += R::lit(10.0) * bins[i];
    bins[i] -= bins[next(&mut i)];
    bins[{
        bins[i] += R::ONE;
        2 - i
    }] *= bins[i];
    counts[next(&mut i)] += 10 * counts[i];
    counts[{
        counts[i] += 1;
        2 - i
    }] *= counts[i];
    counts[i] -= &{ next(&mut i) as i32 };
}

const UNIT: V = V { x: 1, y: 2 };
const STEPS: &[V] = &[UNIT, V { x: -3, y: 5 }];

agreeing_kernels! {
    fn each_operator_calls_its_own_impl(c) {
        let (v, w) = (V::new(c.a, c.b), V::new(c.list[0], c.list[1]));
        let by_value = [v + w, v - w, v * w, v % w, v & w, v | w, v ^ w, v >> w, v << 3, v << (1 + 1), -v];
        c.out[0] = by_value.iter().fold(0, |all, one| V::new(all, one.hash()).hash());
        let (r, pair) = (&v, [v, w]);
        let by_reference = [v + &w, &v + w, r + &w, *r + r, -r, -*r];
        c.out[1] = by_reference.iter().fold(UNIT, |all, one| all + one).hash();
        c.out[1] += pair.iter().filter(|one| (*one + w).x > (**one + *one).y).count() as i32;
        c.out[2] = (v * 2.5).hash() + (1.5 * w).hash() + v / 2 + i32::from(!v);
        let mut sum = v;
        if c.n > 2 {
            sum += w;
            sum += r;
            sum *= 0.5;
        }
        sum >>= 1;
        c.out[3] -= sum;
    }

    fn a_reference_that_is_held_as_a_copy_calls_the_impl_of_references(c) {
        let (v, w) = (V::new(c.a, c.b), V::new(c.list[0], c.list[1]));
        let (pair, both, mut moving) = ((&v, w), [v, w], &v);
        if c.n > 3 {
            moving = &w;
        }
        let best = both.iter().max_by_key(|one| one.x);
        let results = [
            pair.0 + pair.1, pair.1 + pair.0, *pair.0 + &pair.1, moving + moving, -moving, -*moving,
            best.unwrap() + w, best.copied().unwrap() + w, best.map_or(w, |one| one + one),
            best.filter(|one| (*one + w).x > (w + **one).x).map_or(UNIT, |one| -one),
        ];
        c.out[0] = results.iter().fold(0, |all, one| V::new(all, one.hash()).hash());
        // The use comes before the assignment that shows `last` to hold a reference.
        let (mut last, mut sum) = (None, w);
        for one in &both {
            if let Some(earlier) = last {
                sum += earlier;
                sum = sum + earlier;
            }
            last = Some(one);
        }
        c.out[1] = sum.hash() + v.with_chosen(&w, c.n > 2).unwrap_or(-1);
        for step in STEPS {
            sum = sum + step;
        }
        c.out[2] = sum.hash();
        // With a reference on its right, the `+=` of numbers too evaluates its left side first.
        let (numbers, mut i) = ((&c.a, c.b), c.n as usize % 3);
        c.list[i] += { next(&mut i); numbers.0 };
        c.list[i] += { next(&mut i); numbers.1 };
    }

    fn an_index_that_changes_an_element_by_another_name_comes_first(c) {
        let (mut sums, mut counts) = ([UNIT; 2], [c.a, c.b]);
        let slot = &mut counts[c.n as usize % 2];
        sums[{ *slot += 1; 0 }] += V::new(counts[0], counts[1]);
        c.out[0] = sums[0].hash();
    }

    fn enums_generic_types_and_constants_have_operators(c) {
        let mut sign = if c.a < 0 { Sign::Minus } else { Sign::Plus };
        c.out[0] = c.b * (sign * -sign) + 100 * sign;
        sign |= c.n > 4;
        c.out[1] = (3 * -sign).abs() + (UNIT << if c.n > 2 { 1 } else { 2 }).y;
        let m = Matrix([[c.a as f32, 1.0], [2.0, c.b as f32]]);
        let v = Matrix([[1.0, 2.0], [0.0, 1.0], [c.n as f32, 3.0]]) * twice(m, Vector([1.0, -1.0]));
        c.out[2] = (v * 0.5).0[2] as i32;
        let start = UNIT + UNIT;
        for i in 0..3 {
            let step = 2.0 * (start * i as f32 - UNIT);
            c.list[i] += (step << 1) / (i as i32 + 1) + (-step).x;
        }
    }

    fn an_assigning_operator_evaluates_its_left_side_first(c) {
        let (mut all, mut i) = ([V::new(c.a, 1), V::new(c.b, 2), UNIT], c.n as usize % 3);
        all[i] += V::new(1, next(&mut i) as i32);
        all[next(&mut i)] += V::new(1, i as i32);
        c.list[i] += next(&mut i) as i32;
        c.list[i] -= V::new(1, next(&mut i) as i32);
        let mut v = V::new(c.a, c.b);
        all[v.x.rem_euclid(3) as usize] += v.turn();
        c.out = [all[0].hash(), all[1].hash(), all[2].hash(), (v + v.turn()).hash()];
    }

    fn a_generic_function_evaluates_the_sides_in_the_order_of_its_own_types(c) {
        let mut bins = [c.a as f32, c.b as f32, 3.0];
        let mut counts = [c.list[0], c.list[1], c.list[2]];
        in_generic_order(&mut bins, &mut counts, c.n as usize % 3);
        c.list = [counts[0], counts[1], counts[2], 0, 0];
        c.out = [bins[0] as i32, bins[1] as i32, bins[2] as i32, 0];
    }

    fn an_operator_faults_only_where_rust_calls_it(c) {
        let v = V::new(c.a, c.list[0]);
        c.out[0] = i32::from(c.b != 0 && v - c.b > 0);
        c.out[1] = i32::from(c.b == 0 || (c.a != 0 && v - c.b == v - c.a));
        let unit = UNIT;
        if c.n > 100 {
            c.out[2] = unit - 0;
        }
    }
}

#[test]
fn an_operator_that_panics_is_a_fault() {
    #[kernel]
    fn varying(c: &mut Case) {
        c.out[0] = i32::from(c.a != 0 && UNIT - c.b > 0);
    }

    #[kernel]
    fn constant(c: &mut Case) {
        let unit = UNIT;
        c.out[0] = unit - 0;
    }

    let rows = cases();
    let first = rows.iter().position(|c| c.a != 0 && c.b == 0).unwrap();
    for device in soa_testing::all_devices() {
        let launches: [(Launch<Case>, _); 2] = [(varying::launch, first), (constant::launch, 0)];
        for (launch, expected) in launches {
            let mut table = device.upload(&table(&rows, &AnyLayout::Soa)).unwrap();
            let error = launch(&device, &mut table).and_then(|()| device.sync()).unwrap_err();
            assert!(
                matches!(error, Error::Fault { fault: Fault::DivisionByZero, row, .. } if row == expected),
                "{device:?}: {error}"
            );
        }
    }
}
