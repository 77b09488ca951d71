#![allow(unused_variables)]

use soa_core::prelude::*;

#[derive(Clone, Copy)]
struct Bare {
    x: f32,
}

#[kernel]
fn on_no_record(bare: &mut Bare) {
    bare.x += 1.0;
}

#[kernel_fn]
fn helper_on_no_record(bare: Bare) -> f32 {
    bare.x
}

#[derive(Clone, Copy, Record)]
struct Hit {
    x: f32,
}

#[kernel]
fn passed_the_wrong_way(hit: &Hit, total: Sum<f32>, counts: &Append<Hit>, row: &RowIndex) {}

#[kernel]
fn narrow_sum(hit: &Hit, total: &mut Sum<u8>) {}

#[kernel]
fn reads_a_total(hit: &mut Hit, total: &mut Sum<f32>) {
    hit.x = total.value();
}

#[kernel]
fn table_of_sizes(index: &mut usize, pairs: Rows<(u32, [isize; 2])>) {}

trait Weighted {
    const WEIGHT: f32;
}

#[kernel]
fn bounded<T: Record + Weighted>(row: &T, weight: &mut f32) {
    *weight = T::WEIGHT;
}

mod own {
    use super::*;

    #[derive(Clone, Copy, Record)]
    pub struct Histogram {
        bins: [u32; 4],
    }

    #[kernel]
    fn clash(hit: &Hit, histogram: &mut Histogram) {}
}

mod renamed {
    use soa_core::Max as Min;

    #[soa_core::kernel]
    fn opposite(hit: &super::Hit, least: &mut Min<f32>) {}
}

fn main() {}
