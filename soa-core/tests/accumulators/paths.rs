//! Kernels that push or set once for each row, whose records the CPU writes straight to their tables
//! where it can, and totals at the edges of its blocks.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use soa_core::prelude::*;
use soa_core::{AnyLayout, Backend, Error, Fault};

use crate::totals::pairwise;
use crate::{fault, layouts, table, with_threads};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Digit {
    charge: f32,
    pad: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Kept(u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Pad {
    row: u32,
    odd: bool,
    short: i16,
    charge: f64,
}

#[kernel]
fn sift(
    digit: &Digit,
    row: RowIndex,
    kept: &mut Append<Kept>,
    wide: &mut Append<Pad>,
    pads: &mut Scatter<Pad>,
    sum: &mut Sum<f32>,
    least: &mut Min<f32>,
) {
    let (odd, short) = (digit.pad & 1 == 1, !(digit.pad as i16));
    let pad = Pad { row: row.get(), odd, short, charge: digit.charge as f64 };
    if digit.charge > 0.0 {
        kept.push(Kept(row.get()));
    }
    if digit.charge < 0.0 {
        wide.push(pad);
    }
    if digit.pad != 7 {
        sum.add(digit.charge);
    }
    pads.set(digit.pad, pad);
    // All offers tie, so the sign of the zero tells which came first.
    least.offer(digit.charge * 0.0, 3);
}

const PADS: usize = 700;

/// The two lists, the pads, and the bits of the sum and of the minimum.
type Results = (Vec<Kept>, Vec<Pad>, Vec<Pad>, u32, Option<u32>);

fn digits(rows: usize) -> Vec<Digit> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(rows as u64);
    let digit = |_| Digit {
        charge: rng.random_range(-1.0f32..1.0) * 10f32.powi(rng.random_range(-3..6)),
        pad: rng.random_range(0..PADS as u32),
    };
    (0..rows).map(digit).collect()
}

/// The lists start with one row each.
fn before() -> Results {
    (vec![Kept(9)], vec![Pad::default()], vec![Pad::default(); PADS], 0, None)
}

fn plain(digits: &[Digit]) -> Results {
    let ((mut kept, mut wide, mut pads, ..), mut least) = (before(), Min::default());
    let terms = Vec::from_iter((0..).zip(digits).map(|(row, digit)| {
        let (mut kept, mut wide) = (Append::from(&mut kept), Append::from(&mut wide));
        let (mut pads, mut sum) = (Scatter::from(&mut pads), Sum::default());
        sift(digit, RowIndex::from(row), &mut kept, &mut wide, &mut pads, &mut sum, &mut least);
        sum.value()
    }));
    (kept, wide, pads, pairwise(&terms).to_bits(), least.get().map(|(zero, _)| zero.to_bits()))
}

/// Runs on the host, with lists that have so many `spare` rows.
fn run(digits: &[Digit], layout: &AnyLayout, spare: usize) -> (Result<(), Error>, Results) {
    let (kept, wide, pads, ..) = before();
    let (mut kept, mut wide) = (table(&kept, layout), table(&wide, layout));
    let (mut pads, mut sum, mut least) = (table(&pads, layout), Sum::default(), Min::default());
    kept.reserve(spare);
    wide.reserve(spare);
    let digits = table(digits, layout);
    let outcome = sift::run(&digits, &mut kept, &mut wide, &mut pads, &mut sum, &mut least);
    let least = least.get().map(|(zero, _)| zero.to_bits());
    (outcome, (kept.to_vec(), wide.to_vec(), pads.to_vec(), sum.value().to_bits(), least))
}

#[test]
fn a_host_list_is_the_same_whatever_room_it_has() {
    for rows in [15, 255, 256, 257, 2500, 16_384, 16_641] {
        let digits = digits(rows);
        let expected = plain(&digits);
        let spares = [0, rows / 4, expected.0.len() - 1, rows + 16];
        for (nth, spare) in spares.into_iter().enumerate() {
            for layout in layouts().iter().take(if rows < 3000 { 3 } else { 1 + nth % 2 }) {
                let (outcome, found) = run(&digits, layout, spare);
                outcome.unwrap();
                assert!(found == expected, "{rows} rows as {layout}, with {spare} to spare");
            }
        }
    }
}

#[test]
fn threads_fill_what_the_first_task_has_begun() {
    soa_testing::not_in!(Unoptimised | Valgrind, "it has many rows");
    let digits = digits(crate::MANY);
    let expected = plain(&digits);
    for layout in layouts() {
        for spare in [1000, digits.len()] {
            let (outcome, found) = with_threads(3, || run(&digits, &layout, spare));
            outcome.unwrap();
            assert!(found == expected, "{layout}, with {spare} to spare");
        }
    }
}

#[test]
fn a_late_fault_on_the_host_changes_no_accumulator() {
    let mut digits = digits(2500);
    digits[2400].pad = PADS as u32;
    for layout in layouts() {
        let (outcome, found) = run(&digits, &layout, 3000);
        assert_eq!(fault(outcome), (2400, Fault::IndexOutOfRange));
        assert!(found == before(), "{layout}");
    }
}

#[test]
fn each_instruction_set_fills_a_list_to_its_last_row() {
    let digits = digits(2500);
    let (kept, wide, pads, sum, least) = plain(&digits);
    let (kept, wide) = ([&kept[1..]; 2].concat(), [&wide[1..]; 2].concat());
    for info in Device::list(Backend::Cpu).unwrap() {
        let device = Device::open(&info.id).unwrap();
        let digits = device.upload(&table(&digits, &AnyLayout::Soa)).unwrap();
        for missing in [0, 1, 17, kept.len() / 2 + 40] {
            let room = kept.len() - missing;
            let mut short = DeviceList::<Kept>::with_capacity(&device, room).unwrap();
            let mut exact = DeviceList::<Pad>::with_capacity(&device, wide.len()).unwrap();
            let mut map = device.upload(&table(&before().2, &AnyLayout::Soa)).unwrap();
            for _ in 0..2 {
                let mut total = device.upload_total(&Sum::default()).unwrap();
                let mut zero = device.upload_total(&Min::default()).unwrap();
                sift::launch(
                    &device, &digits, &mut short, &mut exact, &mut map, &mut total, &mut zero,
                )
                .unwrap();
                if missing == 0 {
                    let zero = zero.download().unwrap().get().map(|(zero, _)| zero.to_bits());
                    assert_eq!((total.download().unwrap().value().to_bits(), zero), (sum, least));
                }
            }
            if missing > 0 {
                let Err(Error::Fault { row, overflows, .. }) = device.sync() else {
                    panic!("the list is not full on {device:?}");
                };
                assert_eq!((row, overflows[0].needed), (kept[room].0 as usize, kept.len() as u64));
            }
            assert!(short.download().unwrap().to_vec() == kept[..room], "{device:?}");
            assert!(exact.download().unwrap().to_vec() == wide, "{device:?}");
            assert!(map.download().unwrap().to_vec() == pads, "{device:?}");
        }
    }
}

#[test]
fn the_last_row_wins_in_a_table_that_is_too_large_for_the_caches() {
    const SPREAD: usize = 100;
    for (layout, rows) in layouts().into_iter().zip([2500, 2501, 150]) {
        let mut digits = digits(rows);
        digits.iter_mut().for_each(|digit| digit.pad *= SPREAD as u32);
        let mut expected = vec![Pad::default(); SPREAD * PADS];
        let mut pads = table(&expected, &layout);
        let (mut kept, mut wide) = (table(&[], &layout), table(&[], &layout));
        let (mut sum, mut least) = (Sum::default(), Min::default());
        sift::run(&table(&digits, &layout), &mut kept, &mut wide, &mut pads, &mut sum, &mut least)
            .unwrap();
        for (row, Digit { charge, pad }) in (0..).zip(digits) {
            let (odd, short) = (false, !(pad as i16));
            expected[pad as usize] = Pad { row, odd, short, charge: charge.into() };
        }
        assert!(pads.to_vec() == expected, "{layout}");
    }
}
