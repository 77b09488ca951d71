//! CSV and its relatives, as programs and spreadsheets really save them.
//!
//! The `csv` crate is not used because it never refuses: it reads `"1"2` as 12 and an unclosed
//! quote as one cell to the end of the file. Nor can it split at runs of spaces, or on many threads.

mod ambiguous;
mod cells;
mod decimal;
mod gzip;
mod header;
mod lines;
mod plain;
mod read;
mod row_format;
mod rows;
mod text;
mod unnamed;
mod write;

pub(super) use read::read;
pub(super) use write::write;

/// The most bytes in a line, with any line breaks in its quoted cells.
const MAX_LINE: usize = 4 << 20;
/// The header is among this many first lines, not counting comments and empty rows.
const MAX_TITLE_LINES: usize = 100;
/// The bytes that are read at a time. A block always holds a whole line, and the first the header.
const BLOCK: usize = 2 * MAX_LINE;
