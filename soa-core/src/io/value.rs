//! Text as the value of a leaf. Nothing is changed on the way but by rounding to the nearest float.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::half_floats;
use super::problem::{listed, quoted};
use crate::record::Leaf;
use crate::scalar::ScalarType;

/// Why some text is no value of a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    NotANumber,
    Fraction,
    OutOfRange,
    /// These bits are no value of a type that is stored as a number.
    Disallowed(u64),
    /// A long integer whose last digits were dropped, as in `9.87654E+17`.
    Rounded,
}

/// The bits that `text` gives `leaf`, which [accepts](Leaf::accepts) them.
#[inline]
pub(super) fn parse(text: &str, leaf: &Leaf) -> Result<u64, Refusal> {
    match number(text, leaf) {
        Err(Refusal::NotANumber) => unusual(text.trim(), leaf),
        outcome => outcome,
    }
}

#[inline]
fn number(text: &str, leaf: &Leaf) -> Result<u64, Refusal> {
    match leaf.ty() {
        ScalarType::F32 => float(text, f32::is_infinite).map(|value| value.to_bits().into()),
        ScalarType::F64 => float(text, f64::is_infinite).map(f64::to_bits),
        ty if let Some(format) = ty.half_format() => {
            let value = half_floats::off_false_tie(float(text, f64::is_infinite)?, text, format);
            half_floats::bits(value, format).ok_or(Refusal::OutOfRange)
        }
        _ => whole(text.parse::<i64>().map(i128::from).or_else(|_| whole_number(text))?, leaf),
    }
}

/// The bits that an integer gives a leaf that is no float.
#[inline]
pub(super) fn whole(value: i128, leaf: &Leaf) -> Result<u64, Refusal> {
    let bits = value as u64 & (u64::MAX >> (64 - 8 * leaf.ty().size()));
    let valid = range(leaf.ty()).contains(&value) && leaf.accepts(bits);
    if !valid {
        return Err(Refusal::OutOfRange);
    }
    if leaf.type_without(bits).is_none() { Ok(bits) } else { Err(Refusal::Disallowed(bits)) }
}

/// Whether `text` stands for a missing value, unless it is the name of a variant.
pub(super) fn is_missing(text: &str) -> bool {
    const WORDS: [&str; 8] = ["", "NA", "N/A", "#N/A", "<NA>", "NULL", "None", "\\N"];
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(text.trim()))
}

/// Words, and numbers with a typeset minus sign or Fortran's exponent.
fn unusual(text: &str, leaf: &Leaf) -> Result<u64, Refusal> {
    let words = match leaf.ty() {
        ScalarType::Bool => &[("false", 0), ("true", 1), ("no", 0), ("yes", 1)],
        _ => leaf.variants,
    };
    let mut alike = words.iter().filter(|(word, _)| word.eq_ignore_ascii_case(text));
    let exact = words.iter().find(|(word, _)| *word == text);
    match exact.or(alike.next().filter(|_| alike.next().is_none())) {
        Some(&(_, bits)) => Ok(bits),
        None if text.contains(['\u{2212}', 'D']) => {
            number(&text.replace('\u{2212}', "-").replace("D+", "e").replace("D-", "e-"), leaf)
        }
        None => number(text, leaf),
    }
}

#[inline]
fn float<F: FromStr + Copy>(text: &str, is_infinite: fn(F) -> bool) -> Result<F, Refusal> {
    let value = text.parse().map_err(|_| Refusal::NotANumber)?;
    let overflowed = is_infinite(value) && text.bytes().any(|byte| byte.is_ascii_digit());
    if overflowed { Err(Refusal::OutOfRange) } else { Ok(value) }
}

/// An integer written in any way that a float may be, worked out digit by digit to stay exact.
fn whole_number(text: &str) -> Result<i128, Refusal> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if text.parse::<f64>().is_err() || unsigned.starts_with(char::is_alphabetic) {
        return Err(Refusal::NotANumber);
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let huge = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
    let exponent = i64::from(exponent.parse().unwrap_or(huge));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));

    let (mut value, mut places_left) = (0_i128, whole.len() as i64 + exponent);
    for digit in whole.bytes().chain(fraction.bytes()).map(|digit| i128::from(digit - b'0')) {
        if places_left > 0 {
            value = value.saturating_mul(10).saturating_add(digit);
        } else if digit != 0 {
            return Err(Refusal::Fraction);
        }
        places_left -= 1;
    }
    if places_left > 0 {
        value = value.saturating_mul(10_i128.pow(places_left.min(30) as u32));
        // From 12 digits on, a spreadsheet saves an identifier as it shows it. `2.5e12` is meant.
        let significant = mantissa.trim_matches(['0', '.']).bytes().filter(u8::is_ascii_digit);
        if (100_000_000_000..=u64::MAX.into()).contains(&value) && significant.count() > 2 {
            return Err(Refusal::Rounded);
        }
    }
    Ok(if text.starts_with('-') { -value } else { value })
}

#[inline]
fn range(ty: ScalarType) -> RangeInclusive<i128> {
    let count = 1_i128 << (8 * ty.size());
    if ty.is_signed_integer() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
}

impl Refusal {
    /// The reason in words, for the text and leaf that were refused.
    pub(super) fn explain(self, text: &str, leaf: &Leaf) -> String {
        let cause = self.cause(text, leaf);
        match is_missing(text) && leaf.present_if.is_none() {
            true => format!("{cause}; to allow missing values, make the field an `Option`"),
            false => cause,
        }
    }

    fn cause(self, text: &str, leaf: &Leaf) -> String {
        let (ty, shown) = (leaf.ty(), quoted(text.trim()));
        if text.trim().is_empty() {
            let hint = if ty.is_float() { "write a number, or nan" } else { "fill it in" };
            return format!("the value is empty; {hint}");
        }
        if ty == ScalarType::Bool {
            return format!("{shown} is not a bool; write 1, 0, true or false");
        }
        if !leaf.variants.is_empty() {
            let variants =
                leaf.variants.iter().map(|&(name, bits)| format!("{name} ({})", ty.integer(bits)));
            return format!("{shown} is not one of {}", listed(variants, 30));
        }
        match self {
            Self::NotANumber => format!("{shown} is not a number"),
            Self::Fraction => format!("{shown} is not a whole number, which {ty} needs"),
            Self::OutOfRange if let Some(format) = ty.half_format() => {
                let greatest = format.value(format.infinity() - 1);
                format!("{shown} is too large for {ty}, which holds up to {greatest:?}")
            }
            Self::OutOfRange if ty.is_float() => format!("{shown} is too large for {ty}"),
            Self::OutOfRange => {
                let (least, greatest) = range(ty).into_inner();
                format!("{shown} is out of range for {ty}, which holds {least} to {greatest}")
            }
            Self::Disallowed(bits) => {
                format!("{shown} is no value of `{}`", leaf.type_without(bits).unwrap_or_default())
            }
            Self::Rounded => format!(
                "{shown} looks like a long integer that has lost its last digits; write all of them"
            ),
        }
    }
}
