//! The rows that kernels run on: mostly small numbers, which often coincide, and the edges of each type.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::world::{Grade, Hit, Kind, Pair, Row, Settings};

/// Not a whole number of registers.
const ROWS: usize = 83;

pub struct Inputs {
    pub rows: Vec<Row>,
    pub settings: Settings,
    /// The lookup table, and what the table that is scattered to starts as.
    pub hits: Vec<Hit>,
}

struct Values(Xoshiro256PlusPlus);

impl Values {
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

    fn hit(&mut self) -> Hit {
        Hit { x: self.float() as f32, n: self.integer() as i32, ok: self.0.random() }
    }

    fn row(&mut self) -> Row {
        Row {
            trace: 1,
            u8: self.integer() as u8,
            i8: self.integer() as i8,
            u16: self.integer() as u16,
            i16: self.integer() as i16,
            u32: self.integer() as u32,
            i32: self.integer() as i32,
            u64: self.integer() as u64,
            i64: self.integer(),
            f32: self.float() as f32,
            f64: self.float(),
            flag: self.0.random(),
            kind: self.one_of(&[Kind::A, Kind::B, Kind::C]),
            grade: self.one_of(&[Grade::A, Grade::B, Grade::C]),
            ints: std::array::from_fn(|_| self.integer() as i32),
            floats: std::array::from_fn(|_| self.float() as f32),
            grid: std::array::from_fn(|_| std::array::from_fn(|_| self.integer() as u8)),
            hit: self.hit(),
            pair: Pair(self.integer() as u16, self.integer()),
        }
    }
}

impl Inputs {
    pub fn new(seed: u64) -> Self {
        let mut values = Values(Xoshiro256PlusPlus::seed_from_u64(seed));
        let sizes = (values.integer() as usize, values.integer() as isize);
        Self {
            settings: (sizes.0, sizes.1, values.float() as f32, values.0.random()),
            rows: (0..ROWS).map(|_| values.row()).collect(),
            hits: (0..7).map(|_| values.hit()).collect(),
        }
    }
}
