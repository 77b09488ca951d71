//! The rows that are wanted of a series of files.

use std::ops::Range;

/// Evenly spaced blocks of rows. The rows are those of the tables: they count on through all files,
/// and where lists are flattened, each item is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    /// The first block.
    block: Range<u64>,
    /// From the start of one block to that of the next.
    period: u64,
    /// No row outside these is wanted.
    bounds: Range<u64>,
}

impl Default for Selection {
    /// All rows.
    fn default() -> Self {
        Self { block: 0..u64::MAX, period: u64::MAX, bounds: 0..u64::MAX }
    }
}

impl Selection {
    /// What the player with this `index` gets if blocks of `len` rows are dealt to `players` in turn.
    ///
    /// # Panics
    ///
    /// If `len` is 0, or there is no such player.
    pub fn dealt(len: u64, index: u64, players: u64) -> Self {
        assert!(len > 0 && index < players, "no player {index} of {players} gets {len} rows");
        if players == 1 {
            return Self::default();
        }
        let block = len.saturating_mul(index)..len.saturating_mul(index + 1);
        Self { block, period: len.saturating_mul(players), ..Self::default() }
    }

    /// Only those of its rows that are among `rows`.
    #[must_use]
    pub fn within(self, rows: Range<u64>) -> Self {
        Self { bounds: rows.start.max(self.bounds.start)..rows.end.min(self.bounds.end), ..self }
    }

    /// Its runs of rows among `rows`, in order. None is empty.
    pub fn runs(&self, rows: Range<u64>) -> impl Iterator<Item = Range<u64>> + use<> {
        let Self { block, period, bounds } = self.clone().within(rows);
        let runs = (bounds.start / period..).map(move |round| {
            let shifted = |row: u64| row.saturating_add(round.saturating_mul(period));
            shifted(block.start).max(bounds.start)..shifted(block.end).min(bounds.end)
        });
        runs.take_while(move |run| run.start < bounds.end).filter(|run| !run.is_empty())
    }
}
