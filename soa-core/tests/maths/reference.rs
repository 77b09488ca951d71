//! The elementary functions to some 90 bits, from their Taylor series.
//!
//! The arguments are finite, not zero, and within the function's domain.

use super::double_double::{Precise, exponent, shifted};
use super::quarter_turns::reduce;

const ONE: Precise = Precise(1.0, 0.0);
const LN_2: Precise = Precise(std::f64::consts::LN_2, 2.3190468138462996e-17);

/// Below this, a function with slope 1 at zero is its argument.
const TINY: f64 = 1e-20;

/// A size times a power of two, so that it keeps its bits where an `f64` would be subnormal.
#[derive(Clone, Copy, Debug)]
pub struct Size(pub Precise, pub i32);

impl From<Precise> for Size {
    fn from(x: Precise) -> Self {
        let k = exponent(x.0);
        Self(if x.0 < 0.0 { -x } else { x }.shifted(-k), k)
    }
}

/// `(k, p)` with `e^x = 2^k (1 + p)`. Any `x` beyond 1,000 gives overflow or zero.
fn exp_parts(x: Precise) -> (i32, Precise) {
    let x = if x.0.abs() < 1000.0 { x } else { 1000f64.copysign(x.0).into() };
    let k = (x.0 / LN_2.0).round();
    let r = x - LN_2 * k;
    (k as i32, (2..22).rev().fold(ONE, |sum, n| sum * r / f64::from(n) + 1.0) * r)
}

fn exp_of(x: Precise) -> Size {
    let (k, p) = exp_parts(x);
    Size(p + 1.0, k)
}

fn exp_less_one(x: f64) -> Precise {
    let (k, p) = exp_parts(x.into());
    p.shifted(k) + (ONE.shifted(k) - 1.0)
}

fn ln_of(x: Precise) -> Precise {
    let k = x.0.log2().round();
    let m = x.shifted(-k as i32);
    let s = (m - 1.0) / (m + 1.0);
    let terms = (0..19).rev().map(|n| ONE / f64::from(2 * n + 1));
    LN_2 * k + terms.fold(Precise::from(0.0), |sum, term| sum * s * s + term) * s * 2.0
}

fn sin_cos(angle: f64) -> (Precise, Precise) {
    let (turns, r) = reduce(angle);
    let series = |first: i32| {
        let steps = (0..14).rev().map(|n| f64::from((2 * n + first) * (2 * n + first + 1)));
        steps.fold(ONE, |sum, step| ONE - sum * r * r / step)
    };
    (0..turns).fold((series(2) * r, series(1)), |(sin, cos), _| (cos, -sin))
}

/// One step of Newton's method from the system's angle, for `y ≥ 0`.
fn angle(y: Precise, x: Precise) -> Size {
    let (of_y, of_x) = (Size::from(y), Size::from(x));
    if y.0 / x.0 < TINY && x.0 > 0.0 {
        return Size(of_y.0 / of_x.0, of_y.1 - of_x.1);
    }
    let k = of_y.1.max(of_x.1);
    let (y, x) = (y.shifted(-k), x.shifted(-k));
    let rough = y.0.atan2(x.0);
    let (sin, cos) = sin_cos(rough);
    ((y * cos - x * sin) / (x * cos + y * sin) + rough).into()
}

/// The size of a function that is odd, with slope 1 at zero.
fn odd(x: f64, function: impl Fn(f64) -> Size) -> Size {
    if x.abs() < TINY { Precise::from(x).into() } else { function(x.abs()) }
}

fn other_side(x: f64) -> Precise {
    ((ONE - x) * (ONE + x)).sqrt()
}

pub fn sin(x: f64) -> Size {
    odd(x, |x| sin_cos(x).0.into())
}

pub fn cos(x: f64) -> Size {
    sin_cos(x.abs()).1.into()
}

pub fn tan(x: f64) -> Size {
    odd(x, |x| {
        let (sin, cos) = sin_cos(x);
        (sin / cos).into()
    })
}

pub fn asin(x: f64) -> Size {
    angle(x.abs().into(), other_side(x))
}

pub fn acos(x: f64) -> Size {
    angle(other_side(x), x.into())
}

pub fn atan(x: f64) -> Size {
    atan2(x, 1.0)
}

pub fn atan2(y: f64, x: f64) -> Size {
    angle(y.abs().into(), x.into())
}

pub fn exp(x: f64) -> Size {
    exp_of(x.into())
}

pub fn exp2(x: f64) -> Size {
    powf(2.0, x)
}

pub fn ln(x: f64) -> Size {
    ln_of(x.into()).into()
}

pub fn log2(x: f64) -> Size {
    (ln_of(x.into()) / LN_2).into()
}

pub fn log10(x: f64) -> Size {
    (ln_of(x.into()) / ln_of(10.0.into())).into()
}

pub fn powf(x: f64, y: f64) -> Size {
    exp_of(ln_of(x.abs().into()) * y.clamp(-1e30, 1e30))
}

pub fn sinh(x: f64) -> Size {
    odd(x, |x| {
        let e = exp_less_one(x.min(40.0));
        if x < 40.0 { ((e + e / (e + 1.0)) * 0.5).into() } else { cosh(x) }
    })
}

pub fn cosh(x: f64) -> Size {
    let Size(rising, k) = exp(x.abs());
    Size(rising + (ONE / rising).shifted(-2 * k), k - 1)
}

pub fn tanh(x: f64) -> Size {
    odd(x, |x| {
        let e = exp_less_one(2.0 * x.min(40.0));
        (e / (e + 2.0)).into()
    })
}

/// Next to zero, a logarithm of `1 + x` would not have the bits.
fn cubic(x: f64, coefficient: f64) -> Size {
    (Precise::from(x) + coefficient * x * x * x).into()
}

pub fn asinh(x: f64) -> Size {
    odd(x, |x| match x {
        ..1e-6 => cubic(x, -1.0 / 6.0),
        1e20.. => (ln_of(x.into()) + LN_2).into(),
        _ => ln_of((Precise::from(x) * x + 1.0).sqrt() + x).into(),
    })
}

pub fn atanh(x: f64) -> Size {
    odd(x, |x| match x {
        ..1e-6 => cubic(x, 1.0 / 3.0),
        _ => (ln_of((ONE + x) / (ONE - x)) * 0.5).into(),
    })
}

pub fn hypot(x: f64, y: f64) -> Size {
    let k = exponent(x).max(exponent(y));
    let (x, y) = (shifted(x, -k), shifted(y, -k));
    Size((Precise::from(x) * x + Precise::from(y) * y).sqrt(), k)
}

pub fn exp_m1(x: f64) -> Size {
    match x {
        _ if x.abs() < TINY => Precise::from(x).into(),
        100.0.. => exp(x),
        _ => exp_less_one(x.max(-100.0)).into(),
    }
}

pub fn ln_1p(x: f64) -> Size {
    if x.abs() < 1e-9 {
        return (Precise::from(x) + x * x * (x / 3.0 - 0.5)).into();
    }
    ln_of(ONE + x).into()
}

pub fn acosh(x: f64) -> Size {
    match x {
        1e20.. => (ln_of(x.into()) + LN_2).into(),
        _ => ln_of(((ONE + x) * (-ONE + x)).sqrt() + x).into(),
    }
}

/// One step of Newton's method from the system's root.
pub fn cbrt(x: f64) -> Size {
    let k = exponent(x).div_euclid(3);
    let y = shifted(x.abs(), -3 * k);
    let rough = Precise::from(y.cbrt());
    Size(rough + (Precise::from(y) - rough * rough * rough) / (rough * rough * 3.0), k)
}
