//! A cell becomes the value that it spells, or an error.

use soa_core::{Field, Record};

use crate::{Hit, assert_has, try_read};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(i8)]
enum Charge {
    Negative = -1,
    Positive = 1,
}

/// Defines `$name(text)`, which reads `text` as the only cell of a file.
macro_rules! cell_readers {
    ($($name:ident: $ty:ty),*) => {$(
        fn $name(text: &str) -> Result<$ty, String> {
            #[derive(Clone, Copy, Record)]
            struct One {
                v: $ty,
            }
            try_read::<One>(format!("v\n{text}\n")).map(|rows| rows[0].v)
        }
    )*};
}
cell_readers!(as_f32: f32, as_f64: f64, as_u8: u8, as_i16: i16, as_u64: u64, as_i64: i64);
cell_readers!(as_bool: bool, as_charge: Charge);

#[track_caller]
fn assert_refused<T: Field + std::fmt::Debug>(outcome: Result<T, String>, reason: &str) {
    assert_has(&outcome.unwrap_err(), reason);
}

#[test]
fn a_bad_number_is_named_with_its_file_line_and_column() {
    let message = "in.csv, line 2, column \"v\": \"1.2.3\" is not a number";
    assert_eq!(as_f32("1.2.3").unwrap_err(), message);
    for text in ["1.5 cm", "1 000", "1_000", "0x10", "5%", "--1", "1e", ".", "NA"] {
        assert_refused(as_f64(text), "is not a number");
        assert_refused(as_i64(text), "is not a number");
    }
}

#[test]
fn an_f32_is_rounded_once() {
    // Just above halfway from 1 to the next f32. As an f64 it is halfway, and would then round down.
    assert_eq!(as_f32("1.00000005960464477539062501"), Ok(1.0 + f32::EPSILON));
    let later_row = try_read::<Hit>("x,y,n\n0.5,0,0\n1.00000005960464477539062501,0,0\n");
    assert_eq!(later_row.unwrap()[1].x, 1.0 + f32::EPSILON);
}

#[test]
fn nan_infinity_and_negative_zero_are_read() {
    for text in ["nan", "NaN", "-nan", "NAN"] {
        assert!(as_f32(text).unwrap().is_nan());
        assert_refused(as_u8(text), "is not a number");
    }
    assert_eq!(as_f32("inf"), Ok(f32::INFINITY));
    assert_eq!(as_f64("-Infinity"), Ok(f64::NEG_INFINITY));
    assert_eq!(as_f64("-0").map(f64::to_bits), Ok(1 << 63));
}

#[test]
fn a_float_that_overflows_is_refused() {
    assert_eq!(as_f32("3.4028235e38"), Ok(f32::MAX));
    assert_refused(as_f32("3.5e38"), "\"3.5e38\" is too large for f32");
    assert_refused(as_f64("-1e309"), "too large for f64");
}

#[test]
fn a_whole_number_is_an_integer_however_it_is_spelt() {
    for text in ["300", "+300", "0300", "300.", "300.00", "3e2", "3.0E+02", "30000e-2", ".3e3"] {
        assert_eq!(as_i16(text), Ok(300), "{text}");
    }
    for text in ["-0", "-0.0", "0e99999999999"] {
        assert_eq!(as_u8(text), Ok(0), "{text}");
    }
}

#[test]
fn a_fraction_is_no_integer() {
    for text in ["3.5", "1e-1", "3.00000000000000000000001", "1e-99999999999"] {
        assert_refused(as_i64(text), "is not a whole number");
    }
}

#[test]
fn an_integer_out_of_range_is_refused() {
    assert_eq!((as_u8("255"), as_i16("-32768")), (Ok(255), Ok(i16::MIN)));
    assert_refused(as_u8("256"), "\"256\" is out of range for u8, which holds 0 to 255");
    assert_refused(as_u8("-1"), "out of range");
    assert_refused(as_i16("32768"), "-32768 to 32767");
    assert_refused(as_i64("9223372036854775808"), "out of range");
    for text in ["18446744073709551616", "1e99999999999", &"9".repeat(100)] {
        assert_refused(as_u64(text), "out of range");
    }
}

#[test]
fn long_integers_keep_every_digit() {
    assert_eq!(as_u64("18446744073709551615"), Ok(u64::MAX));
    assert_eq!(as_i64("-9223372036854775808"), Ok(i64::MIN));
    assert_eq!(as_u64("9007199254740993.0"), Ok((1 << 53) + 1));
    assert_eq!(as_u64("2.5e12"), Ok(2_500_000_000_000));
    assert_refused(as_u64("9.87654E+17"), "has lost its last digits");
}

#[test]
fn a_bool_is_a_word_or_a_bit() {
    for (yes, no) in
        [("1", "0"), ("True", "False"), ("TRUE", "false"), ("1.0", "0.0"), ("yes", "No")]
    {
        assert_eq!((as_bool(yes), as_bool(no)), (Ok(true), Ok(false)));
    }
    for text in ["2", "-1", "257", "0.5", "maybe"] {
        assert_refused(as_bool(text), "is not a bool");
    }
}

#[test]
fn an_enum_is_a_variant_by_name_or_number() {
    for text in ["Negative", " negative ", "-1", "-1.0"] {
        assert_eq!(as_charge(text), Ok(Charge::Negative));
    }
    for text in ["0", "255", "Neutral"] {
        assert_refused(as_charge(text), "is not one of Negative (-1), Positive (1)");
    }
}
