//! Large arrays, matrices, and the types of other crates.

use std::num::NonZeroU16;

use num_complex::Complex;
use soa_core::linalg::{Matrix, Symmetric, Vector};
use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, Record)]
pub struct Wide {
    pub bins: [u16; 40],
}

pub const SQUARES: [i32; 100] = {
    let (mut squares, mut i) = ([0; 100], 0);
    while i < 100 {
        squares[i] = (i * i % 101) as i32 - 3;
        i += 1;
    }
    squares
};

#[derive(Clone, Copy, Debug, Record)]
pub struct Fit {
    pub x: Vector<f32, 3>,
    pub step: Matrix<f32, 2, 3>,
    pub cov: Symmetric<f32, 2>,
}

/// As another crate might have it: it is no record.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fixed(pub i32);

#[derive(Clone, Copy, Debug, Record)]
pub struct Sensor {
    #[soa(stored_as = u16)]
    pub id: NonZeroU16,
    #[soa(stored_as(0: i32))]
    pub charge: Fixed,
    pub gain: f32,
}

pub const SENSOR: Sensor = Sensor { id: NonZeroU16::MAX, charge: Fixed(-4), gain: 0.5 };

#[derive(Clone, Copy, Debug, Record)]
pub struct Alien {
    pub pos: glam::Vec3A,
    pub cell: glam::IVec2,
    pub dir: mint::Vector2<f32>,
    pub at: nalgebra::Vector3<f32>,
    pub frame: nalgebra::Matrix2<f32>,
    pub z: Complex<f32>,
    pub sensor: Sensor,
}
