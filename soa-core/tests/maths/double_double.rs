//! Arithmetic with some 100 bits, as the sum of two `f64`s.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// The second is less than an ULP of the first.
#[derive(Clone, Copy, Debug)]
pub struct Precise(pub f64, pub f64);

/// `x · 2^k`.
pub fn shifted(x: f64, k: i32) -> f64 {
    let (k, third) = (k.clamp(-3000, 3000), k.clamp(-3000, 3000) / 3);
    x * 2f64.powi(third) * 2f64.powi(third) * 2f64.powi(k - 2 * third)
}

/// `⌊log2 |x|⌋`.
pub fn exponent(x: f64) -> i32 {
    match (x.abs().to_bits() >> 52) as i32 {
        0 => x.abs().to_bits().max(1).ilog2() as i32 - 1074,
        biased => biased - 1023,
    }
}

impl Precise {
    fn sum(a: f64, b: f64) -> Self {
        let (large, small) = if a.abs() > b.abs() { (a, b) } else { (b, a) };
        Self(a + b, (large - (a + b)) + small)
    }

    pub fn shifted(self, k: i32) -> Self {
        Self(shifted(self.0, k), shifted(self.1, k))
    }

    pub fn sqrt(self) -> Self {
        let root = Self::from(self.0.sqrt());
        if root.0 == 0.0 { root } else { root + (self - root * root).0 / (2.0 * root.0) }
    }
}

impl From<f64> for Precise {
    fn from(x: f64) -> Self {
        Self(x, 0.0)
    }
}

impl Neg for Precise {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl<T: Into<Self>> Add<T> for Precise {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        let Self(most, lost) = Self::sum(self.0, other.0);
        Self::sum(most, lost + (self.1 + other.1))
    }
}

impl<T: Into<Self>> Sub<T> for Precise {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Self>> Mul<T> for Precise {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        let most = self.0 * other.0;
        Self::sum(most, self.0.mul_add(other.0, -most) + (self.0 * other.1 + self.1 * other.0))
    }
}

impl<T: Into<Self>> Div<T> for Precise {
    type Output = Self;

    fn div(self, other: T) -> Self {
        let other = other.into();
        let most = self.0 / other.0;
        Self::sum(most, (self - other * most).0 / other.0)
    }
}
