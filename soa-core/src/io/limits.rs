//! Bounds that no real file comes near, so that a damaged or hostile one is refused early.

use super::destination::Destination;
use super::problem::Problem;

pub(super) const MAX_COLUMNS: usize = 100_000;
/// Of the groups around a column of a Parquet file.
pub(super) const MAX_DEPTH: usize = 100;

/// Numbers from a detector seldom shrink to a tenth. Only a constant shrinks to this.
const EXPANSION: u64 = 200;
const ALWAYS_ALLOWED: u64 = 256 << 20;

pub(super) fn too_many_columns() -> Problem {
    Problem::new(format!("there are more columns than the limit of {MAX_COLUMNS}"))
}

/// The memory that a read may fill. Linux grants more than it has and kills the process that then
/// uses it, so a refused allocation comes too late or never.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryLimit {
    /// The most in any table, or in a batch that is being decoded.
    pub bytes: u64,
    /// The most in each of the tables that are named in `per_row`.
    pub rows: usize,
    /// The names of tables, such as those that have a row for each row of a launch.
    pub per_row: Vec<&'static str>,
}

impl MemoryLimit {
    /// The most rows for `destination`.
    pub(super) fn rows_for(&self, destination: &Destination<'_>) -> usize {
        let rows = self.bytes / destination.table.schema().size().max(1) as u64;
        let rows = usize::try_from(rows).unwrap_or(usize::MAX);
        if self.per_row.contains(&destination.name) { rows.min(self.rows) } else { rows }
    }
}

/// How many bytes a file may decode to, if the user has said.
#[derive(Clone, Copy)]
pub(super) struct MaxDecoded(pub Option<u64>);

impl MaxDecoded {
    /// The most that `stored` bytes may become.
    pub(super) fn most(self, stored: u64) -> u64 {
        self.0.unwrap_or(ALWAYS_ALLOWED.saturating_add(stored.saturating_mul(EXPANSION)))
    }

    /// Whether `stored` bytes may become `decoded` ones.
    pub(super) fn check(self, decoded: u64, stored: u64) -> Result<(), Problem> {
        let most = self.most(stored);
        if decoded <= most {
            return Ok(());
        }
        Err(Problem::new(format!(
            "decodes to over {most} bytes, which is the limit; if it is not damaged, raise that with \
             `ReadOptions::max_decoded`"
        )))
    }
}
