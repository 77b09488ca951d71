//! Why a file, a dataset or a column could not be read.

use std::fmt::Display;

/// The result of reading a ROOT file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file, a dataset or a column could not be read. No message names the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file does not start as ROOT files do.
    #[error("not a ROOT file")]
    NotRoot,
    /// The file contradicts itself, fails a checksum or ends early.
    #[error("damaged or truncated: {0}")]
    Damaged(String),
    /// The file may well be sound, but this crate does not read that part of it.
    #[error("{0}")]
    Unsupported(String),
    /// The file has no dataset with this path.
    #[error("there is no TTree or RNTuple \"{0}\"")]
    NotFound(String),
    /// A read would go over its [limit](crate::ColumnReader::set_limit).
    #[error("reading needs {needed} bytes or more, and the limit is {limit}")]
    TooLarge {
        /// The bytes that the read was known to need when it stopped.
        needed: u64,
        /// The bytes that it was allowed.
        limit: u64,
    },
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn damaged(cause: impl Into<String>) -> Self {
        Self::Damaged(cause.into())
    }

    pub(crate) fn unsupported(cause: impl Into<String>) -> Self {
        Self::Unsupported(cause.into())
    }

    /// Says where in the file the error is.
    pub(crate) fn within(self, place: impl Display) -> Self {
        match self {
            Self::Damaged(cause) => Self::Damaged(format!("{place}: {cause}")),
            Self::Unsupported(cause) => Self::Unsupported(format!("{place}: {cause}")),
            other => other,
        }
    }
}

/// Refuses to allocate `needed` bytes if that is over `limit`.
pub(crate) fn check_limit(needed: u64, limit: u64) -> Result<usize> {
    let limit = limit.min(isize::MAX as u64);
    if needed > limit { Err(Error::TooLarge { needed, limit }) } else { Ok(needed as usize) }
}
