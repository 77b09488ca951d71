use soa_core::prelude::*;

#[derive(Clone, Copy, Record)]
struct Empty;

#[derive(Clone, Copy, Record)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[derive(Clone, Copy, Record)]
struct Marked<'a>(u8, std::marker::PhantomData<&'a u8>);

#[derive(Record)]
struct NotCopy(f32);

#[derive(Clone, Copy, Record)]
union Either {
    bits: u32,
    value: f32,
}

#[derive(Clone, Copy, Record)]
enum NoRepr {
    Pixel,
}

#[derive(Clone, Copy, Record)]
enum WithFields {
    Strip(#[soa(default = 1)] u8),
    Named { name: &'static str },
}

#[derive(Clone, Copy, Record)]
enum NoVariants {}

#[derive(Clone, Copy, Record)]
#[repr(u8, align(4))]
enum Aligned {
    Pixel,
}

fn main() {}
