//! Files as tables whose types are forgotten, whole or in pieces.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use crate::io::{self, Destination, Need};
use crate::table::RawTable;
use crate::{AnyLayout, Error, ReadOptions, Schema};

/// Reads files, one after the other, into several tables at once. Each row of a file gives a row of
/// each table. The formats, and the names of columns, are those of [`Table::read_file`](crate::Table::read_file).
#[derive(Clone, Debug)]
pub struct FileReader {
    pub(super) paths: Vec<PathBuf>,
    pub(super) options: ReadOptions,
    tables: Vec<(&'static str, &'static Schema, Vec<Need>)>,
}

/// Rows that a [`FileReader`] has read.
#[non_exhaustive]
pub struct Piece {
    /// One for each of the reader's tables, all of one length.
    pub tables: Vec<RawTable>,
    /// Where the rows come from, in their order.
    pub origins: Vec<Origin>,
}

/// The rows of a [`Piece`] that come from one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Origin {
    /// The index of the file.
    pub file: usize,
    /// The rows of the piece.
    pub rows: Range<usize>,
    /// Each table and leaf that has so far been read as the start or the end of lists. Their values
    /// count on through all files.
    pub list_bounds: Vec<(usize, usize)>,
}

impl Origin {
    /// Of the rows that `destinations` have from `start` on.
    fn of(file: usize, start: usize, destinations: &[Destination<'_>]) -> Self {
        let bounds = destinations.iter().enumerate().flat_map(|(table, destination)| {
            let leaves = (0..destination.needs.len()).filter(|&leaf| destination.counts_on(leaf));
            leaves.map(move |leaf| (table, leaf))
        });
        let end = destinations.first().map_or(start, |first| first.table.len());
        Self { file, rows: start..end, list_bounds: bounds.collect() }
    }
}

impl FileReader {
    /// A reader of `paths` that has no table yet. It ignores what `options` [map](ReadOptions::map):
    /// give those leaves a [`Need::From`].
    pub fn new(paths: impl IntoIterator<Item: AsRef<Path>>, options: &ReadOptions) -> Self {
        let paths = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Self { paths, options: options.clone(), tables: Vec::new() }
    }

    /// Adds a table. Its `name` tells its columns from those of another table with the same fields.
    ///
    /// # Panics
    ///
    /// Unless there is a need for each leaf.
    #[must_use]
    pub fn table(mut self, name: &'static str, schema: &'static Schema, needs: Vec<Need>) -> Self {
        assert_eq!(needs.len(), schema.leaves().len(), "one need for each leaf of `{name}`");
        self.tables.push((name, schema, needs));
        self
    }

    /// All rows as one piece in `layout`, with an origin for each file.
    ///
    /// # Errors
    ///
    /// As [`Table::read_file`](crate::Table::read_file).
    #[cfg(feature = "inspect")]
    pub fn read(&self, layout: &AnyLayout) -> Result<Piece, Error> {
        let (mut tables, mut origins) = (self.empty(layout)?, Vec::<Origin>::new());
        let mut destinations = self.destinations(&mut tables);
        for (file, path) in self.paths.iter().enumerate() {
            io::read(path, &mut destinations, &self.options)?;
            let start = origins.last().map_or(0, |last| last.rows.end);
            origins.push(Origin::of(file, start, &destinations));
        }
        Ok(Piece { tables, origins })
    }

    /// The rows in SoA pieces of a few megabytes, each from one file. A thread decodes the next
    /// piece meanwhile, and stops after that if the iterator is dropped.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] if no thread can be started. An error of a file is the last item.
    pub fn pieces(self) -> Result<impl Iterator<Item = Result<Piece, Error>> + Send, Error> {
        self.checked_pieces(|_| Ok(()))
    }

    /// `check` is given the index of a file after each piece that is read of it, and at its end.
    pub(super) fn checked_pieces(
        self,
        check: impl Fn(usize) -> Result<(), Error> + Send + 'static,
    ) -> Result<impl Iterator<Item = Result<Piece, Error>> + Send, Error> {
        let (sender, receiver) = mpsc::sync_channel(0);
        let read = move || {
            let mut tables = self.empty(&AnyLayout::Soa)?;
            let mut destinations = self.destinations(&mut tables);
            self.paths.iter().enumerate().try_for_each(|(file, path)| {
                io::read_in_pieces(path, &mut destinations, &self.options, &mut |destinations| {
                    check(file)?;
                    destinations.iter_mut().try_for_each(|one| self.keep_selected(one))?;
                    let origins = vec![Origin::of(file, 0, destinations)];
                    let pairs = destinations.iter_mut().zip(self.empty(&AnyLayout::Soa)?);
                    let tables = pairs.map(|(full, empty)| std::mem::replace(full.table, empty));
                    let sent = sender.send(Piece { tables: tables.collect(), origins });
                    sent.map_err(|_| Error::other("nobody wants the rest"))
                })?;
                check(file)
            })
        };
        let thread = thread::Builder::new().name("soa-decode".into()).spawn(read);
        let mut thread = Some(thread.map_err(no_thread)?);
        Ok(std::iter::from_fn(move || {
            receiver.recv().ok().map(Ok).or_else(|| {
                let ended = thread.take()?.join();
                ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).err().map(Err)
            })
        }))
    }

    /// Drops the rows that a format has decoded although they are not wanted.
    fn keep_selected(&self, destination: &mut Destination<'_>) -> Result<(), Error> {
        let Destination { table, rows_seen: end, .. } = destination;
        let rows = *end - table.len() as u64..*end;
        if self.options.selection.runs(rows.clone()).eq([rows.clone()]) {
            return Ok(());
        }
        let mut kept = RawTable::with_capacity(table.schema(), AnyLayout::Soa, 0)?;
        for run in self.options.selection.runs(rows.clone()) {
            kept.append_rows(
                table,
                (run.start - rows.start) as usize..(run.end - rows.start) as usize,
            )?;
        }
        **table = kept;
        Ok(())
    }

    pub(super) fn empty(&self, layout: &AnyLayout) -> Result<Vec<RawTable>, Error> {
        let schemas = self.tables.iter().map(|&(_, schema, _)| schema);
        schemas.map(|schema| RawTable::with_capacity(schema, layout.clone(), 0)).collect()
    }

    /// All files share these, so that the bounds of lists count on through them.
    pub(super) fn destinations<'a>(&self, tables: &'a mut [RawTable]) -> Vec<Destination<'a>> {
        let pairs = self.tables.iter().zip(tables);
        pairs
            .map(|((name, _, needs), table)| Destination::new(name, table, needs.clone()))
            .collect()
    }
}

pub(super) fn no_thread(error: std::io::Error) -> Error {
    Error::out_of_host_memory(format!("no thread can be started: {error}"))
}
