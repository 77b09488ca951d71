//! How one number is stored in a basket, and the three ways in which ROOT names its type.

use std::f64::consts::PI;
use std::ops::Range;

use crate::column::Number;

/// What ROOT adds to a number's type code for a fixed array, and for a pointer to a counted one.
pub(super) const ARRAY: u32 = 20;
pub(super) const POINTER: u32 = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Encoding {
    /// Big-endian.
    Plain(Number),
    /// `TObject::fBits`, which two more bytes follow if the object is referenced.
    ObjectBits,
    /// An `f64` as an `f32`.
    Narrowed,
    /// A byte of exponent, and two with the sign and `bits` of mantissa.
    Truncated { number: Number, bits: u32 },
    /// A `u32` that counts steps up from `low`.
    Scaled { number: Number, low: f64, step: f64 },
}

impl Encoding {
    /// By the type code of a member that is a number, or an array of them.
    pub(super) fn of_member(code: u32, comment: &str) -> Option<Self> {
        let number = match (code < POINTER + ARRAY).then_some(code % ARRAY)? {
            1 | 10 => Number::I8,
            2 => Number::I16,
            3 | 6 => Number::I32,
            4 | 16 => Number::I64,
            5 => Number::F32,
            8 => Number::F64,
            9 => return Self::packed(Number::F64, comment),
            11 => Number::U8,
            12 => Number::U16,
            13 => Number::U32,
            14 | 17 => Number::U64,
            15 => return Some(Self::ObjectBits),
            18 => Number::Bool,
            19 => return Self::packed(Number::F32, comment),
            _ => return None,
        };
        Some(Self::Plain(number))
    }

    /// By a type's name in C++. A `long` is stored in 64 bits on every system.
    pub(super) fn of_name(name: &str, comment: &str) -> Option<Self> {
        let number = match name.strip_prefix("std::").unwrap_or(name) {
            "bool" | "Bool_t" => Number::Bool,
            "char" | "signed char" | "Char_t" | "int8_t" => Number::I8,
            "unsigned char" | "UChar_t" | "uint8_t" => Number::U8,
            "short" | "Short_t" | "int16_t" => Number::I16,
            "unsigned short" | "UShort_t" | "uint16_t" => Number::U16,
            "int" | "Int_t" | "int32_t" => Number::I32,
            "unsigned int" | "unsigned" | "UInt_t" | "uint32_t" => Number::U32,
            "long" | "long long" | "Long_t" | "Long64_t" | "int64_t" => Number::I64,
            "unsigned long" | "unsigned long long" | "ULong_t" | "ULong64_t" | "uint64_t"
            | "size_t" => Number::U64,
            "float" | "Float_t" => Number::F32,
            "double" | "Double_t" => Number::F64,
            "Float16_t" => return Self::packed(Number::F32, comment),
            "Double32_t" => return Self::packed(Number::F64, comment),
            _ => return None,
        };
        Some(Self::Plain(number))
    }

    /// Of the items of a `TArrayF` or one of its kin.
    pub(super) fn of_tarray(class: &str) -> Option<Self> {
        let number = match class.strip_prefix("TArray")? {
            "C" => Number::I8,
            "S" => Number::I16,
            "I" => Number::I32,
            "L" | "L64" => Number::I64,
            "F" => Number::F32,
            "D" => Number::F64,
            _ => return None,
        };
        Some(Self::Plain(number))
    }

    /// Of a `Float16_t` or a `Double32_t`, whose comment may have `[low, high]` or `[low, high, bits]`.
    fn packed(number: Number, comment: &str) -> Option<Self> {
        let mut brackets = comment.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
        let range =
            brackets.find(|(inside, _)| inside.contains(',')).map_or("0,0", |found| found.0);
        let mut parts = range.split(',');
        let (low, high) = (bound(parts.next()?), bound(parts.next()?));
        let bits = parts.next().map(|bits| leading_number(bits.trim()) as u32);
        let bits = bits.filter(|bits| (2..=32).contains(bits)).unwrap_or(32);
        if low < high {
            return Some(Self::Scaled { number, low, step: (high - low) / (1u64 << bits) as f64 });
        }
        // With an empty range and too many bits, ROOT takes the lower bound for their number.
        match if bits < 15 { bits } else { low as u32 } {
            0 if number == Number::F64 => Some(Self::Narrowed),
            0 => Some(Self::Truncated { number, bits: 12 }),
            bits @ ..15 => Some(Self::Truncated { number, bits }),
            _ => None,
        }
    }

    pub(super) fn number(self) -> Number {
        match self {
            Self::Plain(number) | Self::Truncated { number, .. } | Self::Scaled { number, .. } => {
                number
            }
            Self::ObjectBits => Number::U32,
            Self::Narrowed => Number::F64,
        }
    }

    /// The stored bytes of one number.
    #[inline]
    pub(super) fn size(self) -> usize {
        match self {
            Self::Plain(number) => number.size(),
            Self::Truncated { .. } => 3,
            Self::ObjectBits | Self::Narrowed | Self::Scaled { .. } => 4,
        }
    }

    /// One stored number that counts something. Old trees count their entries in doubles.
    pub(super) fn integer(self, stored: &[u8]) -> i64 {
        let bits = stored.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self.number() {
            Number::I8 => (bits as i8).into(),
            Number::I16 => (bits as i16).into(),
            Number::I32 => (bits as i32).into(),
            Number::F32 => f32::from_bits(bits as u32) as i64,
            Number::F64 => f64::from_bits(bits) as i64,
            _ => bits as i64,
        }
    }

    /// Decodes the `runs` of `data` one after another, which fills `out`.
    pub(super) fn decode(self, data: &[u8], runs: &[Range<usize>], out: &mut [u8]) {
        let job = Job { data, runs, out };
        match self {
            Self::Plain(Number::Bool) => job.map(|[byte]| [u8::from(byte != 0)]),
            Self::Plain(_) | Self::ObjectBits => match self.size() {
                1 => job.map(|byte: [u8; 1]| byte),
                2 => job.map(|bytes| u16::from_be_bytes(bytes).to_ne_bytes()),
                4 => job.map(|bytes| u32::from_be_bytes(bytes).to_ne_bytes()),
                _ => job.map(|bytes| u64::from_be_bytes(bytes).to_ne_bytes()),
            },
            Self::Narrowed => job.map(|bytes| f64::from(f32::from_be_bytes(bytes)).to_ne_bytes()),
            Self::Truncated { number: Number::F32, bits } => {
                job.map(|bytes| untruncate(bytes, bits).to_ne_bytes());
            }
            Self::Truncated { bits, .. } => {
                job.map(|bytes| f64::from(untruncate(bytes, bits)).to_ne_bytes());
            }
            // These round as uproot does.
            Self::Scaled { number: Number::F32, low, step } => job.map(|bytes| {
                (u32::from_be_bytes(bytes) as f32 * step as f32 + low as f32).to_ne_bytes()
            }),
            Self::Scaled { low, step, .. } => {
                job.map(|bytes| (f64::from(u32::from_be_bytes(bytes)) * step + low).to_ne_bytes());
            }
        }
    }
}

struct Job<'a> {
    data: &'a [u8],
    runs: &'a [Range<usize>],
    out: &'a mut [u8],
}

impl Job<'_> {
    fn map<const FROM: usize, const TO: usize>(self, convert: impl Fn([u8; FROM]) -> [u8; TO]) {
        let mut out = self.out.as_chunks_mut().0;
        for run in self.runs {
            let stored = self.data[run.clone()].as_chunks().0;
            let values;
            (values, out) = out.split_at_mut(stored.len());
            for (value, stored) in values.iter_mut().zip(stored) {
                *value = convert(*stored);
            }
        }
    }
}

fn untruncate([exponent, high, low]: [u8; 3], bits: u32) -> f32 {
    let (mantissa, sign) = (u32::from(u16::from_be_bytes([high, low])), 2 << bits);
    let value = f32::from_bits(u32::from(exponent) << 23 | (mantissa & (sign - 1)) << (23 - bits));
    if mantissa & sign == 0 { value } else { -value }
}

/// One end of a range: a number, or one of the few multiples of π that ROOT knows.
fn bound(text: &str) -> f64 {
    let text = text.to_lowercase().replace(' ', "");
    let multiples =
        [("2pi", 2.0), ("2*pi", 2.0), ("twopi", 2.0), ("pi/2", 0.5), ("pi/4", 0.25), ("pi", 1.0)];
    match multiples.iter().find(|(name, _)| text.contains(name)) {
        Some((_, multiple)) if text.contains('-') => -multiple * PI,
        Some((_, multiple)) => multiple * PI,
        None => leading_number(&text),
    }
}

/// The number that `text` starts with, or 0.
fn leading_number(text: &str) -> f64 {
    (1..=text.len().min(64)).rev().find_map(|len| text.get(..len)?.parse().ok()).unwrap_or(0.0)
}
