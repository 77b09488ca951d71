//! Every Rust block of `README.md` and `docs/`, exactly as it is printed there.
//!
//! `block!("docs/tables.md#lists")` is the block under that heading, and `"docs/tables.md#lists 2"`
//! would be the next one. The function around it supplies the types and variables that the block
//! assumes. A new block needs such a function, or this crate does not build.
//! `block!("..", needs "cuda")` compiles a block only with that feature.

// A block shows how to get a value, and seldom goes on to use it.
#![allow(dead_code, unused_assignments, unused_mut, unused_variables)]

include!(concat!(env!("OUT_DIR"), "/blocks.rs"));

mod algorithms;
mod files;
mod histograms;
mod kernels;
mod linalg;
mod pipelines;
mod programs;
mod sorting;
mod tables;

use soa_core::prelude::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// The `Hit` of most pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Hit {
    x: f32,
    y: f32,
    module: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Module {
    dx: f32,
}

#[kernel]
fn shift(hit: &mut Hit, dx: f32) {
    hit.x += dx;
}

fn hits_at(xs: &[f32]) -> Table<Hit, Soa> {
    xs.iter().map(|&x| Hit { x, ..Hit::default() }).collect()
}
