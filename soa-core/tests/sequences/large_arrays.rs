//! Arrays that are too long for a chain of selects, and so are in memory.

use std::array::from_fn;

use soa_core::prelude::*;
use soa_core::{Backend, Error, Fault};

use crate::support::{Case, agreeing_kernels, assert_agrees, cases, layouts, table};

const LEN: usize = 36;

const SQUARES: [i32; 80] = {
    let (mut squares, mut i) = ([0; 80], 0);
    while i < 80 {
        squares[i] = (i * i % 1001) as i32 - 500;
        i += 1;
    }
    squares
};

static WEIGHTS: [[(f32, bool); 9]; 8] = {
    let (mut weights, mut i) = ([[(f32::NEG_INFINITY, false); 9]; 8], 1);
    while i < 72 {
        weights[i / 9][i % 9] = (i as f32 * -0.75, i % 3 == 0);
        i += 1;
    }
    weights
};

#[derive(Clone, Copy, Record)]
struct Peak {
    height: i16,
    is_seen: bool,
    sides: [f32; 2],
}

#[derive(Clone, Copy, Record)]
struct Stack {
    items: [i32; 70],
    len: u32,
}

#[kernel_fn]
impl Stack {
    fn push(&mut self, item: i32) {
        self.items[self.len as usize] = item;
        self.len += 1;
    }

    fn pop(&mut self) -> i32 {
        self.len -= 1;
        self.items[self.len as usize]
    }
}

#[kernel_fn]
fn sort<const N: usize>(items: &mut [i32; N], len: usize) {
    for i in 1..len {
        let mut j = i;
        while j > 0 && items[j - 1] > items[j] {
            items.swap(j - 1, j);
            j -= 1;
        }
    }
}

#[kernel_fn]
fn checksum<const N: usize>(items: &[i32; N]) -> i32 {
    items.iter().fold(0_i32, |sum, &item| sum.wrapping_mul(31).wrapping_add(item))
}

#[kernel_fn]
fn marked<const N: usize>(at: usize, mark: i32) -> [i32; N] {
    let mut items = [-1; N];
    if mark < 0 {
        return items;
    }
    items[at] = mark;
    items
}

agreeing_kernels! {
    fn a_scratch_array_is_filled_sorted_and_walked(case) {
        let (mut scratch, n) = ([0; 130], case.n as usize);
        for i in 0..4 * n {
            scratch[i] = (case.list[i % 5] + i as i32) * case.b % 11;
        }
        scratch[129 - n] += case.a;
        scratch[2] -= scratch[126];
        sort(&mut scratch, 4 * n);
        case.out[0] = checksum(&scratch);
        case.out[1] = scratch.iter().take(3 * n).sum();
        for (i, item) in scratch.iter_mut().enumerate().rev().step_by(3) {
            *item += i as i32;
        }
        for item in &scratch {
            if *item > 5 + case.a {
                scratch[n] = *item;
                break;
            }
        }
        case.out[2] = scratch[n] + scratch[100 + n];
        case.out[3] = scratch[scratch.len() - 1];
    }

    fn a_copy_and_its_original_go_their_own_ways(case) {
        let n = case.n as usize;
        let mut first: [i32; LEN] = from_fn(|i| if i % 3 == 0 { case.a } else { i as i32 * case.b });
        let before = first;
        first[n] = 77;
        let mut second = first;
        second[n + 1] = 88;
        let mut third = if case.b > 2 { marked(n, case.a) } else { before.map(|item| item - 1) };
        for round in 0..case.n {
            let mut fresh = [case.b; LEN];
            let earlier = third;
            fresh[round as usize] = earlier[round as usize + 1];
            third[round as usize + 1] = fresh[n] + fresh[0] + before[round as usize];
            if case.list[round as usize % 5] > 6 {
                std::mem::swap(&mut first, &mut fresh);
                second = earlier;
            }
        }
        case.out = [checksum(&first), checksum(&second), checksum(&third), before[n]];
    }

    fn elements_may_be_tuples_records_options_and_arrays(case) {
        let (n, b) = (case.n as usize, (case.b + 3) as usize);
        let mut peaks = [Peak { height: -2, is_seen: false, sides: [0.5, -0.0] }; 40];
        let mut links = [(0_usize, 200_u8); 50];
        let mut grid = [[1; 4]; 10];
        let mut owners = [None; 33];
        for i in 0..n.min(5) {
            let item = case.list[i];
            let at = (item + 4) as usize;
            peaks[at * 3].height += item as i16;
            peaks[at * 3].sides[i % 2] *= item as f32;
            peaks[at + n].is_seen ^= true;
            links[at] = (links[n].0 + at + (1 << 31), links[b].1.wrapping_add(100));
            grid[b][at % 4] += item;
            grid[n][2] *= 3;
            owners[at] = Some(item);
        }
        grid[2][n % 4] -= 5;
        grid[n + 1] = grid[b];
        sort(&mut grid[n], b % 5);
        let peak = peaks[3 * b];
        case.out[0] = peak.height as i32 + (peak.sides[0] * 2.0) as i32 + peak.sides[1].is_sign_negative() as i32;
        case.out[1] = peaks.iter().filter(|peak| peak.is_seen).count() as i32;
        case.out[2] = (links[b].0 >> 30) as i32 + links[n].1 as i32 + owners[b].unwrap_or(1000);
        for row in &grid {
            case.out[3] = case.out[3].wrapping_mul(7).wrapping_add(checksum(row));
        }
    }

    fn a_field_of_a_local_record_and_a_constant_table_take_any_index(case) {
        let mut stack = Stack { items: [0; 70], len: 0 };
        if case.a > 0 {
            for i in 0..9 * case.n {
                stack.push(SQUARES[(i * case.a as u32) as usize % 80].abs());
            }
        }
        let kept = stack;
        while stack.len > 3 {
            case.out[0] = case.out[0].wrapping_mul(3) ^ stack.pop();
            stack.items[stack.len as usize] = 0;
        }
        for i in 0..70 {
            stack.items[i] += kept.items[69 - i] + SQUARES[i] + (i as f32 * case.b as f32) as i32;
        }
        case.out[1] = checksum(&stack.items);
        let (weight, is_third) = WEIGHTS[case.n as usize][(case.b + 3) as usize % 9];
        case.out[2] = (weight * 4.0) as i32;
        case.out[3] = is_third as i32 + WEIGHTS[case.n as usize][8].0 as i32;
    }
}

#[derive(Clone, Copy, Debug, Record)]
struct Spectrum {
    bins: [u16; 40],
    at: u32,
    found: u16,
}

#[test]
fn a_long_field_of_the_row_takes_any_index() {
    #[kernel]
    fn count(row: &mut Spectrum) {
        let (mut smoothed, at) = (row.bins, row.at as usize);
        smoothed[at] /= 2;
        row.bins[at] += 1;
        row.found = smoothed[at / 2 * 2] + row.bins[39 - at];
    }
    let row = |at: u32| Spectrum {
        bins: from_fn(|i| i as u16 * 7 + at as u16),
        at: at * 7 % 40,
        found: 0,
    };
    assert_agrees(&Vec::from_iter((0..75).map(row)), count, count::launch);
}

#[test]
fn an_index_beyond_any_dimension_faults() {
    #[kernel]
    fn reach(case: &mut Case) {
        let (mut line, mut grid) = ([0; LEN], [[0; 9]; 9]);
        let [i, j, k, l, high] = case.list.map(|index| index as usize);
        line[i + (high << 32)] = 1;
        grid[j][k] = SQUARES[l];
        case.a = line[3] + grid[1][1];
    }
    let within = [35, 8, 8, 79, 0];
    for beyond in 0..5 {
        let mut rows = vec![Case { list: within, ..cases()[0] }; 50];
        rows[21].list = [0; 5];
        rows[21].list[beyond] = within[beyond] + 1;
        for device in soa_testing::all_devices() {
            let mut table = device.upload(&table(&rows, &layouts()[0])).unwrap();
            let outcome = reach::launch(&device, &mut table).and_then(|()| device.sync());
            assert!(
                matches!(outcome, Err(Error::Fault { row: 21, fault: Fault::IndexOutOfRange, .. })),
                "index {beyond} on {device:?}: {outcome:?}"
            );
        }
    }
}

#[kernel]
fn far_apart<const N: usize>(case: &mut Case) {
    let mut slots = [0_i32; N];
    slots[N - 1 - case.n as usize] = case.a;
    case.b = slots[N - 1 - case.list[0].unsigned_abs() as usize];
}

#[test]
fn an_array_that_overflows_a_threads_stack_runs_and_one_beyond_a_limit_is_refused() {
    #[kernel]
    fn too_large(case: &mut Case) {
        let mut slots = [0_u64; 33_000];
        slots[case.n as usize] = 1;
        case.n = slots[3] as u32;
    }
    let (rows, layout) = (&cases()[..40], &layouts()[0]);
    let mut expected = rows.to_vec();
    expected.iter_mut().for_each(far_apart::<40_000>);
    assert!(expected.iter().any(|case| case.b != 0));
    for device in soa_testing::all_devices() {
        let mut table = device.upload(&table(rows, layout)).unwrap();
        let error = too_large::launch(&device, &mut table).unwrap_err().to_string();
        assert!(error.contains("`too_large` has 264000 bytes of local arrays"), "{error}");
        let outcome = far_apart::launch::<40_000>(&device, &mut table);
        if device.info().backend == Backend::Wgpu || device.info().warp == Some(64) {
            let error = outcome.unwrap_err().to_string();
            assert!(error.contains("160000 bytes of local arrays"), "{error}");
        } else {
            assert_eq!(outcome.and_then(|()| table.download()).unwrap().to_vec(), expected);
        }
    }
}
