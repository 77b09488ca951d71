//! The short way through a row as programs write it: no quotes, no remark, nothing odd.
//!
//! It parses each float where it stands instead of finding its end first. It refuses nothing: a row
//! that it gives up on goes the long way, which alone decides what is an error.

use memchr::memchr2;

use crate::io::select::Binding;
use crate::io::value;
use crate::record::Leaf;
use crate::scalar::ScalarType;

/// Pushes a value for each of `bindings` if `line` has exactly `width` cells. Else gives `None`,
/// and may have pushed some. So does a decimal point, unless `allow_points`. The place of each
/// binding whose cell is empty goes to `nulls`.
#[inline]
pub(super) fn push_row(
    line: &[u8],
    (separator, width): (u8, usize),
    bindings: &[Binding],
    allow_points: bool,
    (bits, nulls): (&mut Vec<u64>, &mut Vec<usize>),
) -> Option<()> {
    if bindings.is_empty() || memchr2(b'"', b'#', line).is_some() {
        return None;
    }
    let (mut rest, mut column) = (line, 0);
    // Where the cell that `rest` starts with ends, once that is known.
    let mut end = None;
    for (place, binding) in bindings.iter().enumerate() {
        while column < binding.column {
            rest = rest.get(end.take().unwrap_or_else(|| cell_end(rest, separator)) + 1..)?;
            column += 1;
        }
        let (value, len) = match parse_start(rest, separator, binding.leaf) {
            Some(parsed) => parsed,
            None if binding.may_be_null => {
                nulls.push(place);
                (0, 0)
            }
            None => return None,
        };
        let (cell, after) = rest.split_at(len);
        if after.first().is_some_and(|&b| b != separator) || (!allow_points && cell.contains(&b'.'))
        {
            return None;
        }
        bits.push(value);
        end = Some(len);
    }
    let later = rest.iter().filter(|&&byte| byte == separator).count();
    (column + 1 + later == width).then_some(())
}

#[inline]
pub(super) fn cell_end(text: &[u8], separator: u8) -> usize {
    text.iter().position(|&byte| byte == separator).unwrap_or(text.len())
}

/// The value that `text` starts with, and its length. What is not finite may have overflowed.
#[inline]
fn parse_start(text: &[u8], separator: u8, leaf: &Leaf) -> Option<(u64, usize)> {
    match leaf.ty() {
        ScalarType::F32 => {
            let (value, len) = fast_float2::parse_partial::<f32, _>(text).ok()?;
            value.is_finite().then_some((value.to_bits().into(), len))
        }
        ScalarType::F64 => {
            let (value, len) = fast_float2::parse_partial::<f64, _>(text).ok()?;
            value.is_finite().then_some((value.to_bits(), len))
        }
        _ => {
            let cell = str::from_utf8(&text[..cell_end(text, separator)]).ok()?;
            Some((value::parse(cell, leaf).ok()?, cell.len()))
        }
    }
}
