//! `Option`s and enums with data.

use std::cmp::Ordering;

use soa_core::prelude::*;

use super::basic::{Hit, Kind};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Record)]
pub enum Shape {
    Disc { r: f32, kind: Kind },
    Nothing,
    Strip(f32, i16, Option<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Record)]
pub enum Either<A, B> {
    Left(A),
    Right(B),
}

#[derive(Clone, Copy, Debug, Record)]
pub struct Tagged {
    pub order: Ordering,
    pub mother: Option<i32>,
    pub best: Option<Hit>,
    pub shape: Shape,
    pub either: Either<u8, (f32, bool)>,
}

/// The `T` of a generic kernel.
pub type Stock = (Option<i64>, [u8; 2]);

pub const LIMIT: Option<i32> = Some(3);
pub const BARE_STRIP: Shape = Shape::Strip(1.0, 2, None);

#[kernel_fn]
impl Shape {
    pub fn width(&self) -> Option<f32> {
        match self {
            Self::Disc { r: width, .. } | Self::Strip(width, 0.., None) => Some(*width),
            Self::Strip(_, _, chip) => Some(f32::from((*chip)?)),
            Self::Nothing => None,
        }
    }

    pub fn grow(&mut self, by: f32) {
        match self {
            Self::Disc { r, .. } if *r < by => *r += by,
            Self::Strip(_, _, chip @ None) => *chip = Some(1),
            Self::Nothing => *self = Self::Disc { r: by, kind: Kind::C },
            _ => *self = Self::Nothing,
        }
    }
}
