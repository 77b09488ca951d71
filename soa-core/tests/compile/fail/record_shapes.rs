use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Empty;

#[derive(Clone, Copy, Record)]
#[repr(C, packed)]
struct Packed {
    flag: u8,
    x: f32,
}

#[derive(Clone, Copy, Record)]
enum NoRepr {
    A,
}

#[derive(Clone, Copy, Record)]
#[repr(u8)]
enum WithData {
    A(f32),
}

#[derive(Clone, Copy, Record)]
struct Settings {
    #[soa(defualt = 1)]
    x: u8,
}

fn main() {}
