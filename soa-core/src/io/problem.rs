//! An error that does not know its file yet.

use std::fmt::Write;
use std::io;
use std::path::Path;

use crate::Error;
use crate::visible::visible_path;

/// It is an `Error` so that it can pass through a reader. Users see what [`Problem::in_file`] makes of it.
#[derive(Debug, thiserror::Error)]
#[error("{self:?}")]
pub(super) enum Problem {
    File {
        line: Option<u64>,
        row: Option<u64>,
        column: Option<String>,
        reason: String,
    },
    /// What a sound file has that does not fit in memory.
    TooLarge(String),
    /// No fault of the file, such as a lack of memory.
    Other(Error),
}

impl Problem {
    pub(super) fn new(reason: impl Into<String>) -> Self {
        Self::File { line: None, row: None, column: None, reason: reason.into() }
    }

    pub(super) fn at_line(mut self, number: u64) -> Self {
        if let Self::File { line, .. } = &mut self {
            *line = Some(number);
        }
        self
    }

    pub(super) fn at_row(mut self, number: usize) -> Self {
        if let Self::File { row, .. } = &mut self {
            *row = Some(number as u64);
        }
        self
    }

    pub(super) fn in_column(mut self, name: &str) -> Self {
        if let Self::File { column, .. } = &mut self {
            *column = Some(name.to_owned());
        }
        self
    }

    pub(super) fn in_file(self, path: &Path) -> Error {
        match self {
            Self::File { line, row, column, reason } => {
                Error::File { path: path.to_owned(), line, row, column, reason }
            }
            Self::TooLarge(reason) => {
                Error::out_of_host_memory(format!("{} {reason}", visible_path(path)))
            }
            Self::Other(error) => error,
        }
    }

    pub(super) fn unreadable(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::new(format!("cannot be read: {error}")))
    }

    pub(super) fn unwritable(error: io::Error) -> Self {
        (error.downcast::<Error>())
            .map_or_else(|error| Self::new(format!("cannot be written: {error}")), Self::Other)
    }
}

/// Text from a file as a message shows it: in quotes, short, and with invisible characters spelt out.
pub(super) fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let start: String = text.chars().take(SHOWN).collect();
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}

/// The items with commas between them, and only a count for those after the first `shown`.
pub(super) fn listed(items: impl IntoIterator<Item = String>, shown: usize) -> String {
    let mut items = items.into_iter();
    let mut list = items.by_ref().take(shown).collect::<Vec<_>>().join(", ");
    if let more @ 1.. = items.count() {
        let _ = write!(list, " and {more} more");
    }
    list
}
