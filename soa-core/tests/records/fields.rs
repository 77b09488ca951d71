//! Each kind of field and of struct goes into a table and comes back.

use std::marker::PhantomData;

use soa_core::prelude::*;
use soa_core::{ScalarType, Schema};

use crate::support::{assert_kept, paths};

#[test]
fn integers_of_every_width_are_kept() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Widths(u8, i8, u16, i16, u32, i32, u64, i64, u128, i128);

    assert_kept(|n| {
        let u = u128::MAX / 255 * u128::from(n) + 0x0102_0304_0506_0708_090a;
        let i = -(u as i128);
        Widths(u as _, i as _, u as _, i as _, u as _, i as _, u as _, i as _, u, i)
    });
    assert_eq!(paths::<Widths>(), "0 1 2 3 4 5 6 7 8.low 8.high 9.low 9.high");
    let types: Vec<_> = Schema::of::<Widths>().leaves()[8..].iter().map(|l| l.ty()).collect();
    assert_eq!(types, [ScalarType::U64, ScalarType::U64, ScalarType::U64, ScalarType::I64]);
}

#[test]
fn enums_arrays_and_records_nest() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    #[repr(i64)]
    enum Sign {
        Minus = i64::MIN,
        Plus = 1,
    }
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Cell(Sign, bool);
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Tile {
        cells: [[Cell; 1]; 2],
        none: [f32; 0],
    }
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Layer {
        tile: (Tile, f64),
    }

    assert_kept(|n| {
        let cell = |n: u8| [Cell(if n % 3 == 1 { Sign::Minus } else { Sign::Plus }, n % 2 == 1)];
        Layer { tile: (Tile { cells: [cell(n), cell(n + 1)], none: [] }, n.into()) }
    });
    assert_eq!(
        paths::<Layer>(),
        "tile.0.cells[0][0].0 tile.0.cells[0][0].1 tile.0.cells[1][0].0 tile.0.cells[1][0].1 tile.1"
    );
}

#[test]
fn generics_may_have_defaults_bounds_and_markers() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Millimetres;
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Samples<Unit, T = u16, const N: usize = 2>
    where
        T: PartialOrd,
        Self: Sized,
    {
        values: [T; N],
        unit: PhantomData<Unit>,
    }

    assert_kept::<Samples<Millimetres>>(|n| Samples { values: [n.into(), 7], unit: PhantomData });
    assert_kept(|n| Samples::<(), _, 3> { values: [f64::from(n), 1.0, 2.0], unit: PhantomData });
    assert_eq!(paths::<Samples<Millimetres>>(), "values[0] values[1]");
}

#[test]
fn a_record_without_leaves_still_counts_its_rows() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Nothing(PhantomData<str>);

    assert_kept(|_| Nothing(PhantomData));
}

#[test]
fn padding_and_any_alignment_are_accepted() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    #[repr(C)]
    struct Padded(u8, f64, u8);
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    #[repr(C, align(8192))]
    struct Paged(u8, Padded);
    /// As `aos` and as `aosoa16`, its leaf has the same base, block and size.
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    #[repr(align(64))]
    struct Line(f32);

    assert_kept(|n| Paged(n, Padded(n + 1, n.into(), n + 2)));
    assert_kept(|n| Line(n.into()));
    let offsets: Vec<_> = Schema::of::<Paged>().leaves().iter().map(|l| l.offset()).collect();
    assert_eq!(offsets, [0, 8, 16, 24]);
}

mod private {
    use soa_core::Record;

    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Secret(u16);

    /// A doc comment, and attributes that belong to others.
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    #[non_exhaustive]
    #[must_use]
    pub struct Sealed {
        /// Another.
        #[rustfmt::skip]
        #[doc(alias = "key")]
        secret: Secret,
        #[cfg(any())]
        absent: String,
        pub(super) samples: [u8; Self::SAMPLES],
    }

    impl Sealed {
        const SAMPLES: usize = 2;

        pub fn new(n: u8) -> Self {
            Self { secret: Secret(n.into()), samples: [n, !n] }
        }
    }
}

#[test]
fn private_fields_and_foreign_attributes_are_accepted() {
    assert_kept(private::Sealed::new);
    assert_eq!(paths::<private::Sealed>(), "secret.0 samples[0] samples[1]");
}

#[test]
fn a_macro_may_write_the_struct() {
    macro_rules! record {
        ($name:ident, $field:ident: $ty:ty) => {
            #[derive(Clone, Copy, Debug, PartialEq, Record)]
            struct $name {
                $field: $ty,
            }
        };
    }
    record!(Written, pair: [u8; 2]);

    assert_kept(|n| Written { pair: [n, 1] });
}
