//! From an uncompressed page to native numbers.

use std::array;

use super::encoding::{Element, Encoding};
use crate::column::Number::{self, Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::error::{Error, Result};

/// The elements that are converted at a time, which then stay in the first cache.
const CHUNK: usize = 512;

/// Fills `out` with values of type `number`, from element `first` of `page` on.
///
/// The encoding must [hold](Encoding::holds) that type, or be of offsets, and `page` must have the elements.
pub(super) fn decode(
    encoding: Encoding,
    page: &[u8],
    first: usize,
    number: Number,
    out: &mut [u8],
) -> Result<()> {
    let own = match encoding.element {
        Element::Number(own) | Element::Offset(own) => own,
        Element::Half | Element::Truncated(_) => F32,
        Element::Quantised { .. } => F64,
    };
    if own == number {
        unpack(encoding, page, first, out);
        return Ok(());
    }
    let mut buffer = [0; 8 * CHUNK];
    for (chunk, out) in out.chunks_mut(CHUNK * number.size()).enumerate() {
        let values = &mut buffer[..out.len() / number.size() * own.size()];
        unpack(encoding, page, first + chunk * CHUNK, values);
        convert(own, values, number, out)?;
    }
    Ok(())
}

/// The same, in the encoding's own type. Offsets are left as they are stored.
fn unpack(encoding: Encoding, page: &[u8], first: usize, out: &mut [u8]) {
    let words = Words { page, first, is_split: encoding.is_split };
    macro_rules! plain {
        ($word:ident) => {
            words.map(out, |bytes| $word::from_le_bytes(bytes).to_ne_bytes())
        };
    }
    macro_rules! zigzag {
        ($word:ident) => {
            words.map(out, |bytes| {
                let word = $word::from_le_bytes(bytes);
                (word >> 1 ^ (word & 1).wrapping_neg()).to_ne_bytes()
            })
        };
    }
    match encoding.element {
        Element::Number(I16) if encoding.is_split => zigzag!(u16),
        Element::Number(I32) if encoding.is_split => zigzag!(u32),
        Element::Number(I64) if encoding.is_split => zigzag!(u64),
        Element::Number(number) | Element::Offset(number) => match number {
            Bool => unpack_bools(page, first, out),
            I8 | U8 => out.copy_from_slice(&page[first..][..out.len()]),
            I16 | U16 => plain!(u16),
            I32 | U32 | F32 => plain!(u32),
            I64 | U64 | F64 => plain!(u64),
        },
        Element::Half => words.map(out, |bytes| widen(u16::from_le_bytes(bytes)).to_ne_bytes()),
        Element::Truncated(bits) => {
            unpack_bits(page, first, bits, out, |word| (word << (32 - bits)).to_ne_bytes());
        }
        Element::Quantised { bits, min, max } => {
            let step = (max - min) / f64::from(u32::MAX >> (32 - bits));
            unpack_bits(page, first, bits, out, |word| {
                (f64::from(word) * step + min).to_ne_bytes()
            });
        }
    }
}

/// Elements of whole bytes.
struct Words<'a> {
    page: &'a [u8],
    first: usize,
    is_split: bool,
}

impl Words<'_> {
    // On its own, the compiler knows that `out` is not the page, and vectorises both loops.
    #[inline(never)]
    fn map<const N: usize, const M: usize>(&self, out: &mut [u8], f: impl Fn([u8; N]) -> [u8; M]) {
        let out = out.as_chunks_mut().0;
        if self.is_split {
            let (count, len) = (self.page.len() / N, out.len());
            let planes: [_; N] =
                array::from_fn(|byte| &self.page[byte * count + self.first..][..len]);
            for index in 0..len {
                out[index] = f(array::from_fn(|byte| planes[byte][index]));
            }
        } else {
            for (out, &word) in out.iter_mut().zip(&self.page.as_chunks().0[self.first..]) {
                *out = f(word);
            }
        }
    }
}

fn unpack_bools(page: &[u8], first: usize, out: &mut [u8]) {
    let one_by_one = |first: usize, out: &mut [u8]| {
        (first..).zip(out).for_each(|(bit, out)| *out = page[bit / 8] >> (bit % 8) & 1);
    };
    let (head, rest) = out.split_at_mut((first.wrapping_neg() % 8).min(out.len()));
    let (octets, tail) = rest.as_chunks_mut::<8>();
    one_by_one(first, head);
    one_by_one(first + head.len() + 8 * octets.len(), tail);
    for (out, &byte) in octets.iter_mut().zip(&page[first.div_ceil(8)..]) {
        *out = array::from_fn(|bit| byte >> bit & 1);
    }
}

/// Elements of `bits` bits each, which fill the bytes from their lowest bit up.
fn unpack_bits<const M: usize>(
    page: &[u8],
    first: usize,
    bits: u32,
    out: &mut [u8],
    f: impl Fn(u32) -> [u8; M],
) {
    for (index, out) in (first as u64..).zip(out.as_chunks_mut().0) {
        let bit = index * u64::from(bits);
        let rest = &page[(bit / 8) as usize..];
        let window = rest.first_chunk().copied();
        let window = window.unwrap_or_else(|| array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
        *out = f((u64::from_le_bytes(window) >> (bit % 8)) as u32 & u32::MAX >> (32 - bits));
    }
}

/// The bits of the `f32` that equals a half-precision float. A NaN keeps its payload.
fn widen(half: u16) -> u32 {
    let (sign, rest) = (u32::from(half & 0x8000) << 16, u32::from(half & 0x7FFF));
    sign | match rest >> 10 {
        0 => (rest as f32 / (1 << 24) as f32).to_bits(),
        31 => rest << 13 | 0xFF << 23,
        _ => (rest << 13) + ((127 - 15) << 23),
    }
}

/// Converts up to [`CHUNK`] floats to the other width, or integers to another type.
fn convert(from: Number, values: &[u8], to: Number, out: &mut [u8]) -> Result<()> {
    let mut wide = [0i128; CHUNK];
    let wide = &mut wide[..values.len() / from.size()];
    macro_rules! read {
        ($type:ident) => {
            values.as_chunks().0.iter().map(|&bytes| $type::from_ne_bytes(bytes))
        };
    }
    macro_rules! cast {
        ($from:ident, $to:ident) => {{
            let pairs = out.as_chunks_mut().0.iter_mut().zip(read!($from));
            pairs.for_each(|(out, value)| *out = (value as $to).to_ne_bytes());
            return Ok(());
        }};
    }
    macro_rules! widen {
        ($type:ident) => {
            wide.iter_mut().zip(read!($type)).for_each(|(wide, value)| *wide = value.into())
        };
    }
    macro_rules! narrow {
        ($type:ident) => {
            for (out, &value) in out.as_chunks_mut().0.iter_mut().zip(&*wide) {
                let misfit = |_| Error::damaged(format!("{value} does not fit the field's type"));
                *out = $type::try_from(value).map_err(misfit)?.to_ne_bytes();
            }
        };
    }
    match from {
        F32 => cast!(f32, f64),
        F64 => cast!(f64, f32),
        U32 if to == U64 => cast!(u32, u64),
        Bool | U8 => widen!(u8),
        I8 => widen!(i8),
        I16 => widen!(i16),
        U16 => widen!(u16),
        I32 => widen!(i32),
        U32 => widen!(u32),
        I64 => widen!(i64),
        U64 => widen!(u64),
    }
    match to {
        Bool => out.iter_mut().zip(wide).for_each(|(out, value)| *out = u8::from(*value != 0)),
        I8 => narrow!(i8),
        U8 => narrow!(u8),
        I16 => narrow!(i16),
        U16 => narrow!(u16),
        I32 => narrow!(i32),
        U32 => narrow!(u32),
        I64 => narrow!(i64),
        U64 => narrow!(u64),
        F32 | F64 => unreachable!("no column of integers holds a float"),
    }
    Ok(())
}
