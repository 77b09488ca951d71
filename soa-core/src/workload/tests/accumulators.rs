//! A chain of two launches, with a prepared table and every kind of accumulator.

use super::cpu;
use crate::AnyLayout;
use crate::prelude::*;
use crate::workload::{Chain, Input, Mismatch, Rng, Workload};

#[derive(Clone, Copy, Record)]
struct Digit {
    pad: u32,
    charge: u32,
}

#[derive(Clone, Copy, Default, Record)]
struct Cell {
    charge: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Electron {
    pad: u32,
}

#[kernel]
fn fill(digit: &Digit, map: &mut Scatter<Cell>) {
    map.set(digit.pad, Cell { charge: digit.charge });
}

#[kernel]
fn release(
    digit: &Digit,
    map: Rows<Cell>,
    electrons: &mut Append<Electron>,
    total: &mut Sum<u32>,
    most: &mut Max<u32>,
    parity: &mut Histogram,
) {
    let charge = map.get(digit.pad).charge;
    for _ in 0..charge {
        electrons.push(Electron { pad: digit.pad });
    }
    total.add(charge);
    most.offer(charge, digit.pad);
    parity.fill(charge & 1);
}

type Data = (Vec<Digit>, Vec<Cell>, Vec<Electron>, Sum<u32>, Max<u32>, Histogram);

/// Pads in falling order, with far more electrons than digits.
fn generate(rows: usize, rng: &mut Rng) -> Data {
    let digits = (0..rows as u32).rev().map(|pad| Digit { pad, charge: 20 + rng.below(20) });
    (digits.collect(), Vec::new(), Vec::new(), Sum::default(), Max::default(), Histogram::new(2))
}

fn size_map((digits, map, ..): &mut Data) -> Result<(), String> {
    let pads = digits.iter().map(|digit| digit.pad as usize + 1).max().unwrap_or(0);
    *map = vec![
        Cell::default();
        Some(pads).filter(|&pads| pads <= 5000).ok_or("there are only 5000 pads")?
    ];
    Ok(())
}

/// A workload whose check takes the electrons in input order, or else by pad.
fn workload(by_pad: bool) -> Workload {
    let check = move |(digits, ..): &Data, (_, _, electrons, ..): &Data| {
        let each = digits
            .iter()
            .flat_map(|digit| vec![Electron { pad: digit.pad }; digit.charge as usize]);
        let expected: Vec<_> = if by_pad { each.rev().collect() } else { each.collect() };
        (*electrons == expected).then_some(()).ok_or(Mismatch::new(
            0,
            "electrons",
            "others",
            "these",
        ))
    };
    let chain = Chain::new(fill::kernel()).then(release::kernel());
    Workload::chain("release", chain, generate, check).prepare(&["map"], size_map).max_rows(2000)
}

#[test]
fn a_list_grows_until_a_launch_fits_and_is_restored_to_empty() {
    let workload = workload(false);
    let input = workload.generate(50, 1).unwrap();
    let mut staged = input.stage(&cpu(), &AnyLayout::Soa).unwrap();
    for _ in 0..2 {
        staged.launch().unwrap();
        staged.download().unwrap().check().unwrap();
        staged.restore().unwrap();
    }
}

#[test]
fn threads_that_share_a_device_each_grow_their_own_lists() {
    let (workload, device) = (workload(false), cpu());
    let input = workload.generate(50, 1).unwrap();
    let launches = || {
        for _ in 0..300 {
            let mut staged = input.stage(&device, &AnyLayout::Soa).unwrap();
            staged.launch().unwrap();
            staged.download().unwrap().check().unwrap();
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(launches);
        launches();
    });
}

#[test]
fn a_list_is_checked_in_input_order_with_either_arithmetic() {
    let verify =
        |by_pad, math| workload(by_pad).verify(&cpu().with_math(math), &AnyLayout::Aos, 9).is_ok();
    assert!(verify(false, Math::Exact) && !verify(true, Math::Exact));
    assert!(verify(false, Math::Fast) && !verify(true, Math::Fast));
}

#[test]
fn an_input_is_prepared_again_after_a_change_and_may_be_refused() {
    let workload = workload(false);
    let with_pad = |pad| {
        let mut tables = workload.generate(1, 1).unwrap().into_tables();
        tables[0].set_bits(0, 0, pad);
        Input::new(&workload, tables)
    };
    with_pad(4000).unwrap().stage(&cpu(), &AnyLayout::Soa).unwrap().launch().unwrap();
    assert_eq!(
        with_pad(6000).unwrap_err().to_string(),
        "kernel `release`: there are only 5000 pads"
    );
}

#[test]
fn sizes_are_capped_and_count_the_tables_that_grow_with_them() {
    let workload = workload(false);
    assert_eq!(workload.generate(1_000_000, 1).unwrap().rows(), 2000);
    assert_eq!(workload.row_size(), size_of::<Digit>() + size_of::<Cell>());
}

#[test]
#[should_panic(expected = "is not the arguments [\"digit: &Digit\", \"map: &mut Scatter<Cell>\"]")]
fn a_chain_refuses_a_generator_of_other_arguments() {
    Workload::chain("fill", Chain::new(fill::kernel()), generate, |_, _| Ok(()));
}
