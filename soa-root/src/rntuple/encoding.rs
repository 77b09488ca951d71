//! The types of physical columns, and the names of the types of numeric fields.

use crate::column::Number::{self, Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

/// What a page holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Element {
    /// A `Bool` is one bit. Split integers with a sign are zigzag-encoded.
    Number(Number),
    /// The end of a list within its cluster. Split ones are each stored as the step from the last.
    Offset(Number),
    Half,
    /// This many of the leading bits of an `f32`.
    Truncated(u32),
    /// An integer whose range stands for `min..=max`.
    Quantised {
        bits: u32,
        min: f64,
        max: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Encoding {
    pub(super) element: Element,
    /// Whether a page has the first bytes of all elements, then the second bytes, and so on.
    pub(super) is_split: bool,
}

/// The column types of fixed width: each one's code, element, and whether it is split.
const TYPES: [(u16, Element, bool); 27] = [
    (0x00, Element::Number(Bool), false),
    (0x03, Element::Number(I8), false),
    (0x04, Element::Number(U8), false),
    // `Byte` and `Char`, which come later so that they are never written.
    (0x01, Element::Number(U8), false),
    (0x02, Element::Number(I8), false),
    (0x05, Element::Number(I16), false),
    (0x06, Element::Number(U16), false),
    (0x07, Element::Number(I32), false),
    (0x08, Element::Number(U32), false),
    (0x09, Element::Number(I64), false),
    (0x0A, Element::Number(U64), false),
    (0x0B, Element::Half, false),
    (0x0C, Element::Number(F32), false),
    (0x0D, Element::Number(F64), false),
    (0x0E, Element::Offset(U32), false),
    (0x0F, Element::Offset(U64), false),
    (0x11, Element::Number(I16), true),
    (0x12, Element::Number(U16), true),
    (0x13, Element::Number(I32), true),
    (0x14, Element::Number(U32), true),
    (0x15, Element::Number(I64), true),
    (0x16, Element::Number(U64), true),
    (0x17, Element::Half, true),
    (0x18, Element::Number(F32), true),
    (0x19, Element::Number(F64), true),
    (0x1A, Element::Offset(U32), true),
    (0x1B, Element::Offset(U64), true),
];

impl Encoding {
    /// That of a column's description, if it is one of numbers or offsets that the format defines.
    pub(super) fn new(code: u16, bits: u32, range: Option<(f64, f64)>) -> Option<Self> {
        let (element, is_split) = match (code, bits, range) {
            (0x1C, 10..=31, _) => (Element::Truncated(bits), false),
            (0x1D, 1..=32, Some((min, max))) => (Element::Quantised { bits, min, max }, false),
            _ => TYPES.iter().find(|row| row.0 == code).map(|row| (row.1, row.2))?,
        };
        Some(Self { element, is_split }).filter(|encoding| encoding.bits() == bits)
    }

    /// The code of an encoding of fixed width.
    pub(super) fn code(self) -> Option<u16> {
        TYPES.iter().find(|row| (row.1, row.2) == (self.element, self.is_split)).map(|row| row.0)
    }

    /// Of one element in a page.
    pub(super) fn bits(self) -> u32 {
        match self.element {
            Element::Number(Bool) => 1,
            Element::Number(number) | Element::Offset(number) => 8 * number.size() as u32,
            Element::Half => 16,
            Element::Truncated(bits) | Element::Quantised { bits, .. } => bits,
        }
    }

    /// The bytes of an uncompressed page of `count` elements.
    pub(super) fn page_len(self, count: u32) -> u64 {
        (u64::from(count) * u64::from(self.bits())).div_ceil(8)
    }

    /// Whether a field of type `number` can be stored so. Integers and floats do not mix.
    pub(super) fn holds(self, number: Number) -> bool {
        let is_float = match self.element {
            Element::Offset(_) => return false,
            Element::Number(own) => matches!(own, F32 | F64),
            Element::Half | Element::Truncated(_) | Element::Quantised { .. } => true,
        };
        is_float == matches!(number, F32 | F64)
    }
}

/// The name that the format gives to the C++ type of `number`.
pub(super) fn type_name(number: Number) -> &'static str {
    match number {
        Bool => "bool",
        I8 => "std::int8_t",
        U8 => "std::uint8_t",
        I16 => "std::int16_t",
        U16 => "std::uint16_t",
        I32 => "std::int32_t",
        U32 => "std::uint32_t",
        I64 => "std::int64_t",
        U64 => "std::uint64_t",
        F32 => "float",
        F64 => "double",
    }
}

/// The number that a field of this C++ type is, if any.
pub(super) fn number_named(name: &str) -> Option<Number> {
    match name {
        "char" => Some(I8),
        "std::byte" => Some(U8),
        _ => [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64]
            .into_iter()
            .find(|&number| type_name(number) == name),
    }
}
