//! Files as batches.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};

use crate::io::{self, Destination, Need};
use crate::table::RawTable;
use crate::{AnyLayout, Error, Layout, ReadOptions, Record, Schema, Table};

/// The rows of a file, as [`Table::read_file`] reads them, in tables of `rows` rows and a last one
/// that may be shorter. A thread decodes a few megabytes ahead.
///
/// An error is the last item. Some of the rows before its cause may not have been given.
///
/// # Panics
///
/// If `rows` is 0.
pub fn read_batches<T: Record, L: Layout + Default>(
    path: impl AsRef<Path>,
    rows: usize,
    options: &ReadOptions,
) -> impl Iterator<Item = Result<Table<T, L>, Error>> + Send + 'static {
    assert!(rows > 0, "a batch has at least one row");
    let schema = Schema::of::<T>();
    let pieces = io::needs_of(schema, options).and_then(|needs| {
        let wanted = vec![(schema.name(), schema, needs)];
        Pieces::read(vec![path.as_ref().into()], wanted, options, |_, _| Ok(()))
    });
    let mut rest = Some(pieces.map(Recut::new));
    std::iter::from_fn(move || {
        let batch = rest.take()?.and_then(|mut pieces| {
            let mut table = RawTable::with_capacity(schema, L::default().to_any(), 0)?;
            if pieces.visit(rows, |tables, rows| table.append_rows(&tables[0], rows))? == 0 {
                return Ok(None);
            }
            rest = Some(Ok(pieces));
            Ok(Some(Table::from_raw(table, L::default())))
        });
        batch.transpose()
    })
}

pub(super) fn no_thread(error: std::io::Error) -> Error {
    Error::out_of_host_memory(format!("no thread can be started: {error}"))
}

/// The rows of some files, one after the other, in whatever pieces their readers make. Dropping it
/// ends the reading after the current piece.
pub(crate) struct Pieces {
    receiver: Receiver<Vec<RawTable>>,
    thread: Option<JoinHandle<Result<(), Error>>>,
}

impl Pieces {
    /// Each piece has a table for each of `wanted`: its name, its record and its needs. `adjust` sees
    /// it first, with the number and the path of its file.
    pub(crate) fn read(
        paths: Vec<PathBuf>,
        wanted: Vec<(&'static str, &'static Schema, Vec<Need>)>,
        options: &ReadOptions,
        adjust: impl Fn((usize, &Path), &mut [Destination<'_>]) -> Result<(), Error> + Send + 'static,
    ) -> Result<Self, Error> {
        let ((sender, receiver), options) = (mpsc::sync_channel(0), options.clone());
        let empty = |schema| RawTable::with_capacity(schema, AnyLayout::Soa, 0);
        let read = move || {
            let mut tables: Vec<_> =
                wanted.iter().map(|&(_, schema, _)| empty(schema)).collect::<Result<_, _>>()?;
            let targets = wanted.into_iter().zip(&mut tables);
            let mut targets = Vec::from_iter(
                targets.map(|((name, _, needs), table)| Destination::new(name, table, needs)),
            );
            let take = |targets: &mut [Destination<'_>]| {
                let piece = targets
                    .iter_mut()
                    .map(|t| Ok(std::mem::replace(t.table, empty(t.table.schema())?)));
                let piece = piece.collect::<Result<_, Error>>()?;
                sender.send(piece).map_err(|_| Error::other("nobody wants the rest"))
            };
            paths.iter().enumerate().try_for_each(|(nth, path)| {
                io::read_in_pieces(path, &mut targets, &options, &mut |targets| {
                    adjust((nth, path), targets).and_then(|()| take(targets))
                })
            })
        };
        let thread =
            thread::Builder::new().name("soa-decode".into()).spawn(read).map_err(no_thread)?;
        Ok(Self { receiver, thread: Some(thread) })
    }
}

impl Iterator for Pieces {
    type Item = Result<Vec<RawTable>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.receiver.recv().ok().map(Ok).or_else(|| {
            let ended = self.thread.take()?.join();
            ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).err().map(Err)
        })
    }
}

/// Pieces whose tables are of one length, taken in other lengths.
pub(crate) struct Recut<I> {
    pieces: I,
    held: Vec<RawTable>,
    left: Range<usize>,
}

impl<I: Iterator<Item = Result<Vec<RawTable>, Error>>> Recut<I> {
    pub(crate) fn new(pieces: I) -> Self {
        Self { pieces, held: Vec::new(), left: 0..0 }
    }

    /// Shows the next `count` rows to `visit`, a piece at a time, and counts them. Fewer are the last.
    pub(crate) fn visit(
        &mut self,
        count: usize,
        mut visit: impl FnMut(&[RawTable], Range<usize>) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let mut seen = 0;
        while seen < count {
            if self.left.is_empty() {
                self.held.clear();
                let Some(piece) = self.pieces.next() else { break };
                self.held = piece?;
                self.left = 0..self.held.first().map_or(0, RawTable::len);
            }
            let len = self.left.len().min(count - seen);
            visit(&self.held, self.left.start..self.left.start + len)?;
            self.left.start += len;
            seen += len;
        }
        Ok(seen)
    }
}
