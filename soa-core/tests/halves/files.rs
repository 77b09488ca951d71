//! To and from files, with one rounding.

use std::fmt::Write;
use std::fs::File;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float32Array, Float64Array, Int64Array, RecordBatch};
use arrow_schema::DataType;
use half::{bf16, f16};
use soa_core::prelude::*;

use crate::{Pair, all_pairs, bits};

#[derive(Clone, Copy, Debug, Record)]
struct One<T: soa_core::Field> {
    x: T,
}

fn from_text<T: soa_core::Field>(cells: &str) -> Result<Vec<T>, String> {
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&file, format!("x\n{cells}")).unwrap();
    read(file.path())
}

fn from_column<T: soa_core::Field>(column: ArrayRef) -> Result<Vec<T>, String> {
    let file = tempfile::Builder::new().suffix(".arrow").tempfile().unwrap();
    let batch = RecordBatch::try_from_iter([("x", column)]).unwrap();
    let mut writer = arrow_ipc::writer::FileWriter::try_new(&file, &batch.schema()).unwrap();
    writer.write(&batch).and_then(|()| writer.finish()).unwrap();
    read(file.path())
}

fn read<T: soa_core::Field>(path: &std::path::Path) -> Result<Vec<T>, String> {
    let table = Table::<One<T>>::read_file(path).map_err(|error| error.to_string())?;
    Ok(table.to_vec().into_iter().map(|row| row.x).collect())
}

#[test]
fn every_value_comes_back_from_every_format() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    let (folder, pairs) = (tempfile::tempdir().unwrap(), Table::<Pair>::from_iter(all_pairs()));
    let any_nan_alike = |pair: Pair| {
        let half = if pair.half.is_nan() { f16::NAN } else { pair.half };
        bits(Pair { half, brain: if pair.brain.is_nan() { bf16::NAN } else { pair.brain }, ..pair })
    };
    for name in ["pairs.csv", "pairs.parquet", "pairs.arrow", "pairs.root"] {
        let path = folder.path().join(name);
        pairs.write_file(&path).unwrap();
        let found = Table::<Pair>::read_file(&path).unwrap().to_vec();
        assert!(found.into_iter().map(any_nan_alike).eq(all_pairs().map(any_nan_alike)), "{name}");
    }

    // Other programs see numbers too.
    let text = std::fs::read_to_string(folder.path().join("pairs.csv")).unwrap();
    assert_eq!(text.lines().nth(1 + 0xc100), Some("-2.5,0,-8.0"));
    let file = File::open(folder.path().join("pairs.arrow")).unwrap();
    let schema = arrow_ipc::reader::FileReader::try_new(file, None).unwrap().schema();
    let types = Vec::from_iter(schema.fields().iter().map(|field| field.data_type().clone()));
    assert_eq!(types, [DataType::Float16, DataType::UInt8, DataType::Float32]);
}

/// Reads what is just below, at and just above each tie, as text and as an `f64`.
fn rounds_once<T: soa_core::Field>(infinity: u16, value: fn(u16) -> f64, bits: fn(T) -> u16) {
    let (mut text, mut doubles, mut expected) = (String::new(), Vec::new(), Vec::new());
    for below in (0..infinity - 1).filter(|bits| bits % 7 == 0 || *bits < 300) {
        let (tie, sign) = (0.5 * (value(below) + value(below + 1)), u16::from(below % 3 == 0));
        let exact = format!("{tie:.110e}");
        let (digits, exponent) = exact.split_once('e').unwrap();
        let (start, last) = digits.split_at(digits.rfind(|c| c != '0' && c != '.').unwrap());
        let less =
            format!("{start}{}{}", (last.as_bytes()[0] - 1) as char, last[1..].replace('0', "9"));
        for digits in [less, digits.to_owned(), format!("{digits}1")] {
            writeln!(text, "{}{digits}e{exponent}", ["", "-"][usize::from(sign)]).unwrap();
        }
        doubles.extend([tie.next_down(), tie, tie.next_up()].map(|x| [x, -x][usize::from(sign)]));
        expected.extend([below, below + below % 2, below + 1].map(|bits| bits | sign << 15));
    }
    for found in [from_text::<T>(&text), from_column(Arc::new(Float64Array::from(doubles)))] {
        assert!(found.unwrap().into_iter().map(bits).eq(expected.iter().copied()));
    }
}

#[test]
fn numbers_are_rounded_once() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    rounds_once(0x7c00, |bits| f16::from_bits(bits).to_f64(), f16::to_bits);
    rounds_once(0x7f80, |bits| bf16::from_bits(bits).to_f64(), bf16::to_bits);
    let tie = (1_i64 << 60) + (1 << 52);
    let wholes = from_column::<bf16>(Arc::new(Int64Array::from(vec![tie, tie + 1, -tie - 1, 3])));
    let (below, above) = (2f32.powi(60), 2f32.powi(60) + 2f32.powi(53));
    assert_eq!(wholes.unwrap(), [below, above, -above, 3.0].map(bf16::from_f32));
}

#[test]
fn a_number_that_is_too_large_is_refused() {
    let fitting = from_text::<f16>("65519.99999999999999999\n-inf\n1e-30\n1.5D+01\n");
    assert_eq!(fitting.unwrap(), [f16::MAX, f16::NEG_INFINITY, f16::ZERO, f16::from(15_u8)]);
    let too_large = "is too large for f16, which holds up to 65504.0";
    let refusals = [
        (from_text::<f16>("1\n65520\n").unwrap_err(), ["line 3", too_large]),
        (from_text::<f16>("1e999\n").unwrap_err(), ["1e999", too_large]),
        (from_text::<f16>("one\n").unwrap_err(), ["line 2", "is not a number"]),
        (from_text::<bf16>("-3.4e38\n").unwrap_err(), ["-3.4e38", "too large for bf16"]),
        (
            from_column::<f16>(Arc::new(Float32Array::from(vec![7e4]))).unwrap_err(),
            ["70000", too_large],
        ),
        (
            from_column::<f16>(Arc::new(Int64Array::from(vec![-70_000]))).unwrap_err(),
            ["-70000", too_large],
        ),
    ];
    for (message, parts) in refusals {
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn a_default_fills_a_missing_column() {
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&file, "half;flag\n0,5;7\n").unwrap();
    let expected = Pair { half: f16::from_f32(0.5), flag: 7, brain: bf16::ONE };
    assert_eq!(Table::<Pair>::read_file(file.path()).unwrap().to_vec(), [expected]);
}

#[test]
fn floats_of_a_root_file_are_read_into_them() {
    #[derive(Clone, Copy, Record)]
    struct Muon<A: soa_core::Field, B: soa_core::Field> {
        pt1: A,
        eta1: B,
    }
    let Some(path) = soa_testing::shared("data/uproot-Zmumu.root") else { return };
    let doubles = Table::<Muon<f64, f64>>::read_file(&path).unwrap().to_vec();
    let halves = Table::<Muon<f16, bf16>>::read_file(&path).unwrap().to_vec();
    assert!(!halves.is_empty() && halves.len() == doubles.len());
    for (half, double) in halves.iter().zip(doubles) {
        assert!((half.pt1.to_f64() - double.pt1).abs() <= double.pt1 / 2048.0);
        assert!((half.eta1.to_f64() - double.eta1).abs() <= double.eta1.abs() / 256.0);
    }
}
