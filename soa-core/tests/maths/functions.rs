//! For each elementary function: where to try it, and how far off a result is.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use rand::RngExt;
use soa_core::Real;

use super::double_double::{exponent, shifted};
use super::reference::{self, Size};
use crate::support::Rng;

/// The limits of `f32` or `f64`, as powers of two.
#[derive(Clone, Copy)]
pub struct Format {
    fraction: i32,
    least_normal: i32,
    overflow: i32,
}

impl Format {
    pub fn of<R: Real>() -> Self {
        let [epsilon, least, most] =
            [R::EPSILON, R::MIN_POSITIVE, R::MAX].map(|x| exponent(x.to_f64()));
        Self { fraction: -epsilon, least_normal: least, overflow: most + 1 }
    }
}

/// A source of arguments.
pub struct Draw(pub Rng, pub Format);

impl Draw {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    /// Either sign, and each of these exponents equally often.
    fn sized(&mut self, low: i32, high: i32) -> f64 {
        let size = shifted(self.between(1.0, 2.0), self.0.random_range(low..high));
        if self.0.random() { size } else { -size }
    }

    fn any(&mut self) -> f64 {
        self.sized(self.1.least_normal - self.1.fraction, self.1.overflow)
    }

    fn near(&mut self, x: f64) -> f64 {
        x * (1.0 + self.sized(-self.1.fraction - 2, -1))
    }

    /// Mostly within `range` of zero, where errors are largest, but also of any size.
    fn around_zero(&mut self, range: f64) -> f64 {
        match self.0.random_range(0..8) {
            0 => self.any(),
            1 => self.sized(-self.1.fraction, self.1.fraction + 10),
            2 => self.near(1.0),
            _ => self.between(-range, range),
        }
    }

    fn angle(&mut self) -> f64 {
        let turns = self.sized(0, 24).round();
        if self.0.random_ratio(1, 8) { turns * FRAC_PI_2 } else { self.around_zero(10.0) }
    }

    /// A logarithm to the base `e^unit`, of a number from underflow to overflow.
    fn logarithm(&mut self, unit: f64) -> f64 {
        let range = f64::from(self.1.overflow + self.1.fraction + 2) * 2f64.ln() / unit;
        if self.0.random() { self.between(-range, range) } else { self.around_zero(3.0) }
    }

    fn positive(&mut self) -> f64 {
        self.around_zero(3.0).abs()
    }

    fn above_one(&mut self) -> f64 {
        if self.0.random() { self.near(1.0) } else { 1.0 + self.positive() }
    }

    /// The logarithm's error counts most where its series is longest, and the power is extreme.
    fn power(&mut self) -> [f64; 2] {
        let x = if self.0.random_ratio(1, 4) { self.near(SQRT_2) } else { self.positive() };
        let y = self.logarithm(1.0) / x.ln();
        if self.0.random_ratio(1, 4) { [-x, y.round()] } else { [x, y] }
    }

    fn whole_power(&mut self) -> [f64; 2] {
        if self.0.random() {
            let n = self.0.random_range(-6..=8);
            return [
                self.logarithm(f64::from(n).abs().max(1.0)).exp() * self.sized(0, 1),
                n.into(),
            ];
        }
        self.power()
    }

    fn sides(&mut self) -> [f64; 2] {
        let x = if self.0.random() { self.any() } else { self.sized(-2, 2) };
        [x, x * self.around_zero(3.0)]
    }
}

pub struct Function {
    pub name: &'static str,
    pub binary: bool,
    pub draw: fn(&mut Draw) -> [f64; 2],
    /// Gives the sign, and the special cases.
    system: fn(f64, f64) -> f64,
    size: fn(f64, f64) -> Size,
}

macro_rules! function {
    ($name:ident(x), |$draw:ident| $x:expr) => {
        Function {
            name: stringify!($name),
            binary: false,
            draw: |$draw| [$x, 1.0],
            system: |x, _| x.$name(),
            size: |x, _| reference::$name(x),
        }
    };
    ($name:ident(x, y), $draw:expr) => {
        Function {
            name: stringify!($name),
            binary: true,
            draw: $draw,
            system: f64::$name,
            size: reference::$name,
        }
    };
}

/// In the order of the test kernel's results.
pub const FUNCTIONS: [Function; 24] = [
    function!(sin(x), |draw| draw.angle()),
    function!(cos(x), |draw| draw.angle()),
    function!(tan(x), |draw| draw.angle()),
    function!(asin(x), |draw| draw.around_zero(1.0)),
    function!(acos(x), |draw| draw.around_zero(1.0)),
    function!(atan(x), |draw| draw.around_zero(2.0)),
    function!(exp(x), |draw| draw.logarithm(1.0)),
    function!(exp2(x), |draw| draw.logarithm(2f64.ln())),
    function!(ln(x), |draw| draw.positive()),
    function!(log2(x), |draw| draw.positive()),
    function!(log10(x), |draw| draw.positive()),
    function!(sinh(x), |draw| draw.logarithm(1.0)),
    function!(cosh(x), |draw| draw.logarithm(1.0)),
    function!(tanh(x), |draw| draw.around_zero(2.0)),
    function!(asinh(x), |draw| draw.around_zero(4.0)),
    function!(atanh(x), |draw| draw.around_zero(1.0)),
    function!(atan2(x, y), Draw::sides),
    function!(hypot(x, y), Draw::sides),
    function!(powf(x, y), Draw::power),
    Function { name: "powi", ..function!(powf(x, y), Draw::whole_power) },
    function!(cbrt(x), |draw| draw.around_zero(8.0)),
    function!(acosh(x), |draw| draw.above_one()),
    function!(ln_1p(x), |draw| draw.around_zero(2.0)),
    function!(exp_m1(x), |draw| draw.logarithm(1.0)),
];

/// What a function must give.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    pub system: f64,
    /// `None` in a special case, where only the system's result will do.
    size: Option<Size>,
}

impl Function {
    pub fn expected(&self, x: f64, y: f64) -> Expected {
        let system = (self.system)(x, y);
        let at_edge = |x: f64| x == 0.0 || !x.is_finite();
        let special = at_edge(x) || at_edge(y) || system.is_nan();
        let zero_or_pole = x.abs() == 1.0 && y == 1.0 && at_edge(system);
        Expected { system, size: (!special && !zero_or_pole).then(|| (self.size)(x, y)) }
    }
}

impl Expected {
    pub fn is_special(self) -> bool {
        self.size.is_none()
    }

    /// In units of the spacing of `R` at the true value. A wrong sign or special case is infinite.
    pub fn error<R: Real>(self, found: R) -> f64 {
        let (found, format) = (found.to_f64(), Format::of::<R>());
        if found.is_nan() || self.system.is_nan() {
            return if found.is_nan() == self.system.is_nan() { 0.0 } else { f64::INFINITY };
        }
        let same_sign = found.is_sign_negative() == self.system.is_sign_negative();
        let Some(Size(size, k)) = self.size.filter(|_| same_sign) else {
            let same = found.to_bits() == R::lit(self.system).to_f64().to_bits();
            return if same { 0.0 } else { f64::INFINITY };
        };
        let binade = k + exponent(if size.1 < 0.0 { size.0.next_down() } else { size.0 });
        if binade >= format.overflow {
            return if found.is_infinite() { 0.0 } else { f64::INFINITY };
        }
        let ulp = binade.max(format.least_normal) - format.fraction;
        // Infinity stands where the next power of two would.
        let steps = match found.is_infinite() {
            true => shifted(1.0, format.overflow - ulp),
            false => shifted(found.abs(), -ulp),
        };
        let error = (size.shifted(k - ulp) - steps).0.abs();
        if error.is_nan() { f64::INFINITY } else { error }
    }
}

/// Zeros, limits, and the numbers at which a function changes its method or its meaning.
pub fn edges<R: Real>() -> Vec<f64> {
    let [least, most, step] = [R::MIN_POSITIVE, R::MAX, R::EPSILON].map(R::to_f64);
    let limits = [0.0, least * step, least / 3.0, least, least.sqrt(), most.sqrt(), most];
    let whole = [2.0, 3.0, 4.0, 5.0, 1.0 / step + 1.0, 2.0 / step];
    let overflows = [most.ln(), most.ln() + 0.69, most.log2(), (least * step).ln()];
    let others = [0.5, 0.625, 1.0 - step / 2.0, 1.0, 1.0 + step, 2.5, 6400.0, 6.5e6];
    // The `f32` and the `f64` that are nearest to a multiple of π/2.
    let turns = [shifted(16367173.0, 72), shifted(6381956970095103.0, 797)];
    // Where a search of every `f32` of ordinary size found more error than the samples do.
    let hard =
        [0.36469573, 0.4550381, 0.5061043, 0.55491596, 1.1332992, 1.3988284, 2.3563104, 7.976919];
    let sizes =
        [&limits[..], &whole, &overflows, &others, &turns, &hard, &[f64::INFINITY]].concat();
    sizes.into_iter().flat_map(|x| [x, -x]).chain([f64::NAN]).collect()
}
