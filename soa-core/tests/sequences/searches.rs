//! The methods of iterators and arrays that give an `Option`, and the references in it.
#![allow(clippy::iter_nth, clippy::filter_next, clippy::map_clone, clippy::redundant_closure)]

use soa_core::prelude::*;

use crate::support::{Case, agreeing_kernels};

#[derive(Clone, Copy, Record)]
struct Hit {
    layer: i32,
    x: f32,
}

#[kernel_fn]
fn layer_of(hit: &Hit) -> i32 {
    hit.layer
}

#[kernel_fn]
fn ends(list: &[i32; 5], at: usize) -> Option<i32> {
    let inner = list.get(at)?;
    Some(*inner + list.first()? - list.last().copied()?)
}

#[kernel_fn]
fn digits(all: [i32; 4]) -> i32 {
    all.iter().fold(0, |digits, digit| 32 * digits + digit)
}

#[kernel_fn]
fn either<T: Record>(is_first: bool, first: T, second: &T) -> T {
    if is_first { first } else { *second }
}

agreeing_kernels! {
    fn items_are_found(c) {
        let (n, mut calls) = (c.n as usize, 0);
        let found = c.list.iter().find(|value| {
            calls += 1;
            **value > c.a
        });
        let at = c.list.iter().rev().position(|&value| value == c.b);
        let half = c.list.iter().find_map(|value| (value % 2 == 0).then_some(value / 2));
        c.out[0] = digits([*found.unwrap_or(&-9), calls, at.map_or(-1, |at| at as i32), half.unwrap_or(-9)]);
        c.out[1] = digits([
            c.list.iter().nth(n).map(|value| *value + 1).unwrap_or(-9),
            c.list.into_iter().take_while(|value| *value != c.a).last().unwrap_or(-9),
            (c.b..c.a).filter(|i| i % 3 == 0).next().unwrap_or(-9),
            (1..).find(|i| i * i > c.a).unwrap(),
        ]);
        for (i, value) in (0..n).filter_map(|i| c.list.get(2 * i)).enumerate() {
            c.out[2] += *value * i as i32;
        }
        let leading: i32 = c.list.into_iter().map_while(|v| (v >= 0).then_some(v + 1)).sum();
        let empty: [i32; 0] = [c.a; 0];
        c.out[3] = digits([
            leading,
            ends(&c.list, n).unwrap_or(-9),
            c.list.contains(&c.a) as i32,
            empty.first().or(empty.get(n)).is_some() as i32,
        ]);
    }

    fn extremes_keep_rusts_ties(c) {
        let n = c.n as usize;
        let hits = c.list.map(|layer| Hit { layer, x: (layer % 3) as f32 });
        if let Some(&least) = c.list.iter().take(n).min() {
            c.out[0] = 100 * least + c.list.iter().max().cloned().unwrap();
        }
        let first = c.list.iter().enumerate().min_by_key(|(_, value)| **value / 4);
        let last = c.list.iter().enumerate().max_by_key(|&(_, value)| value);
        let left = hits.iter().take(n).min_by(|a, b| a.x.total_cmp(&b.x));
        let right = c.list.iter().enumerate().max_by(|a, b| (a.1 / 2).cmp(&(*b.1 / 2)));
        c.out[1] = digits([
            first.unwrap().0 as i32,
            last.map(|(i, value)| i as i32 + *value).unwrap(),
            left.map_or(-9, layer_of),
            right.unwrap().0 as i32,
        ]);
        if let Some(Hit { layer, .. }) = hits.iter().max_by(|a, b| a.x.total_cmp(&b.x)) {
            c.out[2] = *layer + hits.iter().map(|hit| hit.x).reduce(f32::max).unwrap() as i32;
        }
        let (mut best, mut nearest) = (None, 0);
        let mut largest = &hits[0];
        for hit in &hits {
            if hit.layer > c.a {
                best = Some(hit);
            }
            if hit.layer > largest.layer {
                largest = hit;
            }
        }
        for pair in c.list.iter().enumerate().filter(|pair| *pair.1 > c.b) {
            nearest += pair.0 as i32 * *pair.1;
        }
        let odd = c.list.iter().reduce(|a, b| if a % 2 != 0 { a } else { b });
        c.out[3] = digits([best.map_or(-9, |hit| layer_of(hit)), layer_of(largest), nearest, *odd.unwrap()]);
        c.a = (c.list.iter().max() == Some(&9)) as i32;
        // A generic parameter does not tell whether it takes what was found, or a reference to that.
        let bytes = c.list.map(|layer| layer as i8);
        c.b = i32::from(if let Some(&most) = bytes.iter().max() { most } else { 0 }).pow(2);
        c.b += 1000 * bytes.iter().min().map(|least| *least).map(i32::from).unwrap();
        if let Some(&hit) = hits.iter().find(|hit| hit.x > 0.0) {
            c.a += 2 * either(n > 3, hit, largest).layer + std::cmp::max(odd.unwrap(), &2);
            c.b += *std::cmp::min(&hit.layer, &largest.layer);
        }
    }
}
