// Each field gets one error, and using the struct adds none.

use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Hit {
    x: f32,
    index: usize,
    offsets: [(isize, usize); 2],
    name: &'static str,
    letter: char,
    time: Result<f32, u8>,
    next: Option<usize>,
}

#[derive(Clone, Copy, Record)]
struct Borrowed<'a> {
    hit: &'a Hit,
}

#[derive(Clone, Record)]
struct Owner {
    name: String,
    hits: std::vec::Vec<f32>,
    next: Box<f32>,
}

fn main() {
    let _ = Table::<Hit, Soa>::new();
}
