//! Variables, arrays, tuples, records and references.

use soa_core::prelude::*;

use crate::support::{Case, agreeing_kernels, assert_agrees, cases};

const PRIMES: [i32; 8] = [2, 3, 5, 7, 11, 13, 17, 19];

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Point {
    x: i32,
    tags: [i32; 2],
}

#[derive(Clone, Copy, Record)]
struct Span(i32, i32);

agreeing_kernels! {
    #[allow(clippy::manual_swap)]
    fn a_copy_does_not_follow_its_original(c) {
        let (mut x, mut y) = (c.a, c.b);
        let old = x;
        x = y;
        y = old;
        for _ in 0..c.n {
            (x, y) = (y, x + y);
        }
        c.list = [c.list[1], c.list[0], old, x, y];
        c.out[0] = x + { x += 1; x };
        if c.n > 2 {
            std::mem::swap(&mut c.a, &mut c.b);
        }
    }

    #[allow(clippy::needless_late_init)]
    fn a_shadowed_name_comes_back(c) {
        let x = 3;
        let y = c.a;
        {
            let x = x + y;
            let y = 2;
            c.out[0] = x * y;
        }
        let late;
        if c.b > 0 { late = x } else { c.out[2] = 0; late = y }
        c.out[1] = x + y + late;
    }

    fn arrays_take_an_index_that_differs_between_rows(c) {
        let i = c.n as usize;
        let mut local = PRIMES;
        local[i] = c.a;
        local[7 - i] += 100;
        local.swap(0, i);
        c.out[0] = local[3] + local[0] + PRIMES[i];
        if i < c.list.len() {
            c.list[i] *= 2;
        }
        let mut grid = [[0; 2]; 4];
        grid[i / 2][i % 2] = c.b;
        c.out[1] = grid[1][0] + 10 * grid[i % 4][1];
    }

    fn records_are_built_copied_and_taken_apart(c) {
        let mut points = [Point { x: c.a, ..Point::default() }, Point { x: 1, tags: [c.b, 2] }];
        let moved = Point { x: c.b, ..points[1] };
        points[c.n as usize % 2].tags[1] = c.a;
        let Point { x, tags: [first, second] } = if c.a > 0 { moved } else { points[0] };
        let Span(low, high) = Span(x, points[1].tags[1]);
        if c.n == 0 {
            *c = Case { out: [low, high, first, second], ..*c };
        } else {
            c.out = [second, first, high, low];
        }
    }

    fn two_borrows_of_one_element_both_write(c) {
        let mut points = [Point { x: c.a, tags: [c.b, 1] }; 2];
        let i = c.n as usize % 2;
        std::mem::swap(&mut points[i].x, &mut points[i].tags[0]);
        for j in 0..points.len() - 1 {
            std::mem::swap(&mut points[j].x, &mut points[j].tags[1]);
        }
        points[i].tags[{ points[i].x += 100; 1 - i }] += 10;
        c.out = [points[0].x, points[0].tags[1], points[1].x, points[1].tags[0]];
    }

    #[allow(non_snake_case)]
    fn a_capital_in_a_let_is_a_new_name(c) {
        let E = c.a;
        let (E, q) = (E * 2, c.b);
        let p = &q;
        c.out[0] = E + p * i32::from(E > 0);
    }

    fn a_reference_writes_only_in_the_rows_that_get_there(c) {
        let (list, mut sum) = (c.list, 0);
        let seen = &list[c.n as usize % 5];
        let (target, total) = (c.a, 5);
        let out = &mut c.out;
        let sum_again = &mut sum;
        if target > 2 {
            out[0] = *seen;
            *sum_again += total;
        }
        out[1] = sum;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(i8)]
enum Side {
    Left = -1,
    Middle = 3,
    Right = 4,
}

#[kernel_fn]
impl Side {
    fn is_outer(&self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }
}

macro_rules! with_outer_name {
    ($outer:ident) => {
        #[test]
        fn two_variables_of_one_spelling_stay_apart_in_a_macro() {
            #[kernel]
            fn under_test(c: &mut Case) {
                let mut $outer = 0;
                if c.a > 0 {
                    let mut sum = 1;
                    sum += c.b;
                    $outer = sum;
                }
                c.out[0] = $outer;
            }
            assert_agrees(&cases(), under_test, under_test::launch);
        }
    };
}
with_outer_name!(sum);

#[test]
fn enums_bools_and_narrow_fields_are_read_and_written() {
    #[derive(Clone, Copy, Debug, Record)]
    struct Mixed {
        side: Side,
        flag: bool,
        wide: i64,
        short: i16,
        r#type: u8,
    }

    #[kernel]
    fn turn(row: &mut Mixed) {
        row.wide = row.side as i64 * 5_000_000_000;
        row.side = match row.side {
            Side::Left if row.flag => Side::Right,
            Side::Left | Side::Right => Side::Middle,
            Side::Middle => Side::Left,
        };
        row.flag ^= row.short < 0 && row.side.is_outer();
        row.short = -row.short;
        row.r#type = row.r#type.wrapping_add(200);
    }

    let mixed = |case: Case| Mixed {
        side: [Side::Left, Side::Middle, Side::Right][case.n as usize % 3],
        flag: case.b > 1,
        wide: 0,
        short: case.a as i16 * 1000,
        r#type: case.list[0] as u8,
    };
    assert_agrees(&cases().into_iter().map(mixed).collect::<Vec<_>>(), turn, turn::launch);
}
