//! Bounds that no real file comes near, so that a damaged or hostile one is refused early.

use super::problem::Problem;

pub(super) const MAX_COLUMNS: usize = 100_000;

/// Numbers from a detector seldom shrink to a tenth. Only a constant shrinks to this.
const EXPANSION: u64 = 200;
const ALWAYS_ALLOWED: u64 = 256 << 20;

pub(super) fn too_many_columns() -> Problem {
    Problem::new(format!("there are more columns than the limit of {MAX_COLUMNS}"))
}

/// How many bytes a file may decode to, if the user has said.
#[derive(Clone, Copy)]
pub(super) struct MaxDecoded(pub Option<u64>);

impl MaxDecoded {
    /// Whether `stored` bytes may become `decoded` ones.
    pub(super) fn check(self, decoded: u64, stored: u64) -> Result<(), Problem> {
        let most =
            self.0.unwrap_or(ALWAYS_ALLOWED.saturating_add(stored.saturating_mul(EXPANSION)));
        if decoded <= most {
            return Ok(());
        }
        Err(Problem::new(format!(
            "decodes to over {most} bytes, which is the limit; if it is not damaged, raise that with \
             --max-decoded, or `ReadOptions::max_decoded`"
        )))
    }
}
