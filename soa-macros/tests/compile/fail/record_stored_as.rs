use std::num::NonZeroU32;

use soa_core::prelude::*;

mod theirs {
    #[derive(Clone, Copy, Default)]
    pub struct Fixed(pub i32);

    impl std::ops::Mul for Fixed {
        type Output = Self;

        fn mul(self, other: Self) -> Self {
            Self((self.0 * other.0) >> 16)
        }
    }

    #[derive(Clone, Copy, Default)]
    pub struct Pair {
        pub value: f32,
        pub error: f32,
    }
}

#[derive(Clone, Copy, Record)]
struct Settings {
    #[soa(skip)]
    cache: f32,
    #[soa(stored_as)]
    bare: u32,
}

#[derive(Clone, Copy, Record)]
struct Unknown {
    id: NonZeroU32,
}

#[derive(Clone, Copy, Record)]
struct NoConversion {
    #[soa(stored_as = f32)]
    pair: theirs::Pair,
}

#[derive(Clone, Copy, Record)]
struct Lost {
    #[soa(stored_as(value: f32, ..))]
    pair: theirs::Pair,
}

#[derive(Clone, Copy, Record)]
struct Hit {
    #[soa(stored_as(0: i32))]
    charge: theirs::Fixed,
    #[soa(stored_as = u32)]
    id: NonZeroU32,
    n: u32,
}

#[kernel]
fn multiplies(hit: &mut Hit) {
    hit.charge = hit.charge * hit.charge;
}

#[kernel]
fn calls_a_method(hit: &mut Hit) {
    hit.n = hit.id.get();
}

fn main() {}
