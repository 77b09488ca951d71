//! The records that these tests use.

use soa_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(u16)]
pub enum Detector {
    Pixel = 5,
    Strip = 700,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct State<R: Real> {
    pub y: R,
    pub c: [R; 5],
}

/// Leaves of every size, with padding, and with runs that the copy transposes.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(C)]
pub struct Mixed {
    #[soa(group = "flags")]
    pub flag: bool,
    #[soa(group = "hot")]
    pub inner: State<f32>,
    pub detector: Detector,
    pub outer: State<f64>,
    #[soa(group = "hot")]
    pub id: u64,
    pub grid: [[i8; 2]; 2],
    pub r#type: (i32, u8),
}

impl Mixed {
    /// A row in which nearly every leaf differs from the others and from those of other rows.
    pub fn numbered(row: usize) -> Self {
        fn state<R: Real>(start: f64) -> State<R> {
            State { y: R::lit(start), c: std::array::from_fn(|i| R::lit(start + 1.0 + i as f64)) }
        }
        let byte = |step: usize| (row * 5 + step) as i8;
        Self {
            flag: row.is_multiple_of(3),
            inner: state(row as f64 * 16.0),
            detector: if row.is_multiple_of(2) { Detector::Pixel } else { Detector::Strip },
            outer: state(row as f64 * 16.0 + 8.0),
            id: u64::MAX - row as u64,
            grid: [[byte(0), byte(1)], [byte(2), byte(3)]],
            r#type: (-(row as i32), byte(4) as u8),
        }
    }
}

pub fn rows(len: usize) -> Vec<Mixed> {
    (0..len).map(Mixed::numbered).collect()
}

/// Runs `$test::<L>()` for each kind of layout, with blocks narrower and wider than a register.
macro_rules! for_each_layout {
    ($test:ident $(, $argument:expr)*) => {
        $test::<Aos>($($argument),*);
        $test::<Soa>($($argument),*);
        $test::<Grouped>($($argument),*);
        $test::<soa_core::AnyLayout>($($argument),*);
        $test::<Aosoa<1>>($($argument),*);
        $test::<Aosoa<3>>($($argument),*);
        $test::<Aosoa<8>>($($argument),*);
        $test::<Aosoa<32>>($($argument),*);
    };
}
pub(crate) use for_each_layout;
