//! Loops that are unrolled whatever the optimiser thinks of their size.
//!
//! An array of SIMD registers stays in registers only if every index into it is a constant.

/// The most rounds that [`unroll`] writes out.
pub(crate) const MOST_UNROLLED: usize = 128;

/// Calls `body` with `0..N`: written out up to [`MOST_UNROLLED`] rounds, as a loop beyond.
#[inline(always)]
pub fn unroll<const N: usize>(mut body: impl FnMut(usize)) {
    macro_rules! blocks {
        ($($start:literal)*) => {$(
            if const { $start < N } {
                block::<N, $start>(&mut body);
            }
        )*};
    }
    if const { N > MOST_UNROLLED } {
        for i in 0..N {
            body(i);
        }
    } else {
        blocks!(0 16 32 48 64 80 96 112);
    }
}

#[inline(always)]
fn block<const N: usize, const START: usize>(body: &mut impl FnMut(usize)) {
    macro_rules! rounds {
        ($($step:literal)*) => {$(
            if const { START + $step < N } {
                body(const { START + $step });
            }
        )*};
    }
    rounds!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}
