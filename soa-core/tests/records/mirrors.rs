//! The mirror struct that the derive writes beside a struct.

use std::marker::PhantomData;

use soa_core::__private::{At, Family, Field, Make, Scalar};
use soa_core::Record;

/// Each leaf is its own index.
struct Indices;

impl Family for Indices {
    type Of<T: Scalar> = usize;
}

impl Make<Self> for Indices {
    fn leaf<T: Scalar>(&mut self, at: At) -> usize {
        at.leaf
    }
}

#[derive(Clone, Copy, Debug, Record)]
struct Pair(u8, [u8; 2]);

#[derive(Clone, Copy, Debug, Record)]
struct Outer {
    r#type: u8,
    pair: Pair,
    unit: PhantomData<f32>,
}

#[test]
fn a_mirror_prints_as_its_record() {
    let mirror = Outer::build::<Indices>(At::START, &mut Indices);
    let record = Outer { r#type: 0, pair: Pair(1, [2, 3]), unit: PhantomData };
    assert_eq!(format!("{mirror:?}"), format!("{record:?}"));
    assert_eq!(format!("{mirror:#?}"), format!("{record:#?}"));
}
