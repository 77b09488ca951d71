//! The two formats of 16-bit floats, for code that has only a leaf's bits.

/// How the 15 bits after the sign are shared between the exponent and the fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HalfFormat {
    fraction_bits: u32,
}

impl HalfFormat {
    pub(crate) const F16: Self = Self { fraction_bits: 10 };
    pub(crate) const BF16: Self = Self { fraction_bits: 7 };

    /// The bits of +∞. Those of a NaN are more, apart from its sign.
    #[inline]
    pub(crate) const fn infinity(self) -> u16 {
        0x7fff >> self.fraction_bits << self.fraction_bits
    }

    const fn bias(self) -> i32 {
        (self.infinity() >> (self.fraction_bits + 1)) as i32
    }

    /// The number that has these bits.
    pub(crate) fn value(self, bits: u16) -> f32 {
        let (sign, size) = (u32::from(bits & 0x8000) << 16, bits & 0x7fff);
        if size >= self.infinity() {
            let fraction = u32::from(size - self.infinity()) << (23 - self.fraction_bits);
            return f32::from_bits(sign | f32::INFINITY.to_bits() | fraction);
        }
        let field = (size >> self.fraction_bits).max(1);
        let steps = size - ((field - 1) << self.fraction_bits);
        let step = power_of_two(i32::from(field) - self.bias() - self.fraction_bits as i32);
        f32::from_bits(sign | ((f64::from(steps) * step) as f32).to_bits())
    }

    /// The bits of the number nearest to `x`, with ties to even. `half::f16::from_f64` rounds twice.
    pub(crate) fn nearest(self, x: f64) -> u16 {
        let (sign, size) = ((x.to_bits() >> 48) as u16 & 0x8000, x.abs());
        if x.is_nan() {
            let top = (size.to_bits() >> (52 - self.fraction_bits)) as u16 & 0x7fff;
            return sign | top | self.infinity() | 1 << (self.fraction_bits - 1);
        }
        let exponent = ((size.to_bits() >> 52) as i32 - 1023).max(1 - self.bias());
        if exponent > self.bias() {
            return sign | self.infinity();
        }
        let steps = (size * power_of_two(self.fraction_bits as i32 - exponent)).round_ties_even();
        // The leading 1 of the steps adds to the exponent, and so does a carry.
        sign | ((((exponent + self.bias() - 1) as u16) << self.fraction_bits) + steps as u16)
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}
