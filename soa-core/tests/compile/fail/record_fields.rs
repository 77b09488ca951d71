use soa_core::prelude::*;

#[derive(Clone, Record)]
struct Owning {
    name: String,
    clusters: Vec<u32>,
}

#[derive(Clone, Copy, Record)]
struct Unportable {
    index: [usize; 2],
    label: &'static str,
    parent: Option<u32>,
}

#[derive(Clone, Copy)]
struct Plain(f32);

#[derive(Clone, Copy, Record)]
struct Nested {
    inner: Plain,
}

#[derive(Record)]
struct NotCopy {
    x: f32,
}

fn main() {}
