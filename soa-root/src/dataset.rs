//! A TTree or an RNTuple, and the reader of one of its columns.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::batch::Batch;
use crate::column::{Column, Shape};
use crate::error::{Error, Result};

/// What a format knows of where its columns are. It is only asked about those that have a shape,
/// and about entries that exist.
pub(crate) trait Storage: Send + Sync {
    fn size(&self, column: usize, entries: Range<u64>) -> Size;

    fn decoder(self: Arc<Self>, column: usize) -> Result<Box<dyn Decoder>>;
}

/// A format's reader of one column. It keeps its last basket or page.
pub(crate) trait Decoder: Send {
    /// Appends to `batch`, which has just been reset. This may follow a read that failed.
    fn decode(&mut self, request: &Request, batch: &mut Batch) -> Result<()>;
}

pub(crate) struct Request {
    /// At least one, and all exist.
    pub(crate) entries: Range<u64>,
    /// Whether the values are wanted as well as the offsets.
    pub(crate) with_values: bool,
    /// The most bytes that a basket or page may take. The batch checks its own.
    pub(crate) limit: u64,
}

/// The uncompressed bytes of the baskets or pages that hold some entries of a column, as the file
/// claims them. They are for planning: a [limit](ColumnReader::set_limit) is what bounds a read.
/// A tree only has each branch's total, so for a part of one they are estimates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Of them all. Packed numbers and offsets take more bytes in a [`Batch`].
    pub total: u64,
    /// Of those that a reader holds at one time.
    pub held: u64,
}

/// A TTree or an RNTuple. It keeps its file open.
#[derive(Clone)]
pub struct Dataset {
    clusters: Arc<[u64]>,
    columns: Arc<[Column]>,
    storage: Arc<dyn Storage>,
}

impl Dataset {
    /// `starts` has the first entries of the clusters, in any order.
    pub(crate) fn new(
        entries: u64,
        mut starts: Vec<u64>,
        columns: Vec<Column>,
        storage: Arc<dyn Storage>,
    ) -> Self {
        starts.retain(|&start| start < entries);
        starts.extend([0, entries]);
        starts.sort_unstable();
        starts.dedup();
        Self { clusters: starts.into(), columns: columns.into(), storage }
    }

    /// The number of entries.
    pub fn entries(&self) -> u64 {
        self.clusters[self.clusters.len() - 1]
    }

    /// The entries at which all columns start a new basket or page, rising from 0 to
    /// [`entries`](Self::entries). Readers that divide the work there decompress nothing twice.
    pub fn clusters(&self) -> &[u64] {
        &self.clusters
    }

    /// All columns in the file's order, with those that are not read.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The index of the first column called `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// How large `entries` of a column are. One that is not read has a size of zero.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn size(&self, column: usize, entries: Range<u64>) -> Size {
        let entries = entries.start..entries.end.min(self.entries());
        if self.columns[column].shape.is_err() || entries.is_empty() {
            return Size::default();
        }
        self.storage.size(column, entries)
    }

    /// A reader of one column, or [`Error::Unsupported`] with its name and type.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn reader(&self, column: usize) -> Result<ColumnReader> {
        let Column { name, type_name, shape, .. } = &self.columns[column];
        let place = format!("column \"{name}\" ({type_name})");
        let shape = shape.clone().map_err(|reason| Error::Unsupported(reason).within(&place))?;
        let decoder = self.storage.clone().decoder(column).map_err(|error| error.within(&place))?;
        Ok(ColumnReader { place, shape, entries: self.entries(), limit: u64::MAX, decoder })
    }
}

impl fmt::Debug for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Dataset({} entries, {} columns)", self.entries(), self.columns.len())
    }
}

/// Decodes ranges of one column. Each thread can have its own.
///
/// Ranges may come in any order. If each starts where the last ended, nothing is decompressed twice.
pub struct ColumnReader {
    place: String,
    shape: Shape,
    entries: u64,
    limit: u64,
    decoder: Box<dyn Decoder>,
}

impl ColumnReader {
    /// What each entry holds.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Makes a read fail with [`Error::TooLarge`] before its batch, or one basket or page, takes
    /// more than `bytes`. Without a limit, a read takes what the data really decompresses to.
    pub fn set_limit(&mut self, bytes: u64) {
        self.limit = bytes;
    }

    /// Puts the values and offsets of `entries` in place of what `batch` holds.
    ///
    /// # Panics
    ///
    /// If the dataset has no such entries.
    pub fn read(&mut self, entries: Range<u64>, batch: &mut Batch) -> Result<()> {
        self.decode(entries, true, batch)
    }

    /// The same as [`read`](Self::read), but leaves the batch without values.
    pub fn read_offsets(&mut self, entries: Range<u64>, batch: &mut Batch) -> Result<()> {
        self.decode(entries, false, batch)
    }

    fn decode(&mut self, entries: Range<u64>, with_values: bool, batch: &mut Batch) -> Result<()> {
        let exist = entries.start <= entries.end && entries.end <= self.entries;
        assert!(exist, "the entries {entries:?} are not among {}", self.entries);
        let lists = self.shape.lists();
        batch.reset(lists, self.limit);
        if entries.is_empty() || (lists == 0 && !with_values) {
            return Ok(());
        }
        let request = Request { entries, with_values, limit: self.limit };
        self.decoder.decode(&request, batch).map_err(|error| {
            batch.reset(lists, self.limit);
            error.within(&self.place)
        })
    }
}

impl fmt::Debug for ColumnReader {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ColumnReader({})", self.place)
    }
}
