//! The remainder of any `f64` after quarter turns, by long division.

use std::f64::consts::FRAC_PI_2;
use std::sync::LazyLock;

use super::double_double::{Precise, exponent, shifted};

/// A word before the binary point and 1,216 bits after it, the most significant first, in two's
/// complement.
type Fixed = [u64; 20];

/// `π/2 = Σ k! / (2k + 1)!!`
static QUARTER_TURN: LazyLock<Fixed> = LazyLock::new(|| {
    let (mut sum, mut term) = ([0; 20], [0; 20]);
    term[0] = 1;
    for k in 1..1300 {
        sum = combined(&sum, 1, &term);
        term = combined(&[0; 20], k, &term);
        let (divisor, mut rest) = (2 * k as u128 + 1, 0);
        for word in &mut term {
            let dividend = rest << 64 | u128::from(*word);
            (*word, rest) = ((dividend / divisor) as u64, dividend % divisor);
        }
    }
    sum
});

/// `a + factor · b`.
fn combined(a: &Fixed, factor: i128, b: &Fixed) -> Fixed {
    let (mut result, mut carry) = ([0; 20], 0);
    for i in (0..20).rev() {
        let sum = i128::from(a[i]) + factor * i128::from(b[i]) + carry;
        (result[i], carry) = (sum as u64, sum >> 64);
    }
    result
}

/// `(k mod 4, r)` with `angle = k π/2 + r` and `|r| < 1`, for an angle that is not negative.
pub fn reduce(angle: f64) -> (u8, Precise) {
    if angle < 1.0 {
        return (0, angle.into());
    }
    let (mut turns, mut rest) = (0, [0; 20]);
    // Thirty-two bits at a time, from the top; the last step also brings the fraction.
    for step in (0..=exponent(angle) / 32).rev() {
        let mut digits = [0; 20];
        digits[0] = shifted(shifted(angle, -32 * step - 32).fract(), 32) as u64;
        digits[1] = if step == 0 { shifted(angle.fract(), 64) as u64 } else { 0 };
        rest = combined(&digits, 1 << 32, &rest);
        turns = (value(&rest).0 / FRAC_PI_2).round() as i128;
        rest = combined(&rest, -turns, &QUARTER_TURN);
    }
    ((turns & 3) as u8, value(&rest))
}

fn value(x: &Fixed) -> Precise {
    if (x[0] as i64) < 0 {
        return -value(&combined(&[0; 20], -1, x));
    }
    let halves = x[..4].iter().flat_map(|word| [word >> 32, word & 0xffff_ffff]);
    halves.fold(Precise::from(0.0), |sum, half| sum.shifted(32) + half as f64).shifted(-192)
}
