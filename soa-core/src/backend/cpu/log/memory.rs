//! A log's memory, which outlasts the launch. Touching fresh pages would take longer than most kernels.

use std::sync::Mutex;

use crate::AnyLayout;
use crate::lock::lock;
use crate::record::Schema;
use crate::table::{Buffer, RawTable, Span};

/// The memory of earlier logs, the latest last.
#[expect(clippy::vec_box, reason = "a log holds the box, and takes it with no allocation")]
static SPARE: Mutex<Vec<Box<LogMemory>>> = Mutex::new(Vec::new());
const MOST_SPARE_BYTES: usize = 64 << 20;
const MOST_SPARE: usize = 1024;

/// A column for each leaf, one for the row that made each entry, and one for the index that it scatters to.
pub(super) struct LogMemory {
    records: RawTable,
    heads: Buffer,
    /// For sorting: where each entry goes, and a copy of one column.
    pub places: Vec<u32>,
    pub column: Vec<u64>,
}

impl LogMemory {
    /// With room for at least so many `entries`.
    pub(super) fn new(schema: &'static Schema, entries: usize) -> Box<Self> {
        let allocate = || {
            let records = RawTable::with_capacity(schema, AnyLayout::Soa, entries).ok()?;
            let heads = records.mapping().capacity().checked_mul(2 * size_of::<u32>())?;
            let heads = Buffer::zeroed(heads, align_of::<u32>())?;
            Some(Box::new(Self { records, heads, places: Vec::new(), column: Vec::new() }))
        };
        allocate().unwrap_or_else(|| panic!("no memory for {entries} rows of `{}`", schema.name()))
    }

    /// One that was kept, with room for at least so many `entries`, or else a new one.
    pub(super) fn take(schema: &'static Schema, entries: usize) -> Box<Self> {
        let mut spare = lock(&SPARE);
        let fitting = spare.iter().rposition(|memory| {
            std::ptr::eq(memory.records.schema(), schema) && memory.capacity() >= entries
        });
        let kept = fitting.map(|index| spare.remove(index));
        drop(spare);
        kept.unwrap_or_else(|| Self::new(schema, entries))
    }

    /// Keeps it for a later log, in place of the oldest if need be.
    pub(super) fn keep(self: Box<Self>) {
        if self.bytes() > MOST_SPARE_BYTES {
            return;
        }
        let mut spare = lock(&SPARE);
        spare.push(self);
        let mut total: usize = spare.iter().map(|memory| memory.bytes()).sum();
        while total > MOST_SPARE_BYTES || spare.len() > MOST_SPARE {
            total -= spare.remove(0).bytes();
        }
    }

    fn bytes(&self) -> usize {
        let sorting = 4 * self.places.capacity() + 8 * self.column.capacity();
        self.records.bytes().len() + self.heads.bytes().len() + sorting
    }

    pub(super) fn capacity(&self) -> usize {
        self.records.mapping().capacity()
    }

    /// The records of the first `len` entries.
    pub(super) fn records(&self, len: usize) -> Span<'_> {
        assert!(len <= self.capacity());
        Span { len, ..self.records.span() }
    }

    /// The column of rows, and that of indices.
    pub(super) fn heads(&self) -> [*mut u32; 2] {
        let rows = self.heads.start().cast::<u32>();
        [rows, rows.wrapping_add(self.capacity())]
    }

    /// The rows and the indices of the first `len` entries, as far as they were noted.
    pub(super) fn first_heads(&self, len: usize) -> [&[u32]; 2] {
        let (rows, indices) = bytemuck::cast_slice(self.heads.bytes()).split_at(self.capacity());
        [&rows[..len], &indices[..len]]
    }
}
