//! Opening a file to read.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use super::format::Format;
use super::location::split_dataset;
use super::problem::{Problem, quoted};

/// So many bytes tell the format and the encoding.
pub(super) const START: usize = 16;

/// An open file, which may be a pipe.
pub(super) struct Input {
    pub format: Format,
    pub path: PathBuf,
    /// What follows the `:` of `file.root:tree`.
    pub tree: Option<String>,
    /// In bytes, or 0 if unknown.
    pub size: u64,
    /// The bytes that were taken from `rest` to tell the format.
    start: Vec<u8>,
    rest: File,
}

impl Input {
    pub(super) fn open(given: &Path) -> Result<Self, Problem> {
        let (path, tree) = split_dataset(given);
        let tree = tree.map(str::to_owned);
        if path.is_dir() {
            return Err(Problem::new("is a folder; give the name of a file"));
        }
        let rest = File::open(path).map_err(Problem::unreadable)?;
        let mut start = Vec::new();
        (&rest).take(START as u64).read_to_end(&mut start).map_err(Problem::unreadable)?;
        let format = Format::starting_with(&start);
        match (format, Format::named(path), &tree) {
            (Format::Root, ..) => {}
            (_, _, Some(tree)) => {
                let (name, tree) = (format.name().0, quoted(tree));
                return Err(Problem::new(format!(
                    "is {name}, which has no tree {tree}; leave that out"
                )));
            }
            // A CSV file of any name is read, so this is only for what cannot be one.
            (
                Format::Csv { is_gzipped: false, .. },
                named @ (Format::Parquet | Format::Arrow { .. } | Format::Root),
                _,
            ) if start.len() < 8
                || start.contains(&0) && encoding_rs::Encoding::for_bom(&start).is_none() =>
            {
                return Err(Problem::new(format!(
                    "does not start as {} does, so it is damaged",
                    named.name().0
                )));
            }
            _ => {}
        }
        let size = rest.metadata().map_err(Problem::unreadable)?.len();
        Ok(Self { format, path: path.to_owned(), tree, size, start, rest })
    }

    /// All its bytes, in order.
    pub(super) fn into_stream(self) -> impl Read {
        Cursor::new(self.start).chain(self.rest)
    }

    /// The file and its size, for a format that is read out of order. A pipe is first copied.
    pub(super) fn into_seekable(self) -> Result<(File, u64), Problem> {
        if self.rest.metadata().map_err(Problem::unreadable)?.is_file() {
            return Ok((self.rest, self.size));
        }
        let copy = || {
            let mut file = tempfile::tempfile()?;
            std::io::copy(&mut self.into_stream(), &mut file).map(|size| (file, size))
        };
        copy().map_err(|error| {
            Problem::new(format!("is a pipe, and cannot be copied to a temporary file: {error}"))
        })
    }
}
