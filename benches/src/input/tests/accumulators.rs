//! A kernel with a prepared table and every kind of accumulator.

use std::fs;

use soa_core::prelude::*;
use soa_core::workload::Workload;

use crate::testing::read_input;

#[derive(Clone, Copy, Record)]
struct Digit {
    pad: u32,
    charge: u32,
}

#[kernel]
fn collect(
    digit: &Digit,
    map: &mut Scatter<Digit>,
    kept: &mut Append<Digit>,
    total: &mut Sum<u32>,
    most: &mut Max<u32>,
    parity: &mut Histogram,
) {
    map.set(digit.pad, *digit);
    for _ in 0..digit.charge {
        kept.push(*digit);
    }
    total.add(digit.charge);
    most.offer(digit.charge, digit.pad);
    parity.fill(digit.charge & 1);
}

type Data = (Vec<Digit>, Vec<Digit>, Vec<Digit>, Sum<u32>, Max<u32>, Histogram);

#[test]
fn each_kind_of_result_gets_a_file_and_a_prepared_table_none() {
    let generate =
        |_, _: &mut _| (vec![], vec![], vec![], Sum::default(), Max::default(), Histogram::new(2));
    let workload = Workload::new("collect", collect::kernel(), generate, |_, _| Ok(()));
    let workload = [workload.prepare(&["map"], |(digits, map, ..): &mut Data| {
        *map = vec![Digit { pad: 0, charge: 0 }; 8];
        digits.iter().all(|digit| digit.pad < 8).then_some(()).ok_or("there are 8 pads".into())
    })];
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.csv", "out.csv"].map(|name| folder.path().join(name));
    fs::write(&input, "pad,charge\n8,1\n").unwrap();
    let refusal = read_input(&workload[0], &[(None, &input)], &[]).unwrap_err();
    assert_eq!(refusal.to_string(), "kernel `collect`: there are 8 pads");

    // The list gets more rows than the launch has, and so has to grow.
    fs::write(&input, "pad,charge\n7,2\n3,1\n").unwrap();
    let [from, to] = [&input, &output].map(|path| path.to_str().unwrap());
    let (arguments, mut err) = (["", "apply", "collect", "--input", from, "--output", to], vec![]);
    crate::main_with(&workload, arguments, &mut std::io::sink(), &mut err);
    for (name, text) in [
        ("out.csv", "pad,charge\n7,2\n7,2\n3,1\n"),
        ("out.total.csv", "total,value,row\n3,2,7\n"),
        ("out.parity.csv", "bin,count\n0,1\n1,1\n"),
    ] {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
    assert_eq!(String::from_utf8(err).unwrap().matches("further results").count(), 2);
}
