//! Iterators over `Rows` and lists, and `rows[i]`.

use soa_core::prelude::*;
use soa_core::{Error, Fault};

use crate::support::{Case, cases, layouts, table};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Pair {
    key: i32,
    weight: i16,
}

fn pairs() -> Vec<Pair> {
    (0..12).map(|n| Pair { key: n * 7 % 11 - 3, weight: n as i16 - 4 }).collect()
}

/// A test of a kernel that has a [`Case`], the [`pairs`], and a list of numbers.
macro_rules! agreeing_lookups {
    ($(fn $name:ident($case:ident, $rows:ident, $list:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            #[kernel]
            fn under_test($case: &mut Case, $rows: Rows<Pair>, $list: &mut [i32]) $body

            let (cases, pairs) = (cases(), pairs());
            let nested = Vec::from_iter(cases.iter().map(|c| c.list[..c.n as usize % 6].to_vec()));
            let mut expected = (cases.clone(), nested.clone());
            for (case, list) in expected.0.iter_mut().zip(&mut expected.1) {
                under_test(case, Rows::from(&pairs), list);
            }
            let expected_lists = Lists::<i32>::from_iter(expected.1);
            for device in soa_testing::all_devices() {
                for layout in layouts() {
                    let mut found = device.upload(&table(&cases, &layout)).unwrap();
                    let pairs = device.upload(&table(&pairs, &layout)).unwrap();
                    let mut lists = device.upload_lists(&Lists::<i32>::from_iter(nested.clone())).unwrap();
                    under_test::launch(&device, &mut found, &pairs, &mut lists).unwrap();
                    for (found, expected) in found.download().unwrap().to_vec().iter().zip(&expected.0) {
                        assert_eq!(found, expected, "{device:?}, {layout}");
                    }
                    assert!(lists.download().unwrap() == expected_lists, "{device:?}, {layout}");
                }
            }
        }
    )*};
}

#[kernel_fn]
fn heavy(pairs: &Rows<Pair>, from: u32) -> usize {
    pairs.range(from..).filter(|pair| pair.weight > pairs[0].weight + 2).count()
}

agreeing_lookups! {
    fn tables_are_walked_and_indexed(c, rows, list) {
        let n = c.n as usize;
        for Pair { key, weight } in rows {
            if key == c.a {
                break;
            }
            c.out[0] += weight as i32;
        }
        for (i, pair) in rows.range(c.n..=c.n + 3).enumerate().rev() {
            c.out[1] = c.out[1] * 2 + pair.key * i as i32;
        }
        let keys = rows.iter().skip(2 * n).step_by(n + 1).take(usize::MAX).rev().map(|pair| pair.key).sum::<i32>();
        let dot: i32 = rows.range(..c.n).zip(c.list).map(|(pair, by)| pair.key * by).sum();
        c.out[2] = 1000 * keys + dot + rows.range(2..5).any(|pair| pair.key == c.b) as i32;
        let near = &rows[n + 1];
        c.out[3] = near.key + rows[c.b + 3].key + rows[c.n].key + 100 * heavy(&rows, c.n) as i32;
        c.b = matches!(rows[c.n as u8].key, key @ 0..=3 if key < rows[n + 2].key) as i32;
        for (value, pair) in c.list.iter_mut().zip(rows.iter().skip(n + 2)) {
            *value += pair.key;
        }
        for (item, pair) in list.iter_mut().rev().zip(rows.range(c.n..).skip(1)) {
            *item -= pair.key;
        }
    }

    fn tables_and_lists_are_searched(c, rows, list) {
        let n = c.n as usize;
        let nearest = rows.range(c.n..).min_by_key(|pair| (pair.key - c.a).abs());
        let later = rows.iter().rev().nth(2 * n).map(|pair| pair.key);
        c.out[0] = 100 * nearest.unwrap().weight as i32 + later.unwrap_or(-9);
        if let Some((at, &most)) = list.iter().enumerate().max_by_key(|(_, item)| **item) {
            list[at] = most + rows.iter().position(|pair| pair.key == most).unwrap_or(20) as i32;
        }
        c.out[1] = *list.get(c.b as usize).unwrap_or(&-9) + 100 * list.contains(&c.a) as i32;
        if let (Some(first), Some(&last)) = (list.first(), list.last()) {
            c.out[2] = 100 * *first + last;
        }
    }

    fn sorted_tables_and_lists_are_bisected(c, rows, list) {
        let limit = c.a as i16;
        let is_light = |pair: &Pair| pair.weight < limit;
        c.out[0] = rows.partition_point(is_light) as i32;
        c.out[1] = rows.partition_point(|&Pair { weight, .. }| weight as i32 <= c.n as i32 + 3) as i32;
        for (i, item) in list.iter_mut().enumerate() {
            *item = i as i32 / 2;
        }
        c.out[2] = list.partition_point(|item| *item < c.b) as i32;
        c.out[3] = list[list.len() / 2..].partition_point(|&item| item <= 1) as i32;
    }

    fn lists_are_walked(c, rows, list) {
        c.out[0] = list.iter().filter(|item| **item > c.b).sum();
        c.out[1] = list.iter().copied().rev().skip(1).fold(0, |digits, item| 10 * digits + item);
        for (i, item) in list.iter_mut().enumerate().step_by(2) {
            *item *= rows[i].key;
        }
        let half = list.len() / 2;
        for &item in &list[half..] {
            c.out[2] = 3 * c.out[2] + item;
        }
        for item in &mut list[..half] {
            *item += 1;
        }
        c.out[3] = list.iter().zip(&c.list).map(|(a, b)| a * b).sum();
        list.iter_mut().filter(|item| **item < 0).for_each(|item| *item = -*item);
    }
}

#[kernel]
fn neighbour(found: &mut (u8, bool, i64), row: RowIndex, rows: Rows<(u8, bool, i64)>, shift: u32) {
    *found = rows[row.get().wrapping_add(shift)];
}

/// SIMD lanes load such rows at once, which must not reach before a view or past its end.
#[test]
fn rows_that_follow_one_another_are_read_up_to_the_end_of_a_view_and_no_further() {
    let all = Vec::from_iter((0..80).map(|n| (n as u8, n % 3 == 0, n << 35)));
    for layout in layouts() {
        let (rows, mut found) = (table(&all, &layout), table(&all[..64], &layout));
        neighbour::run(&mut found, &rows.view(5..72), 3).unwrap();
        assert_eq!(found.to_vec(), all[8..72], "{layout}");
        for (shift, first) in [(4, 63), (u32::MAX, 0)] {
            let error = neighbour::run(&mut found, &rows.view(5..72), shift);
            assert!(matches!(error, Err(Error::Fault { row, .. }) if row == first), "{error:?}");
        }
    }
}

#[kernel]
fn reach(row: &mut (u32, u32, i32), rows: Rows<u8>) {
    row.0 = rows.range(row.0..row.1).take(1).count() as u32
        + rows[row.2 as isize * 65536 * 65536].count_ones();
}

#[test]
fn a_range_or_an_index_outside_the_table_faults_as_it_panics() {
    let rows = vec![7_u8; 3];
    for bad in [(2, 1, 0), (0, 4, 0), (4, 4, 0), (0, 3, 1), (0, 3, -1)] {
        assert!(std::panic::catch_unwind(|| reach(&mut { bad }, Rows::from(&[7; 3][..]))).is_err());
        for device in soa_testing::all_devices() {
            let layout = &layouts()[0];
            let mut ranges = device.upload(&table(&[(3, 3, 0), bad], layout)).unwrap();
            let rows = device.upload(&table(&rows, layout)).unwrap();
            let error = reach::launch(&device, &mut ranges, &rows).and_then(|()| device.sync());
            assert!(
                matches!(error, Err(Error::Fault { row: 1, fault: Fault::IndexOutOfRange, .. })),
                "{bad:?} on {device:?}: {error:?}"
            );
        }
    }
}
