//! The values that kernels run on: mostly small numbers, which often coincide, and the edges of each type.

use std::num::NonZeroU16;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::world::*;

pub struct Values(Xoshiro256PlusPlus);

pub trait Random {
    fn new(values: &mut Values) -> Self;
}

impl Values {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn several<T: Random>(&mut self, count: usize) -> Vec<T> {
        (0..count).map(|_| self.any()).collect()
    }

    fn any<T: Random>(&mut self) -> T {
        T::new(self)
    }

    fn one_of<T: Copy>(&mut self, values: &[T]) -> T {
        *values.choose(&mut self.0).expect("there are some")
    }

    /// Cut to any width, this is still small, near a power of two, or random.
    fn integer(&mut self) -> i64 {
        match self.0.random_range(0..10) {
            0 => self.0.random(),
            1 | 2 => {
                let power = 1_i64 << self.one_of(&[7, 15, 31, 32, 63]);
                power.wrapping_add(self.0.random_range(-1..=1))
            }
            _ => self.0.random_range(-2..7),
        }
    }

    fn float(&mut self) -> f64 {
        let edges = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 3e9, -3e9, 5e9, 1e19, 2e19];
        match self.0.random_range(0..10) {
            0 => self.one_of(&edges),
            1 | 2 => self.0.random_range(-300.0..300.0),
            _ => f64::from(self.0.random_range(-8..20)) / 4.0,
        }
    }
}

macro_rules! random {
    ($v:ident; $($([$($generics:tt)*])? for $ty:ty = $value:expr;)*) => {$(
        impl<$($($generics)*)?> Random for $ty {
            fn new($v: &mut Values) -> Self {
                $value
            }
        }
    )*};
}

macro_rules! random_numbers {
    ($method:ident: $($ty:ty),*) => { random!(v; $(for $ty = v.$method() as $ty;)*); };
}

macro_rules! random_structs {
    ($($ty:ty { $($field:tt),* })*) => { random!(v; $(for $ty = Self { $($field: v.any()),* };)*); };
}

random_numbers!(integer: u8, i8, u16, i16, u32, i32, u64, i64, usize, isize);
random_numbers!(float: f32, f64);

random_structs! {
    Hit { x, n, ok }
    Pair { 0, 1 }
    Row { trace, u8, i8, u16, i16, u32, i32, u64, i64, f32, f64, flag, kind, grade, ints, floats, grid, hit, pair }
    Tagged { order, mother, best, shape, either }
    Spin { turns, phase }
    Own { spin, state, small, flags, half, brain }
    Wide { bins }
    Fit { x, step, cov }
    Alien { pos, cell, dir, at, frame, z, sensor }
    Complex<f32> { re, im }
    mint::Vector2<f32> { x, y }
}

random! {
    v;
    for bool = v.0.random();
    for Kind = v.one_of(&[Kind::A, Kind::B, Kind::C]);
    for Grade = v.one_of(&[Grade::A, Grade::B, Grade::C]);
    for Ordering = v.one_of(&[Ordering::Less, Ordering::Equal, Ordering::Greater]);
    [T: Random, const N: usize] for [T; N] = std::array::from_fn(|_| v.any());
    [A: Random, B: Random] for (A, B) = (v.any(), v.any());
    for Settings = (v.any(), v.any(), v.any(), v.any());
    [T: Random] for Vec<T> = {
        let len = v.one_of(&[0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 7]);
        v.several(len)
    };
    [T: Random] for Option<T> = v.0.random_bool(0.7).then(|| v.any());
    [A: Random, B: Random] for Either<A, B> = if v.any() { Either::Left(v.any()) } else { Either::Right(v.any()) };
    for Shape = match v.0.random_range(0..5) {
        0 => Shape::Nothing,
        1 | 2 => Shape::Disc { r: v.any(), kind: v.any() },
        _ => Shape::Strip(v.any(), v.any(), v.any()),
    };
    [T: Random] for Wrapping<T> = Wrapping(v.any());
    for Flags = Flags::from_bits_retain(v.any());
    for f16 = f16::from_f32(v.any());
    for bf16 = bf16::from_f32(v.any());
    for Vector<f32, 3> = Vector(v.any());
    for Matrix<f32, 2, 3> = Matrix(v.any());
    for Symmetric<f32, 2> = Symmetric::from_lower(Matrix(v.any()));
    for glam::Vec3A = Self::from_array(v.any());
    for glam::IVec2 = Self::from_array(v.any());
    for nalgebra::Vector3<f32> = Self::new(v.any(), v.any(), v.any());
    for nalgebra::Matrix2<f32> = Self::new(v.any(), v.any(), v.any(), v.any());
    for Sensor = Sensor { id: NonZeroU16::MIN.saturating_add(v.any()), charge: Fixed(v.any()), gain: v.any() };
}
