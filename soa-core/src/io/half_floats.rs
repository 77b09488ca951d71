//! Numbers on their way into a 16-bit float. They pass through an `f64`, and are still rounded once.

use std::cmp::Ordering;

use crate::scalar::HalfFormat;

/// The bits of the nearest number, or nothing if `value` is finite and too large.
pub(super) fn bits(value: f64, format: HalfFormat) -> Option<u64> {
    let bits = format.nearest(value);
    (value.is_infinite() || bits & 0x7fff != format.infinity()).then_some(bits.into())
}

/// An `f64` that lies on the same side of each tie as `whole`, which has at most 64 bits.
pub(super) fn rounded_to_odd(whole: i128) -> f64 {
    const SPARE: u64 = 1 << (64 - f64::MANTISSA_DIGITS);
    let size = whole.unsigned_abs() as u64;
    let is_exact = size >> f64::MANTISSA_DIGITS == 0 || size.is_multiple_of(SPARE);
    let kept = if is_exact { size } else { (size - size % SPARE) | SPARE };
    if whole < 0 { -(kept as f64) } else { kept as f64 }
}

/// `value`, which is the `f64` nearest to `text`. If it is halfway between two numbers of `format`
/// and `text` is not, it is moved a step towards `text`.
pub(super) fn off_false_tie(value: f64, text: &str, format: HalfFormat) -> f64 {
    let size = value.abs();
    let is_short = size.is_normal() && size.to_bits() as u32 == 0;
    if !is_short || format.nearest(size.next_down()) == format.nearest(size.next_up()) {
        return value;
    }
    // A tie has under 100 digits. None is a power of ten, so both numbers start in the same place.
    let moved = match digits(text).cmp(&digits(&format!("{size:.100e}"))) {
        Ordering::Less => size.next_down(),
        Ordering::Equal => size,
        Ordering::Greater => size.next_up(),
    };
    moved.copysign(value)
}

/// Those from the first to the last that is not 0.
fn digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace(|c: char| !c.is_ascii_digit(), "").trim_matches('0').to_owned()
}
