//! How many rounds of a constant loop are written out, which is worked out at compile time.

/// The most rounds of one loop that are written out.
const MOST_ROUNDS: i64 = 32;

/// The most copies of a body that nested loops make together. Compile time grows faster than this.
const MOST_COPIES: usize = 256;

/// The copies of its body that a loop makes if it writes out `rounds` rounds.
pub const fn copies(rounds: usize) -> usize {
    if rounds == 0 { 1 } else { rounds }
}

/// The least and the greatest value that an expression of constants and counters can have.
///
/// It sizes the unrolling of a triangular loop. A wrong estimate costs only speed.
#[derive(Clone, Copy)]
pub struct Interval(pub(super) i64, pub(super) i64);

#[expect(missing_docs, reason = "each is the operator of its name")]
impl Interval {
    /// A constant.
    pub const fn of(value: i64) -> Self {
        Self(value, value)
    }

    /// The counter of `self..end` or `self..=end`.
    pub const fn up_to(self, end: Self, inclusive: bool) -> Self {
        Self(self.0, end.1.saturating_sub(!inclusive as i64))
    }

    /// How many rounds to write out for a counter with these values, in a loop of which the loops
    /// around it already make `copies` copies.
    pub const fn rounds(self, copies: usize) -> usize {
        match self.1.saturating_sub(self.0).saturating_add(1) {
            rounds @ 0..=MOST_ROUNDS if rounds as usize * copies <= MOST_COPIES => rounds as usize,
            _ => 0,
        }
    }

    pub const fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0), self.1.saturating_add(other.1))
    }

    pub const fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.1), self.1.saturating_sub(other.0))
    }

    pub const fn mul(self, other: Self) -> Self {
        Self(self.0.saturating_mul(other.0), self.1.saturating_mul(other.1))
    }

    pub const fn div(self, other: Self) -> Self {
        if other.0 > 0 && other.1 > 0 { Self(self.0 / other.1, self.1 / other.0) } else { self }
    }
}

#[cfg(test)]
mod tests {
    use super::Interval;

    #[test]
    fn a_triangle_is_unrolled_but_not_a_large_square() {
        let counter = |end| Interval::of(0).up_to(end, false);
        let outer = counter(Interval::of(5));
        assert_eq!(counter(outer.add(Interval::of(1))).rounds(outer.rounds(1)), 5);
        let outer = counter(Interval::of(23));
        assert_eq!((outer.rounds(1), outer.rounds(23)), (23, 0));
    }
}
