//! Which layout is best, as far as the times show it.

use serde::Serialize;

use super::Estimate;

/// Times within this factor tie. Two copies of one table differ by up to about as much, through
/// where they lie in memory, which no interval shows.
const TIE: f64 = 1.05;

/// A layout that is not shown to tie is behind once it is shown to take this many times as long.
/// The two bounds overlap, so that a narrow interval decides whatever the true ratio is.
const LEAD: f64 = 1.025;

/// How a layout stands to the best one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Standing {
    Best,
    Tied,
    Behind,
    /// It is shown neither to tie nor to be behind.
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Winner,
    Tie,
    Inconclusive,
}

impl Standing {
    /// Of a layout whose time over that of the best is `ratio`.
    pub(crate) fn of(ratio: &Estimate) -> Self {
        match ratio.ci95 {
            [low, high] if low >= 1.0 / TIE && high <= TIE => Self::Tied,
            [low, _] if low > LEAD => Self::Behind,
            _ => Self::Open,
        }
    }
}

impl Verdict {
    /// Nothing for fewer than two layouts.
    pub(crate) fn of(standings: &[Standing]) -> Option<Self> {
        standings.get(1)?;
        Some(match standings {
            all if all.contains(&Standing::Open) => Self::Inconclusive,
            all if all.contains(&Standing::Tied) => Self::Tie,
            _ => Self::Winner,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Estimate, Standing};

    fn standing(low: f64, high: f64) -> Standing {
        Standing::of(&Estimate { median: low.midpoint(high), ci95: [low, high] })
    }

    #[test]
    fn only_the_ends_of_the_interval_decide() {
        for (low, high, expected) in [
            (0.97, 1.05, Standing::Tied),
            (1.03, 1.04, Standing::Tied),
            (1.03, 3.0, Standing::Behind),
            (0.9, 1.1, Standing::Open),
            (0.9, 1.0, Standing::Open),
            (1.01, 4.0, Standing::Open),
        ] {
            assert_eq!(standing(low, high), expected, "{low} to {high}");
        }
    }

    #[test]
    fn no_ratio_stays_open_once_it_is_known_to_one_percent() {
        for ratio in (0..200).map(|step| 1.0 + f64::from(step) / 1000.0) {
            assert_ne!(standing(ratio - 0.01, ratio + 0.01), Standing::Open, "{ratio}");
        }
    }
}
