//! References into `Option`s, and into elements whose index differs between rows.
#![allow(clippy::option_map_unit_fn, clippy::unnecessary_map_or, clippy::unnecessary_unwrap)]
#![allow(clippy::redundant_closure_for_method_calls, clippy::needless_range_loop)]

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{Case, agreeing_kernels, cases};

#[derive(Clone, Copy, Record)]
struct Count {
    key: i32,
    seen: i32,
}

#[derive(Clone, Copy, Record)]
enum Fill {
    None,
    Some,
    All,
}

#[kernel_fn]
fn halved(n: i32) -> Option<i32> {
    (n % 2 == 0).then_some(n / 2)
}

#[kernel_fn]
fn key_of(slot: &Option<Count>) -> Option<i32> {
    let count = slot.as_ref()?;
    Some(count.key + slot.as_ref()?.seen)
}

#[kernel_fn]
fn bump(slot: &mut Option<Count>) -> Option<()> {
    let count = slot.as_mut()?;
    count.seen += halved(count.key)?;
    Some(())
}

#[kernel_fn]
fn add(to: &mut i32, amount: i32) {
    *to += amount;
}

agreeing_kernels! {
    fn a_hash_table_is_changed_in_place(case) {
        let mut slots: [Option<Count>; 40] = [None; 40];
        for wanted in case.list {
            let mut at = wanted.rem_euclid(4) as usize;
            loop {
                match &mut slots[at] {
                    None => slots[at] = Some(Count { key: wanted, seen: 1 }),
                    Some(Count { key, seen }) if *key == wanted => add(seen, *key),
                    Some(_) => {
                        at += 1;
                        continue;
                    }
                }
                break;
            }
        }
        let at = case.n as usize;
        if let Some(count) = slots[at].as_mut() {
            count.key += 100;
        }
        if slots[at + 1].is_some() && slots[at + 1].as_mut().unwrap().key > 0 {
            slots[at + 1].as_mut().expect("tested above").seen *= 3;
        }
        case.out[0] = i32::from(bump(&mut slots[at]).is_some());
        case.out[1] = key_of(&slots[at]).unwrap_or(-1);
        for count in slots.iter().filter_map(|slot| *slot) {
            case.out[2] += count.key * count.seen;
        }
    }

    fn a_name_stays_with_its_element(case) {
        let (mut at, mut narrow) = (case.n as usize % 5, [250; 5]);
        let element: &mut u8 = &mut narrow[at];
        *element <<= 1;
        case.out[0] = narrow[2] as i32;
        let element = &mut case.list[at];
        at = 0;
        {
            let mut case = Case::default();
            case.list[at] = 7;
            *element += case.list[at];
        }
        for later in case.list.iter_mut().skip(case.n as usize) {
            *later -= 1;
        }
        let mut grid = [[1; 3]; 3];
        let row = &mut grid[case.n as usize % 3];
        row[case.b.rem_euclid(3) as usize] = case.a;
        row.iter_mut().for_each(|cell| *cell *= 2);
        case.out[1] = grid[1][1] + grid[2][0];
    }

    fn options_are_borrowed_and_mapped_for_an_effect(case) {
        let mut half = halved(case.a);
        half.as_mut().map(|half| *half += 1);
        half.map(|half| case.out[0] = half);
        if half.is_some() && *half.as_mut().unwrap() > 1 {
            add(half.as_mut().unwrap(), 5);
            let value = half.as_mut().unwrap();
            *value *= 2;
            case.out[1] = *half.as_ref().unwrap();
        }
        case.out[2] = case.list.map(halved).iter().any(Option::is_none) as i32;
        let mut least = None;
        for (i, x) in case.list.iter().enumerate() {
            if least.map_or(true, |(_, so_far)| *x < so_far) {
                least = Some((i, *x));
            }
        }
        case.out[3] = least.map_or(-1, |(i, _)| i as i32);
    }

    fn an_imported_variant_may_be_called_none(case) {
        use Fill::*;
        let fill = if case.a < 0 { None } else if case.a < 4 { Some } else { All };
        case.out[0] = match fill {
            None => 1,
            Some => 2,
            All => 3,
        };
    }
}

#[test]
fn borrowing_the_value_of_none_is_a_fault() {
    #[kernel]
    fn borrow(case: &mut Case) {
        let mut half = halved(case.a);
        let _unused = half.as_mut().unwrap();
    }

    let first = cases().iter().position(|case| case.a % 2 != 0).unwrap();
    for device in soa_testing::all_devices() {
        let mut rows = device.upload(&Table::<_, Soa>::from(cases())).unwrap();
        let error = borrow::launch(&device, &mut rows).and_then(|()| device.sync()).unwrap_err();
        assert!(
            matches!(error, Error::Fault { row, fault: Fault::Panic, .. } if row == first),
            "{error}"
        );
    }
}
