//! Random records come back from a file bit for bit, and random damage never panics.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use soa_core::{Aos, Aosoa, Record, Soa, Table};

use crate::{Hit, try_read};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(i16)]
enum Side {
    A = -300,
    C = 2,
}

#[derive(Clone, Copy, Debug, Record)]
struct Floats {
    single: [f32; 3],
    double: [f64; 2],
}

#[derive(Clone, Copy, Debug, Record)]
struct Everything {
    floats: Floats,
    unsigned: (u8, u16, u32, u64),
    signed: (i8, i16, i32, i64),
    flag: bool,
    side: Side,
}

/// One for each format that this build writes.
const NAMES: &[&str] = &[
    "rows.csv",
    "rows.tsv",
    "rows.csv.gz",
    "rows.tsv.gz",
    #[cfg(feature = "arrow")]
    "rows.arrow",
    #[cfg(feature = "arrow")]
    "rows.arrows",
    #[cfg(feature = "parquet")]
    "rows.parquet",
];

fn everything() -> impl Strategy<Value = Everything> {
    let single = prop_oneof![any::<u32>().prop_map(f32::from_bits), prop::num::f32::ANY];
    let double = prop_oneof![any::<u64>().prop_map(f64::from_bits), prop::num::f64::ANY];
    let floats = (prop::array::uniform3(single), prop::array::uniform2(double));
    (floats, any::<((u8, u16, u32, u64), (i8, i16, i32, i64), bool, bool)>()).prop_map(
        |((single, double), (unsigned, signed, flag, a))| {
            let side = if a { Side::A } else { Side::C };
            Everything { floats: Floats { single, double }, unsigned, signed, flag, side }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_records_come_back_exactly(
        rows in prop::collection::vec(everything(), 0..40),
        name in prop::sample::select(NAMES),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        rows.iter().copied().collect::<Table<_, Aosoa<3>>>().write_file(&path).unwrap();
        // `Debug` tells any two floats apart, but for NaNs.
        let expected = format!("{rows:?}");
        prop_assert_eq!(&format!("{:?}", Table::<Everything, Aos>::read_file(&path)?), &expected);
        prop_assert_eq!(&format!("{:?}", Table::<Everything, Soa>::read_file(&path)?), &expected);
        prop_assert_eq!(&format!("{:?}", Table::<Everything, Aosoa<8>>::read_file(&path)?), &expected);
    }

    /// Rows without quotes take a shorter way through the reader.
    #[test]
    fn quotes_change_neither_a_value_nor_a_refusal(
        cells in prop::array::uniform3("[+-]?[0-9]{0,22}[.]?[0-9]{0,22}([eE][+-]?[0-9]{0,3})?|[0-9]{1,3}|[-+.0-9einfaD ]{0,4}"),
        column in 0..3_usize,
    ) {
        let outcome = |row: String| format!("{:?}", try_read::<Hit>(format!("t,x,y,n\na,0.5,1,2\n{row}\n")));
        let mut alone = ["1", "2", "3"];
        alone[column] = &cells[column];
        for row in [cells.join(","), alone.join(",")] {
            prop_assert_eq!(outcome(format!("a,{row}")), outcome(format!("\"a\",{row}")));
        }
    }

    #[test]
    fn a_damaged_file_gives_rows_or_names_itself(
        separator in prop::sample::select(&[",", ";", "\t", " "]),
        damage in prop::collection::vec((0..36_usize, prop::sample::select(b"\"\r\n#,;:/ \t.e-\0\xe9\xff")), 1..8),
    ) {
        let mut bytes = "x,y,n,t\n1.5,2,3,\"a b\"\n4,5e1,6,\"µ\"\n#\n".replace(',', separator).into_bytes();
        for (at, byte) in damage {
            bytes.insert(at, byte);
        }
        if let Err(message) = try_read::<Hit>(bytes) {
            prop_assert!(message.starts_with("in.csv") && !message.contains('\n'), "{}", message);
        }
    }
}
